package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
)

// wordings says in a user's words what each rule does to a session. A word in braces is counted: it is a noun, or
// "tool" and a noun, where the tool's name goes if all the changes concern one tool.
var wordings = map[string]string{
	"call-ids":         "Fixed the id of {tool call}",
	"short-ids":        "Shortened the id of {tool call}",
	"pair-tool-calls":  "Supplied, moved or removed {tool result}",
	"tools-as-text":    "Turned {tool call} and what came back into text",
	"blank-text":       "Removed {blank text}",
	"empty-turns":      "Removed or filled {empty message}",
	"images":           "Fixed the size or format of {image}",
	"smaller-images":   "Shrank {image}",
	"no-bad-media":     "Put a note in place of {attachment} that the provider cannot read",
	"no-latest-image":  "Put a note in place of the latest image",
	"no-older-images":  "Put a note in place of {older image}",
	"no-images":        "Put a note in place of {image}",
	"no-documents":     "Put a note in place of {document}",
	"no-reasoning":     "Removed signed or encrypted reasoning in {place}, and kept what was readable",
	"no-item-ids":      "Removed the ids that point to items on the provider's server",
	"unseal":           "Put back the messages that an encrypted summary had replaced",
	"no-summary":       "Put a note in place of the encrypted summary of the earlier conversation",
	"known-blocks":     "Turned {block} of a kind that the provider may not know into text",
	"cut":              "Cut or shortened the oldest parts, in {place}",
	"rewind":           "Dropped {message}, from these prompts on:",
	"unreadable-lines": "Worked around damage to the file in {place}",
}

// An account adds up the changes of a healing as they are made, since a long session may have very many.
type account struct {
	kinds []*kindOfChange // in the order in which they first occur
	cut   int
}

type kindOfChange struct {
	wording, tool string // tool is empty unless all the changes concern one
	all, calls    int
}

func (a *account) add(c chain.Change) {
	wording := cmp.Or(wordings[c.Rule], "In {place}, "+c.Problem+": "+c.Fix)
	i := slices.IndexFunc(a.kinds, func(k *kindOfChange) bool { return k.wording == wording })
	if i < 0 {
		i, a.kinds = len(a.kinds), append(a.kinds, &kindOfChange{wording: wording, tool: c.Tool})
	}
	k, isCall := a.kinds[i], c.Block >= 0 && c.Tool != ""
	if k.all, a.cut = k.all+1, a.cut+c.Cut; isCall {
		k.calls++
	}
	if c.Tool != k.tool && (isCall || k.calls == 0) {
		k.tool = ""
	}
}

func (k *kindOfChange) String() string {
	before, rest, isCounted := strings.Cut(k.wording, "{")
	noun, after, _ := strings.Cut(rest, "}")
	n := k.all
	if noun == "tool call" { // a call and its result change together, and count once
		n = cmp.Or(k.calls, n)
	}
	if isCounted {
		before += count(n, strings.Replace(noun, "tool", cmp.Or(k.tool, "tool"), 1))
	}
	return before + after
}
