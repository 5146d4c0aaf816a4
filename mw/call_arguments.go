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
	JSONStringArguments                         // a string that holds JSON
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
		case form == JSONStringArguments && !json.Valid(v.Bytes()):
			b.SetArguments(chain.Quote(string(asObject(v))), "the arguments are not JSON; wrap them in an object")
		}
	})
}

func asObject(v chain.Value) chain.Value {
	if v.Empty() || v.Blank() {
		return chain.Value("{}")
	}
	if inner := chain.Value(bytes.TrimSpace(v.Bytes())); inner.IsObject() && json.Valid(inner) {
		return inner
	}
	return wrap("value", v)
}

func wrap(name string, v chain.Value) chain.Value {
	return slices.Concat([]byte(`{"`+name+`":`), v, []byte("}"))
}
