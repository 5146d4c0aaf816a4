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
	"known-blocks":     "Turned {block} of a kind that the provider may not know into text",
	"cut":              "Cut or shortened the oldest parts, in {place}",
	"rewind":           "Dropped {message}, from these prompts on:",
	"unreadable-lines": "Worked around damage to the file in {place}",
}

// describe returns a sentence for each kind of change, with that about a rewind last.
func describe(changes []chain.Change) (lines []string) {
	var kinds []string
	byKind := make(map[string][]chain.Change)
	for _, c := range changes {
		kind := cmp.Or(wordings[c.Rule], "In {place}, "+c.Problem+": "+c.Fix)
		if byKind[kind] == nil && c.Rule != "rewind" {
			kinds = append(kinds, kind)
		}
		byKind[kind] = append(byKind[kind], c)
	}
	for _, kind := range append(kinds, wordings["rewind"]) {
		before, rest, isCounted := strings.Cut(kind, "{")
		noun, after, _ := strings.Cut(rest, "}")
		all := byKind[kind]
		// A call and its result change together, and count once.
		calls := slices.DeleteFunc(slices.Clone(all), func(c chain.Change) bool { return c.Block < 0 || c.Tool == "" })
		if noun == "tool call" && len(calls) > 0 {
			all = calls
		}
		if len(all) == 0 {
			continue
		}
		if tool := all[0].Tool; tool != "" && !slices.ContainsFunc(all, func(c chain.Change) bool { return c.Tool != tool }) {
			noun = strings.Replace(noun, "tool", tool, 1)
		}
		if isCounted {
			before += count(len(all), noun)
		}
		lines = append(lines, before+after)
	}
	return lines
}
