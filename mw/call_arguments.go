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
	AnyArguments            ArgumentForm = iota // whatever the call has
	ObjectArguments                             // an object
	OptionalObjectArguments                     // an object, or nothing
	StringArguments                             // any string
	JSONStringArguments                         // a string that holds an object
)

// CallArguments converts the arguments of each call to the given form. Missing arguments become {},
// and a value that cannot be converted is wrapped, as in {"value":[1,2]}.
func CallArguments(form ArgumentForm) chain.Middleware {
	return chain.EachBlock(chain.Assistant, chain.Call, func(b *chain.Block) {
		switch v := b.Arguments(); {
		case form == AnyArguments, !b.Holds(chain.FieldArguments), form == OptionalObjectArguments && !v.Exists():
		case form <= OptionalObjectArguments:
			if !v.IsObject() {
				b.SetArguments(asObject(v), "the arguments are not an object; make them one")
			}
		case !v.IsString():
			b.SetArguments(chain.Quote(string(asObject(v))), "the arguments are not a string; serialize them")
		case form == JSONStringArguments && !holdsObject(v):
			b.SetArguments(chain.Quote(string(asObject(v))), "the arguments are no JSON object; wrap them in an object")
		case form == JSONStringArguments && nextLoneEscape(v.Bytes(), 0) >= 0:
			repaired := chain.Quote(string(withoutLoneEscapes(v.Bytes())))
			b.SetArguments(repaired, "the arguments hold half a surrogate pair; replace it with U+FFFD")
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
	return wrapInObject("value", v)
}

// holdsObject reports whether v is a JSON object, or a string that contains one.
func holdsObject(v chain.Value) bool {
	inner := chain.Value(bytes.TrimSpace(v.Bytes()))
	return inner.IsObject() && json.Valid(inner)
}

func wrapInObject(name string, v chain.Value) chain.Value {
	return slices.Concat([]byte(`{"`+name+`":`), v, []byte("}"))
}
