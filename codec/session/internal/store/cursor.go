package store

import (
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/driver"
)

// A Cursor holds the record that was read last, because the same record is often needed several times in a row.
type Cursor struct {
	*Document
	Root driver.Node

	at       int32
	list     []driver.Node
	isListed bool
}

// Seek makes x.Line hold the record of an entry, and returns it. Its values are valid until the next Seek.
func (x *Index) Seek(entry int32) *Cursor {
	c := &x.Line
	if c.Document != nil && c.at == entry {
		return c
	}
	if c.Document != nil {
		x.Release(c.Document)
	}
	c.at, c.isListed = entry, false
	c.Document, c.Root = x.Load(x.Entries.At(entry))
	return c
}

// Field returns the value at a path in the record.
func (c *Cursor) Field(path string) chain.Value { return c.Member(c.Root, path) }

// List returns the elements of the array at a path in the record. The result is cached until the cursor moves, so a
// cursor must always be asked for the same path.
func (c *Cursor) List(path string) []driver.Node {
	if !c.isListed {
		c.list, c.isListed = slices.AppendSeq(c.list[:0], c.Items(c.Find(c.Root, path))), true
	}
	return c.list
}
