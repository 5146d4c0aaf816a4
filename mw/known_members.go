package mw

import (
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
)

// Members lists the members that a format needs, as paths with spaces between them.
type Members struct {
	// Message is for every message whose role is not among the Blocks.
	Message string
	// Blocks has a list for each type of block or item. The key is its "type", or else its
	// "role", or else the name of the member that makes it what it is.
	Blocks map[string]string
}

// KnownMembers deletes from messages and blocks the members that are not listed, empty
// lists of calls, and all cache markers. A block whose type is not listed loses only its
// marker, and a message without content keeps its members, since they may be what it is for.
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

const cacheMarker = "cache_control"

func isCachePoint(b *chain.Block) bool { return b.Member("cachePoint") != nil }

// others returns the paths of the members of o that the format does not need.
func (m Members) others(o chain.Object, isMessage bool) []string {
	names, key := o.Names(""), o.Member("type|role").String()
	if i := slices.IndexFunc(names, func(name string) bool { return m.Blocks[name] != "" }); key == "" && !isMessage && i >= 0 {
		key = names[i]
	}
	list := m.Blocks[key]
	if list == "" && isMessage && o.Member("role").Exists() && (!o.Member("content|parts").Empty() || o.Member("tool_calls") != nil) {
		list = m.Message
	}
	if list == "" {
		return []string{cacheMarker}
	}
	return unlisted(o, "", " "+list+" ")
}

func unlisted(o chain.Object, path, list string) (paths []string) {
	for _, name := range o.Names(path) {
		inner := strings.TrimPrefix(path+"."+name, ".")
		switch {
		case name == "" || strings.ContainsAny(name, ".|"): // no path can name it
		case strings.Contains(list, " "+inner+"."):
			paths = append(paths, unlisted(o, inner, list)...)
		case !strings.Contains(list, " "+inner+" "), o.Member(inner).Empty() && !slices.Contains(mayBeEmpty, name):
			paths = append(paths, inner)
		}
	}
	return paths
}

// mayBeEmpty are the members that are needed even when they hold nothing.
var mayBeEmpty = strings.Fields("content parts text thinking signature input args arguments output result response summary reasoning_content")
