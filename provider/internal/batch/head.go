package batch

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/turnwash/turnwash/internal/jsonstring"
	"github.com/turnwash/turnwash/provider/internal/catalog"
)

// headSize is how many bytes from the start of an input tell its form.
const headSize = 64 << 10

// Starts reports whether head is the start of a batch. It checks several lines, because the first ones may be
// malformed.
func Starts(head []byte) bool {
	const mostLines = 16
	looked := 0
	for line := range bytes.Lines(head) {
		isNested := looked > 0 && line[0] != '{'
		mayBeEntry := !isNested && bytes.Contains(line, []byte(catalog.BatchID)) // much quicker than decoding
		if mayBeEntry && seek(decoderOf(line), catalog.BatchID) &&
			seek(decoderOf(line), catalog.BatchBody, catalog.BatchURL) {
			return true
		}
		if len(bytes.TrimSpace(line)) > 0 {
			looked++
		}
		if looked == mostLines {
			break
		}
	}
	return isDocument(head)
}

func isDocument(head []byte) bool {
	d := decoderOf(head)
	if !seek(d, catalog.BatchList) {
		return false
	}
	if open, _ := d.Token(); open != json.Delim('[') {
		return false
	}
	isEmpty := true
	for d.More() {
		entry := bytes.TrimPrefix(jsonstring.TrimBOM(head)[d.InputOffset():], []byte(","))
		found := seek(decoderOf(entry), catalog.BatchID, catalog.BatchParams)
		if found || d.Decode(new(json.RawMessage)) != nil {
			return found
		}
		isEmpty = false
	}
	return isEmpty
}

func decoderOf(head []byte) *json.Decoder {
	return json.NewDecoder(bytes.NewReader(jsonstring.TrimBOM(head)))
}

// seek advances d, which is at an object that may be cut off, to the value of a member with one of the names.
func seek(d *json.Decoder, names ...string) bool {
	if open, _ := d.Token(); open != json.Delim('{') {
		return false
	}
	for d.More() {
		token, _ := d.Token()
		if name, _ := token.(string); slices.Contains(names, name) {
			return true
		}
		if d.Decode(new(json.RawMessage)) != nil {
			break
		}
	}
	return false
}
