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

// KnownMembers deletes from messages and blocks the members that are not listed, and empty lists of calls.
// Cache markers stay, as do all members of a block whose type is not listed. A message without content keeps
// its members, because they may be the reason that it was sent.
func KnownMembers(needed Members, texts Placeholders) chain.Middleware {
	return DeleteMembers(needed.others, texts)
}

// others returns the paths of the members of o that the format does not need.
func (m Members) others(o chain.Object, isMessage bool) []string {
	key := o.Member("type|role").String()
	for name := range o.Members() {
		if key == "" && !isMessage && m.Blocks[name] != "" {
			key = name
		}
	}
	list := m.Blocks[key]
	if o.Member("type") == nil && o.Member("role") != nil && !strings.Contains(list, "role") {
		list = "" // the list is for a type of block that has the role's name
	}
	hasContent := !o.Member("content|parts").Empty() || o.Member("tool_calls") != nil
	if list == "" && isMessage && o.Member("role").Exists() && hasContent {
		list = m.Message
	}
	if list == "" {
		return nil
	}
	return unlisted(o, "", " "+list+" "+cacheMarker+" ")
}

// unlisted returns the paths of the members below path that are not in list, or are empty. The list
// must start and end with a space.
func unlisted(o chain.Object, path, list string) (paths []string) {
	for name := range o.At(path).Members() {
		inner := strings.TrimPrefix(path+"."+name, ".")
		switch {
		case !isPathStep(name):
		case strings.Contains(list, " "+inner+"."):
			paths = append(paths, unlisted(o, inner, list)...)
		case !strings.Contains(list, " "+inner+" "), o.Member(inner).Empty() && !slices.Contains(mayBeEmpty, name):
			paths = append(paths, inner)
		}
	}
	return paths
}

// isPathStep reports whether a path can express the name of a member.
func isPathStep(name string) bool { return name != "" && !strings.ContainsAny(name, ".|") }

// mayBeEmpty are the members that are needed even when they hold nothing.
var mayBeEmpty = strings.Fields(`content parts text thinking signature input args arguments
	output result response summary reasoning_content`)
