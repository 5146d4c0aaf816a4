package catalog

import (
	"context"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
)

// Inspect calls look with the top-level object of a body in any format.
func Inspect(body []byte, look func(top chain.Object)) error {
	request, err := FormatOf(responsesAPI).Parse(body) // this parser accepts any object
	if err != nil {
		return err
	}
	defer request.Release()
	once := chain.Rule{Middleware: chain.Once(func(tr *chain.Transcript) { look(tr.Object()) })}
	_, _, err = request.Rewrite(context.Background(), nil, codec.Run{Chain: chain.New(once)})
	return err
}

// Candidates returns the formats whose history member the body has, whatever that member holds, and those
// among them whose marks the body has too. It also returns the model that the body names.
func Candidates(body []byte) (fitting, marked []*Format, model string, err error) {
	err = Inspect(body, func(top chain.Object) {
		model = top.Member("model").String()
		fitting, marked = formatsOf(top, func(_ *Format, history string) bool { return top.Member(history).Exists() })
	})
	return fitting, marked, model, err
}

// Histories is a stricter [Candidates], for a body that may not be a chat request at all: the history
// member must hold messages. The "input" of an embeddings request, a list of strings, does not count.
func Histories(body []byte) (fitting, marked []*Format, isObject bool) {
	err := Inspect(body, func(top chain.Object) {
		fitting, marked = formatsOf(top, func(f *Format, history string) bool {
			return has(top, history+"[].role") || has(top, history+"[].parts") || has(top, history+"[].call_id") ||
				slices.ContainsFunc(f.Marks, func(mark string) bool {
					return strings.HasPrefix(mark, history+"[].type=") && has(top, mark)
				})
		})
	})
	return fitting, marked, err == nil
}

// formatsOf returns the formats for whose history member holds is true, and those among them whose marks the
// body has. The history may also be inside a member "request", as in Google's Cloud Code envelope.
func formatsOf(top chain.Object, holds func(f *Format, history string) bool) (fitting, marked []*Format) {
	for _, f := range Formats {
		if !holds(f, f.History) && !holds(f, "request."+f.History) {
			continue
		}
		fitting = append(fitting, f)
		if f.Marks == nil || slices.ContainsFunc(f.Marks, func(mark string) bool { return has(top, mark) }) {
			marked = append(marked, f)
		}
	}
	// A default format, one with nil Marks, is dropped if the body has a mark of another format with the
	// same history member.
	rivals := slices.Clone(marked)
	givesWay := func(f *Format) bool {
		isRival := func(other *Format) bool { return other != f && other.History == f.History }
		return f.Marks == nil && slices.ContainsFunc(rivals, isRival)
	}
	return slices.DeleteFunc(fitting, givesWay), slices.DeleteFunc(marked, givesWay)
}

// has reports whether o has a mark, written as in [Format.Marks].
func has(o chain.Object, mark string) bool {
	list, rest, isNested := strings.Cut(mark, "[].")
	if !isNested {
		path, value, hasValue := strings.Cut(mark, "=")
		return o.Member(path) != nil && (!hasValue || o.Member(path).Is(value))
	}
	for element := range o.Elements(list) {
		if has(element, rest) {
			return true
		}
	}
	return false
}

// IsUnrelated reports whether body is a JSON object with no member of a request to a model.
func IsUnrelated(body []byte) (unrelated bool) {
	const members = "model|agent|messages|input|contents|request|generateContentRequest|generate_content_request|" +
		"system|instructions|prompt|promptVariables|systemInstruction|system_instruction"
	if request, err := FormatOf(responsesAPI).Parse(body); err == nil {
		defer request.Release()
		unrelated = request.Member(members) == nil
	}
	return unrelated
}
