package catalog

import (
	"math"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
)

// Inspect calls look with a body in any format.
func Inspect(body []byte, look func(tr *chain.Transcript)) error {
	request, err := FormatOf(responsesAPI).Parse(body) // this parser accepts any object
	if err != nil {
		return err
	}
	defer request.Release()
	request.Inspect(look)
	return nil
}

// Candidates returns the formats whose history member a request has, or all of them for a bare list, and those among
// them whose marks it has.
func Candidates(tr *chain.Transcript) (fitting, marked []*Format) {
	fitting = slices.DeleteFunc(slices.Clone(Formats), func(f *Format) bool {
		history := Settings(tr).At(f.History)
		v := history.Member("")
		return !tr.IsList() && !v.IsArray() && !v.IsString() && !history.Has("role", "parts", "type")
	})
	for _, messages := range [...]int{16, math.MaxInt} { // the first messages mostly tell, and are quick to search
		isUnmarked := func(f *Format) bool { return f.count(tr, f.Marks, messages) == 0 }
		if marked = slices.DeleteFunc(slices.Clone(fitting), isUnmarked); len(marked) > 0 {
			break
		}
	}
	return fitting, marked
}

// Only returns the one format that the results of [Candidates] leave, or nil.
func Only(fitting, marked []*Format) *Format {
	switch unusual := slices.DeleteFunc(slices.Clone(marked), func(f *Format) bool { return f.Usual }); {
	case len(unusual) == 1:
		return unusual[0]
	case len(fitting) > 0 && fitting[0].Usual:
		return fitting[0]
	}
	return nil
}

// Histories is a stricter [Candidates], for a body that may not be a chat request at all: the history
// member must hold messages. The "input" of an embeddings request, a list of strings, does not count.
func Histories(body []byte) (fitting []*Format, only *Format, isObject bool) {
	_ = Inspect(body, func(tr *chain.Transcript) { // an error leaves isObject false
		candidates, marked := Candidates(tr)
		only, isObject = Only(candidates, marked), !tr.IsList()
		for _, f := range candidates {
			isItem := func(mark string) bool { return strings.HasPrefix(mark, f.History+"[].type=") && has(tr.Object(), mark) }
			hasMessages := has(Settings(tr), f.History+"[].role|parts|call_id") || slices.ContainsFunc(f.Marks, isItem)
			if hasMessages && (!f.Usual || f == only) {
				fitting = append(fitting, f)
			}
		}
	})
	return fitting, only, isObject
}

// Likeliest returns the format that a request or a bare list seems to be in, or nil if it has no history. It
// returns prefer, which may be nil, unless there is better evidence for another. isMarked says that marks decided.
func Likeliest(tr *chain.Transcript, prefer *Format) (best *Format, isMarked bool) {
	fitting, marked := Candidates(tr)
	if slices.Contains(marked, prefer) {
		return prefer, true
	}
	fitting = slices.DeleteFunc(fitting, func(f *Format) bool {
		return !slices.ContainsFunc(marked, f.IsLike) && (len(marked) > 0 || f.count(tr, f.Foreign, 1) > 0)
	})
	most := -1
	for _, f := range slices.Concat([]*Format{prefer, FormatOf(chatAPI)}, fitting) {
		if !slices.Contains(fitting, f) || f == best {
			continue
		}
		hints := 0
		if len(marked) != 1 || f != marked[0] { // a marked format gives way to one like it that has any hint
			hints = f.count(tr, f.Hints, math.MaxInt)
		}
		if hints > most {
			best, most = f, hints
		}
	}
	return best, len(marked) > 0
}

// IsLike reports whether the formats are so alike that clients send one in place of the other.
func (f *Format) IsLike(other *Format) bool { return f.Tools == other.Tools }

// MayBeForeign is a quick test for whether a request that f's codec has read could be in another format.
func (f *Format) MayBeForeign(tr *chain.Transcript) bool {
	if tr.IsList() || tr.MayHold(chain.OtherRole, chain.OtherKind) || !tr.MayHold(chain.AnyRole, 0) ||
		f.count(tr, f.Foreign, 1) > 0 {
		return true
	}
	for _, other := range Formats {
		if other.History != f.History || f.IsLike(other) {
			continue
		}
		for _, mark := range other.Marks {
			// A foreign block is of OtherKind, and a foreign member of a message stands for calls.
			inMessage, isInHistory := strings.CutPrefix(mark, f.History+"[].")
			isQuick := !isInHistory || !strings.Contains(inMessage, "[]") && !tr.MayHold(0, chain.Call)
			if isQuick && has(tr.Object(), mark) {
				return true
			}
		}
	}
	return false
}

// count returns how many of f's marks or hints a transcript has, within the first elements of its lists.
func (f *Format) count(tr *chain.Transcript, marks []string, elements int) (found int) {
	for _, mark := range marks {
		if tr.IsList() {
			mark = strings.TrimPrefix(mark, f.History)
		}
		if hasWithin(tr.Object(), mark, elements) {
			found++
		}
	}
	return found
}

// has reports whether o has a mark, written as in [Format.Marks].
func has(o chain.Object, mark string) bool { return hasWithin(o, mark, math.MaxInt) }

func hasWithin(o chain.Object, mark string, elements int) bool {
	steps := slices.AppendSeq(make([]string, 0, 3), strings.SplitSeq(mark, "[]."))
	path, value, hasValue := strings.Cut(steps[len(steps)-1], "=")
	path, absent, _ := strings.Cut(path, "!")
	outer, inner, _ := strings.Cut(path, ".")
	names := slices.AppendSeq(make([]string, 0, 4), strings.SplitSeq(outer, "|"))
	return anyAt(o, steps[:len(steps)-1], elements, func(o chain.Object) bool {
		return o.Has(names...) && (inner == "" || o.Member(path) != nil) && (!hasValue || o.Member(path).Is(value)) &&
			(absent == "" || !o.Has(absent))
	})
}

// anyAt reports whether match is true for an element of the nested lists, within the first elements of the outermost.
func anyAt(o chain.Object, lists []string, elements int, match func(chain.Object) bool) bool {
	if len(lists) == 0 {
		return match(o)
	}
	for element := range o.Elements(lists[0]) {
		if anyAt(element, lists[1:], math.MaxInt, match) {
			return true
		}
		if elements--; elements == 0 {
			break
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
