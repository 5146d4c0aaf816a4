package mw

// counts is a table of counters by 64-bit hashes. A map would hash the keys again.
type counts struct {
	slots []counter // a power of two of them, of which at most half are used
	used  int
}

type counter struct {
	key uint64 // zero if the slot is free
	n   uint32
}

// at returns the counter for key, which is valid until the next call.
func (c *counts) at(key uint64) *uint32 {
	if 2*c.used >= len(c.slots) {
		c.grow()
	}
	key = max(key, 1)
	for i := key; ; i++ {
		switch slot := &c.slots[i&uint64(len(c.slots)-1)]; slot.key {
		case 0:
			slot.key, c.used = key, c.used+1
			return &slot.n
		case key:
			return &slot.n
		}
	}
}

func (c *counts) grow() {
	const fewest = 64
	old := c.slots
	*c = counts{slots: make([]counter, max(2*len(old), fewest))}
	for _, slot := range old {
		if slot.key != 0 {
			*c.at(slot.key) = slot.n
		}
	}
}

// reset empties c, and reports whether it is worth pooling. Emptying takes time in proportion to the most that c ever
// held, so a table that grew for a long request is given up after a short one.
func (c *counts) reset() bool {
	const slack = 4096
	if len(c.slots) > min(maxPooledEntries, slack+32*c.used) {
		return false
	}
	clear(c.slots)
	c.used = 0
	return true
}
