package store

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"strings"
	"time"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
)

// The functions here are for the writers of copies, which mostly change one member deep in a record.

// At returns the value at a path of plain names in an object, or nil.
func At(object chain.Value, path string) chain.Value {
	for name := range strings.SplitSeq(path, ".") {
		object = Member(object, name)
	}
	return object
}

// With returns an object with a value at a path, or without that member if the value is nil.
func With(object chain.Value, path string, v chain.Value) chain.Value {
	o := rawjson.Split(object)
	name, rest, isNested := strings.Cut(path, ".")
	if isNested {
		v = With(o.Get(name), rest, v)
	}
	return o.With(name, v).JSON
}

// Elements returns those of an array, and nil for any other value.
func Elements(array chain.Value) (elements []chain.Value) {
	for _, element := range rawjson.Elements(array) {
		elements = append(elements, element.JSON)
	}
	return elements
}

// Array returns the array of these elements.
func Array(elements []chain.Value) chain.Value {
	array := []byte("[")
	for _, element := range elements {
		array = append(append(array, element...), ',')
	}
	return append(bytes.TrimSuffix(array, []byte(",")), ']')
}

// Fill returns JSON with each %s replaced by a value, or by null for one that is absent.
func Fill(json string, values ...chain.Value) (filled chain.Value) {
	for i, piece := range strings.Split(json, "%s") {
		if i > 0 && values[i-1] == nil {
			filled = append(filled, "null"...)
		} else if i > 0 {
			filled = append(filled, values[i-1]...)
		}
		filled = append(filled, piece...)
	}
	return filled
}

// Slots returns, for each of the n blocks of a stored message, the blocks that take its place.
// A new block goes with the one before it. There is a slot even if n is zero.
func (m *Message) Slots(n int) [][]Block {
	slots, at := make([][]Block, max(n, 1)), 0
	for _, b := range m.Blocks {
		if b.From >= n {
			b.From, b.Same = -1, false
		}
		if b.From >= 0 {
			at = b.From
		}
		slots[at] = append(slots[at], b)
	}
	return slots
}

// UUID returns a random one of version 4 or, if the time is not zero, one of version 7.
func UUID(now time.Time) string {
	var id [16]byte
	_, _ = rand.Read(id[:]) // it never fails
	version := byte(0x40)
	if !now.IsZero() {
		copy(id[:], binary.BigEndian.AppendUint64(nil, uint64(now.UnixMilli()))[2:])
		version = 0x70
	}
	id[6], id[8] = id[6]&0x0f|version, id[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}
