package mw

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/turnwash/turnwash/chain"
)

// An ArgumentForm is what an API takes as the arguments of a call.
type ArgumentForm uint8

// The forms.
const (
	ObjectArguments         ArgumentForm = iota // an object
	OptionalObjectArguments                     // an object, or nothing
	StringArguments                             // any string
	JSONStringArguments                         // a string that holds an object
)

// CallArguments brings the arguments of each call into a form. Missing ones
// become {}, and what cannot be converted is wrapped in an object.
//
//go:noinline
func CallArguments(form ArgumentForm) chain.Middleware {
	return chain.EachBlock(chain.Assistant, chain.Call, func(b *chain.Block) {
		switch v := b.Arguments(); {
		case !b.Holds(chain.FieldArguments), form == OptionalObjectArguments && !v.Exists():
		case form <= OptionalObjectArguments:
			if !v.IsObject() {
				b.SetArguments(asObject(v), "the arguments are not an object; make them one")
			}
		case !v.IsString():
			b.SetArguments(chain.Quote(string(asObject(v))), "the arguments are not a string; serialize them")
		case form == JSONStringArguments && !holdsObject(v):
			b.SetArguments(chain.Quote(string(asObject(v))), "the arguments are no JSON object; wrap them in an object")
		case form == JSONStringArguments && nextLoneEscape(v.Bytes(), 0) >= 0:
			b.SetArguments(chain.Quote(string(withoutLoneEscapes(v.Bytes()))), "the arguments hold half a surrogate pair; replace it with U+FFFD")
		}
	})
}

func asObject(v chain.Value) chain.Value {
	if v.Empty() || v.Blank() {
		return chain.Value("{}")
	}
	if holdsObject(v) {
		return withoutLoneEscapes(bytes.TrimSpace(v.Bytes()))
	}
	return wrap("value", v)
}

// holdsObject reports whether v is an object, or a string with one inside.
func holdsObject(v chain.Value) bool {
	inner := chain.Value(bytes.TrimSpace(v.Bytes()))
	return inner.IsObject() && json.Valid(inner)
}

func wrap(name string, v chain.Value) chain.Value {
	return slices.Concat([]byte(`{"`+name+`":`), v, []byte("}"))
}
