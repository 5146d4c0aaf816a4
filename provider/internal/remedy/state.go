package remedy

import (
	"regexp"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider/internal/refusal"
)

func isReasoning(b *chain.Block) bool {
	return b.Turn().Role() == chain.Assistant && !b.IsMedium() && !isState(b) && b.Member("citations").Empty()
}

// allReasoning picks all signed reasoning, and the item ids that depend on it. What a
// server refuses in one turn it refuses in the others from the same source.
func allReasoning(c *Case) *Lessons {
	l := c.refuse(isReasoning)
	c.survey(c.Original, chain.Chain{}, func(t *chain.Turn) {
		for _, name := range sealedMembers {
			if v := t.Message().Member(name); t.Role() == chain.Assistant && sealedWords.Match(v) {
				l.Refused[digest(v)] = true
			}
		}
	})
	return l
}

var sealedWords = regexp.MustCompile(`^"|signature|encrypted|redacted`)

// staleReasoning honours a request that asks for the error.
func staleReasoning(c *Case) *Lessons {
	insists := false
	c.survey(c.Original, chain.Chain{}, func(t *chain.Turn) {
		insists = t.Transcript().Member("thinking.block_binding.prefix_mismatch_behavior").Is("error")
	})
	if insists {
		return nil
	}
	return allReasoning(c)
}

func allItemIDs(c *Case) *Lessons {
	l := c.refuse(func(b *chain.Block) bool { return isReasoning(b) || isReference(b) })
	c.survey(c.Original, chain.Chain{}, func(t *chain.Turn) {
		if t.Role() != chain.Assistant {
			l.Refused[itemID(t)] = true
		}
	})
	return l
}

// namedState picks the server's state of the sort that the refusal points at or speaks of.
func namedState(c *Case) *Lessons {
	var kinds chain.Kind
	c.eachBlock(c.Sent, func(b *chain.Block) {
		id := b.Member("id")
		if isState(b) && (c.Block >= 0 || b.Message().Member("role") == nil) && c.pointsAt(b.Place(), false) || isState(b) && id != nil && slices.Contains(c.Names, id.String()) {
			kinds |= b.Kind()
		}
	})
	const tools = chain.ServerCall | chain.ServerResult | chain.OtherKind
	switch {
	case c.Subject == "compaction":
		kinds = chain.Compaction
	case c.Kind == refusal.ExpiredState || kinds&tools != 0:
		kinds = tools
	}
	return c.refuse(func(b *chain.Block) bool {
		return isState(b) && b.Kind()&kinds != 0 || kinds == tools && !b.Member("citations").Empty() && b.Kind() == chain.Text
	})
}

func allState(c *Case) *Lessons {
	return c.refuse(func(b *chain.Block) bool { return isState(b) || b.Turn().Role() == chain.Assistant && !b.IsMedium() })
}

// toolReferences picks those that the refusal names, and those to tools that the request lacks.
func toolReferences(c *Case) *Lessons {
	if !strings.HasSuffix(c.Subject, "reference") {
		return nil
	}
	declared := make(map[string]bool)
	note := chain.Once(func(tr *chain.Transcript) {
		for tool := range tr.Object().Elements("tools") {
			declared[tool.Member("name").String()] = true
		}
	})
	c.survey(c.Original, chain.New(chain.Rule{Middleware: note}), func(*chain.Turn) {})
	return c.refuse(func(b *chain.Block) bool {
		name := b.Member("tool_name").String()
		return isToolReference(b) && (!declared[name] || slices.Contains(c.Names, name))
	})
}

func containers(c *Case) *Lessons {
	if c.Subject != "container" {
		return nil
	}
	l := &Lessons{Refused: make(map[uint64]bool)}
	note := chain.Once(func(tr *chain.Transcript) {
		eachContainer(tr, func(holder chain.Object, path string, _ bool) { l.Refused[digest(holder.Member(path))] = true })
	})
	c.survey(c.Original, chain.New(chain.Rule{Middleware: note}), func(*chain.Turn) {})
	return l
}
