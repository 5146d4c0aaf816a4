package sqlite

import (
	"math"
	"strconv"
)

// A reader consumes values from the front of data. If data runs out, it sets failed and returns zeros.
type reader struct {
	data   []byte
	failed bool
}

func (r *reader) bytes(n int64) []byte {
	if n < 0 || n > int64(len(r.data)) {
		r.data, r.failed = nil, true
		return nil
	}
	taken := r.data[:n:n]
	r.data = r.data[n:]
	return taken
}

// integer reads a signed big-endian number of n bytes.
func (r *reader) integer(n int64) (v int64) {
	for _, b := range r.bytes(n) {
		v = v<<8 | int64(b)
	}
	unused := 64 - 8*n
	return v << unused >> unused
}

// varint reads a variable-length integer: up to eight bytes that give seven bits each, and then one that gives eight.
func (r *reader) varint() (v int64) {
	for range 8 {
		b := r.integer(1)
		if v = v<<7 | b&0x7f; b >= 0 {
			return v
		}
	}
	return v<<8 | r.integer(1)&0xff
}

// decode returns the values of a record, as a [Row] has them.
func decode(record []byte) ([][]byte, error) {
	header := reader{data: record}
	length := header.varint()
	body := reader{data: record}
	body.bytes(length)
	var values [][]byte
	for len(header.data) > len(record)-int(length) && !header.failed && !body.failed {
		values = append(values, body.value(header.varint()))
	}
	if header.failed || body.failed {
		return nil, errDamaged
	}
	return values, nil
}

// value reads one value. The serial type is SQLite's code for the value's type and length.
func (r *reader) value(serial int64) []byte {
	switch {
	case serial == 0:
		return nil
	case 1 <= serial && serial <= 6:
		return strconv.AppendInt(nil, r.integer([]int64{1, 2, 3, 4, 6, 8}[serial-1]), 10)
	case serial == 7:
		return strconv.AppendFloat(nil, math.Float64frombits(uint64(r.integer(8))), 'g', -1, 64)
	case serial == 8, serial == 9:
		return strconv.AppendInt(nil, serial-8, 10)
	case serial >= 12:
		return r.bytes((serial - 12) / 2)
	}
	r.failed = true
	return nil
}
