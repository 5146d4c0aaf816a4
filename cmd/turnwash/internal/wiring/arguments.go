package wiring

import (
	"slices"
	"strings"
)

// arguments are the words of a command after its program. Those after "--" are never flags.
type arguments []string

// An option is one use of a flag with a value. It occupies arguments[start:end].
type option struct {
	value      string
	start, end int
}

func (a arguments) flags() arguments {
	if i := slices.Index(a, "--"); i >= 0 {
		return a[:i]
	}
	return a
}

// has reports whether one of the flags is given, with or without a value.
func (a arguments) has(names ...string) bool {
	return slices.ContainsFunc(a.flags(), func(word string) bool {
		name, _, _ := strings.Cut(word, "=")
		return slices.Contains(names, name)
	})
}

// options finds each use of a flag that takes a value: "--flag value", "--flag=value" or "-fvalue".
func (a arguments) options(names ...string) (found []option) {
	words := a.flags()
	for i := 0; i < len(words); i++ {
		for _, name := range names {
			rest, ok := strings.CutPrefix(words[i], name)
			if ok && rest == "" && i+1 < len(words) {
				found = append(found, option{words[i+1], i, i + 2})
				i++
				break
			}
			if isShort := len(name) == len("-f"); ok && rest != "" && (rest[0] == '=' || isShort) {
				found = append(found, option{strings.TrimPrefix(rest, "="), i, i + 1})
				break
			}
		}
	}
	return found
}

// last returns the value of a flag's last use.
func (a arguments) last(names ...string) (value string, given bool) {
	found := a.options(names...)
	if len(found) == 0 {
		return "", false
	}
	return found[len(found)-1].value, true
}
