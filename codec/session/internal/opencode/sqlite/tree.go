package sqlite

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// These are the kinds of page in a B-tree.
const (
	indexInterior = 2
	tableInterior = 5
	indexLeaf     = 10
	tableLeaf     = 13
)

// A cell is an entry of a page.
type cell struct {
	child uint32 // in an interior page, the child page that has the entries up to this one
	rowID int64  // set only in a table's pages
	// The record has size bytes. local has the first of them, and the rest are in the list of pages that starts at
	// overflow.
	size     int64
	local    []byte
	overflow uint32
}

// A page is a node of a B-tree.
type page struct {
	kind  byte
	cells []cell
	right uint32 // the child with the entries after the last cell
}

// A walker reads B-trees. It fails once it has read twice the size of the files, so that a cycle in a damaged tree ends
// in an error.
type walker struct {
	*Tx
	budget int64
}

func (tx *Tx) newWalker() *walker { return &walker{tx, 2 * tx.size} }

func (w *walker) read(buf []byte, number uint32) error {
	if w.budget -= int64(w.pageSize); w.budget < 0 {
		return errDamaged
	}
	if err := w.ctx.Err(); err != nil {
		return err
	}
	return w.readPage(buf, number)
}

// maxDepth is SQLite's own limit on the depth of a tree.
const maxDepth = 20

func (w *walker) page(number uint32, depth int) (page, error) {
	data := make([]byte, w.usable)
	if err := w.read(data, number); err != nil {
		return page{}, err
	}
	header := data
	if number == 1 {
		header = data[headerSize:]
	}
	p, pointers, count := page{kind: header[0]}, header[8:], int(binary.BigEndian.Uint16(header[3:]))
	if p.kind == indexInterior || p.kind == tableInterior {
		p.right, pointers = binary.BigEndian.Uint32(pointers), pointers[4:]
	} else if p.kind != indexLeaf && p.kind != tableLeaf {
		return p, errDamaged
	}
	if depth > maxDepth || 2*count > len(pointers) {
		return p, errDamaged
	}
	p.cells = make([]cell, count)
	room := len(data)
	for i := range p.cells {
		start := min(int(binary.BigEndian.Uint16(pointers[2*i:])), len(data))
		r := reader{data: data[start:]}
		p.cells[i] = w.cell(&r, p.kind)
		if room -= len(data) - start - len(r.data); r.failed || room < 0 { // cells must not overlap
			return p, errDamaged
		}
	}
	return p, nil
}

func (w *walker) cell(r *reader, kind byte) (c cell) {
	if kind == indexInterior || kind == tableInterior {
		c.child = uint32(r.integer(4))
	}
	if kind != tableInterior {
		c.size = r.varint()
	}
	if kind == tableInterior || kind == tableLeaf {
		c.rowID = r.varint()
	}
	usable := int64(w.usable)
	least, most := (usable-12)*32/255-23, (usable-12)*64/255-23
	if kind == tableLeaf {
		most = usable - 35
	}
	if c.size <= most {
		c.local = r.bytes(c.size)
		return c
	}
	local := least + (c.size-least)%(usable-4)
	if local > most {
		local = least
	}
	c.local, c.overflow = r.bytes(local), uint32(r.integer(4))
	return c
}

// values returns the values of a cell's record.
func (w *walker) values(c cell) ([][]byte, error) {
	if c.size > w.budget {
		return nil, errDamaged
	}
	record := c.local
	if c.overflow != 0 {
		record = append(make([]byte, 0, c.size), c.local...)
		data := make([]byte, w.usable)
		for next := c.overflow; len(record) < cap(record); next = binary.BigEndian.Uint32(data) {
			if err := w.read(data, next); err != nil {
				return nil, err
			}
			record = append(record, data[4:min(len(data), 4+cap(record)-len(record))]...)
		}
	}
	return decode(record)
}

// eachRow visits the rows of the table whose tree starts at page number, in order. If wanted is not nil, it visits only
// the rows with those ids, which must be sorted.
func (w *walker) eachRow(number uint32, depth int, wanted []int64, visit func([][]byte)) error {
	p, err := w.page(number, depth)
	if err != nil {
		return err
	}
	if p.kind != tableLeaf && p.kind != tableInterior {
		return errDamaged
	}
	for _, c := range p.cells {
		upTo, found := slices.BinarySearch(wanted, c.rowID)
		if found {
			upTo++
		}
		switch {
		case p.kind == tableInterior && (wanted == nil || upTo > 0):
			err = w.eachRow(c.child, depth+1, wanted[:upTo], visit)
		case p.kind == tableLeaf && (wanted == nil || found):
			var values [][]byte
			if values, err = w.values(c); err == nil {
				visit(values)
			}
		}
		if err != nil {
			return err
		}
		wanted = wanted[upTo:]
	}
	if p.kind == tableInterior && (wanted == nil || len(wanted) > 0) {
		return w.eachRow(p.right, depth+1, wanted, visit)
	}
	return nil
}

// eachMatch visits the entries of an index whose first value is the key.
func (w *walker) eachMatch(number uint32, depth int, key string, visit func([][]byte)) error {
	p, err := w.page(number, depth)
	if err != nil {
		return err
	}
	for _, c := range p.cells {
		values, err := w.values(c)
		if err != nil || len(values) == 0 {
			return cmp.Or(err, errDamaged)
		}
		if string(values[0]) < key {
			continue
		}
		if p.kind == indexInterior {
			if err := w.eachMatch(c.child, depth+1, key, visit); err != nil {
				return err
			}
		}
		if string(values[0]) > key {
			return nil
		}
		visit(values)
	}
	if p.kind == indexInterior {
		return w.eachMatch(p.right, depth+1, key, visit)
	}
	return nil
}
