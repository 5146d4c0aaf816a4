package mw

import (
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
)

// Members lists the members that a format needs. Each list is a string of paths separated by spaces.
type Members struct {
	// Message is the list for every message whose role is not a key of Blocks.
	Message string
	// Blocks has a list for each type of block or item. The key is the block's "type", or else its
	// "role", or else the name of its main member, such as "toolUse".
	Blocks map[string]string
}

// KnownMembers deletes from messages and blocks the members that are not listed, empty lists of calls,
// and all cache markers. A block whose type is not listed loses only its cache marker. A message
// without content keeps its members, because they may be the reason that it was sent.
func KnownMembers(needed Members) chain.Middleware {
	const reason = "the target may take no cache markers; delete the marker"
	members := DeleteMembersFunc(needed.others)
	points := DropBlocks(chain.OtherKind, isCachePoint, reason)
	outside := chain.Once(func(tr *chain.Transcript) {
		tr.DeleteMember(cacheMarker, reason)
		for tool := range tr.Object().Elements("tools") {
			tool.DeleteMember(cacheMarker, reason)
		}
		if prompt := tr.SystemPrompt(); prompt != nil {
			for b := range prompt.Blocks() {
				if b.DeleteMember(cacheMarker, reason); isCachePoint(b) {
					b.Drop(reason)
				}
			}
		}
	})
	return func(next chain.Stage) chain.Stage { return outside(points(members(next))) }
}

func isCachePoint(b *chain.Block) bool { return b.Member("cachePoint") != nil }

// others returns the paths of the members of o that the format does not need.
func (m Members) others(o chain.Object, isMessage bool) []string {
	names, key := o.Names(""), o.Member("type|role").String()
	listed := func(name string) bool { return m.Blocks[name] != "" }
	if i := slices.IndexFunc(names, listed); key == "" && !isMessage && i >= 0 {
		key = names[i]
	}
	list := m.Blocks[key]
	hasContent := !o.Member("content|parts").Empty() || o.Member("tool_calls") != nil
	if list == "" && isMessage && o.Member("role").Exists() && hasContent {
		list = m.Message
	}
	if list == "" {
		return []string{cacheMarker}
	}
	return unlisted(o, "", " "+list+" ")
}

// unlisted returns the paths of the members below path that are not in list, or are empty. The list
// must start and end with a space.
func unlisted(o chain.Object, path, list string) (paths []string) {
	for _, name := range o.Names(path) {
		inner := strings.TrimPrefix(path+"."+name, ".")
		switch {
		case name == "" || strings.ContainsAny(name, ".|"): // a path cannot express such a name
		case strings.Contains(list, " "+inner+"."):
			paths = append(paths, unlisted(o, inner, list)...)
		case !strings.Contains(list, " "+inner+" "), o.Member(inner).Empty() && !slices.Contains(mayBeEmpty, name):
			paths = append(paths, inner)
		}
	}
	return paths
}

// mayBeEmpty are the members that are needed even when they hold nothing.
var mayBeEmpty = strings.Fields(`content parts text thinking signature input args arguments
	output result response summary reasoning_content`)
