package mw

import (
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/lazyregexp"
)

// Display prepares a session for a person to read. It removes the runtime context that older versions
// of OpenClaw stored inside messages. It drops the custom messages that are not meant for display, and
// the turns that held only runtime context.
func Display() chain.Middleware {
	return chain.EachTurn(chain.AnyRole, hideRuntimeContext)
}

func hideRuntimeContext(t *chain.Turn) {
	const reason = "the text holds runtime context; hide that"
	isHidden := t.Facts().Synthetic && !t.Facts().Summary || t.Member("display").Is("false")
	if isHidden || t.Member("customType").Is("openclaw.runtime-context") {
		t.Drop("the message is not for display; hide it")
		return
	}
	for b := range t.BlocksOf(chain.Text) {
		stored := b.Text().String()
		switch shown := withoutWrappers(stored); {
		case shown == stored:
		case strings.TrimSpace(shown) == "":
			b.Drop(reason)
		default:
			b.SetText(chain.Quote(shown), reason)
		}
	}
	if t.Emptied() && t.Role() != chain.Result {
		t.Drop("the turn held only runtime context; hide it")
	}
}

// These are the texts with which OpenClaw introduces runtime context.
const (
	runtimeNotice = "This context is runtime-generated, not user-authored. Keep internal details private."
	legacyEvent   = "[Internal task completion event]"
	legacyStart   = "OpenClaw runtime context (internal):\n" + runtimeNotice + "\n\n" + legacyEvent
)

const (
	preface lazyregexp.Regexp = `(?m)^(OpenClaw runtime event\.|` +
		`OpenClaw runtime context for the immediately preceding user message\.)\r?\n` +
		`\Q` + runtimeNotice + `\E(\r?\n|$)(\s*\n)?`
	metadata lazyregexp.Regexp = `(?m)^((Conversation info|Sender|Forwarded message context) \(untrusted metadata\)|` +
		`(Thread starter|Reply target of current user message|` +
		`Chat history since last reply) \(untrusted, for context\)):[ \t\r]*\n` +
		"```json[ \t\r]*\n(?s:.*?)(^```[ \t\r]*$\n*|\\z)"
	blankLines lazyregexp.Regexp = `\n{3,}`
)

// withoutWrappers removes each form of runtime context that OpenClaw has written.
func withoutWrappers(text string) string {
	text = withoutLegacy(withoutDelimited(text))
	if strings.Contains(text, runtimeNotice) && preface.MatchString(text) {
		text = strings.TrimSpace(blankLines.Replace(preface.Replace(text, ""), "\n\n"))
	}
	if strings.Contains(text, "(untrusted") && metadata.MatchString(text) {
		text = strings.Trim(metadata.Replace(text, ""), "\n")
	}
	return text
}

// withoutDelimited removes the sections between a contextBegin line and a contextEnd line. Sections
// may nest, and one that is never closed extends to the end of the text.
func withoutDelimited(text string) string {
	var sides []string
	depth, start, at := 0, 0, 0
	for line := range strings.Lines(text) {
		switch word := strings.TrimRight(line, "\r\n"); {
		case word == contextBegin:
			depth++
			if depth == 1 {
				sides = append(sides, text[start:at])
			}
		case word == contextEnd && depth > 0:
			depth, start = depth-1, at+len(line)
		}
		at += len(line)
	}
	if depth > 0 {
		start = len(text)
	}
	return joinSides(append(sides, text[start:]))
}

func withoutLegacy(text string) string {
	sides := strings.Split(text, legacyStart)
	for i := 1; i < len(sides); i++ {
		sides[i] = afterLegacyEvents(sides[i])
	}
	return joinSides(sides)
}

// afterLegacyEvents returns the text that follows a run of task completion events. A complete event
// ends with its "Action:" paragraph. An incomplete one ends with its first paragraph.
func afterLegacyEvents(text string) string {
	parts := []string{"<<<BEGIN_UNTRUSTED_CHILD_RESULT>>>", "<<<END_UNTRUSTED_CHILD_RESULT>>>", "\n\nAction:\n"}
	for {
		rest := text
		for _, part := range parts {
			var found bool
			_, rest, found = strings.Cut(rest, part)
			if !found {
				_, rest, _ = strings.Cut(text, "\n\n")
				return rest
			}
		}
		_, rest, _ = strings.Cut(rest, "\n\n")
		var more bool
		text, more = strings.CutPrefix(rest, "---\n\n"+legacyEvent)
		if !more {
			return rest
		}
	}
}

// joinSides joins the pieces of text that are left around removed sections, with one blank line where
// each section was.
func joinSides(sides []string) string {
	var kept []string
	for i, side := range sides {
		if i > 0 {
			side = strings.TrimLeft(side, " \t\r\n")
		}
		if i < len(sides)-1 {
			side = strings.TrimRight(side, " \t\r\n")
		}
		if side != "" {
			kept = append(kept, side)
		}
	}
	return strings.Join(kept, "\n\n")
}
