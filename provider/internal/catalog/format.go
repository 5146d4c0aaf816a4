package catalog

import (
	"slices"

	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/provider/internal/lazyregexp"
)

// formats is a set of wire formats.
type formats uint8

var (
	// NoHistory matches the paths whose requests look like a history of some format, and are none.
	NoHistory = lazyregexp.Regexp(`(?i)/(embeddings|embed|moderations|rerank)/*$`)
	// StoresHistory matches the paths that store, count or score messages, and do not answer them.
	StoresHistory = lazyregexp.Regexp(`(?i)[/:](cachedContents|threads|threads/runs|tokenize|pooling|classify|(count|compute|input)[-_]?tokens|compact)/*$`)
)

// A Format is one wire format.
type Format struct {
	bit formats
	// Names are its spellings as an API, the usual one first.
	Names []string
	Parse func([]byte) (codec.Request, error)
	// Endpoints are the paths that take it.
	Endpoints []Endpoint
	// History is the member that holds its messages.
	History string
	// Marks tell it from the formats with the same History. Each is a path, in which
	// "[]" stands for any element, and may end in "=" and a value. A format with nil is
	// meant unless another with its History is marked.
	Marks []string
	// Tools is how it declares functions.
	Tools ToolForm
	// Strict is what its strictest servers demand.
	Strict Strict
	// signers are the other formats whose signatures it takes.
	signers formats
	needs   []need
}

// An Endpoint is the URL paths that end in Suffix, whatever its case.
type Endpoint struct {
	Suffix string
	// Within must be in the path too, and Outside must not.
	Within, Outside string
	// ModelAfter precedes the model's id, which runs up to the suffix.
	ModelAfter string
	// Models are the only ones for which the path takes this format, if not nil.
	Models lazyregexp.Regexp
}

// Name returns the usual spelling of the format, or "" for nil.
func (f *Format) Name() string {
	if f == nil {
		return ""
	}
	return f.Names[0]
}

// FormatOf returns the format of an API, or nil.
func FormatOf(api string) *Format {
	for _, f := range Formats {
		if slices.Contains(f.Names, api) {
			return f
		}
	}
	return nil
}
