package chain

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"github.com/turnwash/turnwash/internal/jsonstring"
)

// A Value is one JSON value as it was written, or nil for an absent one. It is
// borrowed from the transcript and must not be modified.
type Value []byte

// Quote returns s as a JSON string.
func Quote(s string) Value {
	return jsonstring.AppendQuoted(make([]byte, 0, len(s)+len(s)/8+len(`""`)), []byte(s))
}

// Exists reports whether v is present and not null.
func (v Value) Exists() bool { return len(v) > 0 && v[0] != 'n' }

// IsString reports whether v is a string.
func (v Value) IsString() bool { return len(v) > 1 && v[0] == '"' }

// isPlainString reports whether v is a valid JSON string without escapes. Rewritten ids are such
// strings, and this test is cheaper for them than json.Valid.
func (v Value) isPlainString() bool {
	return v.IsString() && v[len(v)-1] == '"' && jsonstring.PlainRun(v, 1) == len(v)-1
}

// IsObject reports whether v is an object.
func (v Value) IsObject() bool { return len(v) > 0 && v[0] == '{' }

// IsArray reports whether v is an array.
func (v Value) IsArray() bool { return len(v) > 0 && v[0] == '[' }

// Empty reports whether v is absent, null, "", [] or {}.
func (v Value) Empty() bool {
	if v.IsObject() || v.IsArray() {
		return len(bytes.TrimSpace(v[1:])) == 1
	}
	return !v.Exists() || len(v) == 2 && v[0] == '"'
}

// Is reports whether v is the string s, or a literal such as true spelled s.
func (v Value) Is(s string) bool { return len(v) >= len(s) && string(v.Bytes()) == s }

// String returns a copy of a string's text, or of the JSON of any other value.
// It is empty for null and for an absent value.
func (v Value) String() string { return string(v.Bytes()) }

// Bytes is like String, but borrows the bytes unless there are escapes to decode.
func (v Value) Bytes() []byte {
	if !v.IsString() {
		if !v.Exists() {
			return nil
		}
		return v
	}
	text := v[1 : len(v)-1]
	if bytes.IndexByte(text, '\\') < 0 {
		return text
	}
	return jsonstring.AppendUnquoted(nil, text)
}

// Blank reports whether v is absent, null, or a string of nothing but white space as JavaScript
// defines it. It stops reading at the first rune that is not white space.
func (v Value) Blank() bool {
	if !v.IsString() {
		return !v.Exists()
	}
	for text := v[1 : len(v)-1]; len(text) > 0; {
		r, size := leadingRune(text)
		if r == '\u0085' || r != '\ufeff' && !unicode.IsSpace(r) {
			return false
		}
		text = text[size:]
	}
	return true
}

// leadingRune decodes the first rune of the contents of a JSON string. Escapes are decoded only as
// far as is needed to tell white space from other runes.
func leadingRune(text []byte) (r rune, size int) {
	if text[0] != '\\' || len(text) < 2 {
		return utf8.DecodeRune(text)
	}
	switch text[1] {
	case 'n', 'r', 't', 'f':
		return ' ', 2
	case 'u':
		if unit, ok := jsonstring.CodeUnit(text); ok {
			return unit, jsonstring.UnitSize
		}
	}
	return utf8.RuneError, 2
}
