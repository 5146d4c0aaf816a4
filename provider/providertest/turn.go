package providertest

import "slices"

// A turn is a message, or a run of messages of one role, with its blocks or parts.
type turn struct {
	role   string
	blocks []object
}

// joinRoles joins adjacent messages of the same role, as servers do before they pair calls.
func joinRoles(messages []turn) []turn {
	var turns []turn
	for _, m := range messages {
		if last := len(turns) - 1; last >= 0 && turns[last].role == m.role {
			turns[last].blocks = append(turns[last].blocks, m.blocks...)
		} else {
			turns = append(turns, turn{m.role, slices.Clone(m.blocks)})
		}
	}
	return turns
}

// at returns the zero value for an index out of range.
func at[T any](list []T, i int) (element T) {
	if 0 <= i && i < len(list) {
		element = list[i]
	}
	return element
}

func (t turn) last() object { return at(t.blocks, len(t.blocks)-1) }

func blocksOf(turns []turn) []object {
	var blocks []object
	for _, t := range turns {
		blocks = append(blocks, t.blocks...)
	}
	return blocks
}

// missingFrom returns the elements of ids that are not in others.
func missingFrom(others, ids []string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return slices.Contains(others, id) })
}

// repeated returns each id that has already occurred earlier in the list.
func repeated(ids []string) []string {
	var again []string
	for i, id := range ids {
		if slices.Contains(ids[:i], id) {
			again = append(again, id)
		}
	}
	return again
}
