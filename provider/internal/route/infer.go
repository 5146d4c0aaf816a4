package route

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/responses"
	"github.com/turnwash/turnwash/provider/internal/catalog"
)

// ErrAmbiguous says that a body would fit several formats.
var ErrAmbiguous = errors.New("the request could be for Anthropic, Chat Completions or Converse")

// Inspect calls look with the top of a body of any format.
func Inspect(body []byte, look func(top chain.Object)) error {
	request, err := responses.Parse(body) // it needs no history, so it takes any object
	if err != nil {
		return err
	}
	defer request.Release()
	once := chain.Rule{Middleware: chain.Once(func(tr *chain.Transcript) { look(tr.Object()) })}
	_, _, err = request.Rewrite(context.Background(), nil, codec.Run{Chain: chain.New(once)})
	return err
}

// Infer completes a target that states no API from the body's shape and model.
func Infer(body []byte, t catalog.Target) (catalog.Target, error) {
	var fitting, marked []*catalog.Format
	err := Inspect(body, func(top chain.Object) {
		t.Model = cmp.Or(t.Model, top.Member("model").String())
		fitting, marked = formatsOf(top, func(_ *catalog.Format, history string) bool { return top.Member(history).Exists() })
	})
	if err != nil {
		return t, err
	}
	if fitting == nil {
		return t, &codec.SyntaxError{Cause: `unknown format: neither a session of pi, OpenClaw, Claude Code, Codex, Gemini CLI or opencode, nor a request with "messages", "input" or "contents"`}
	}
	maker, makersAPI := catalog.Maker(t.Model)
	format := catalog.FormatOf(cmp.Or(catalog.UsualAPI(t), makersAPI))
	switch {
	case len(marked) == 1:
		format = marked[0]
	case format == nil:
		return t, ErrAmbiguous
	case !slices.Contains(fitting, format):
		format = catalog.FormatOf(catalog.ChatAPI) // nearly every provider also speaks it
	}
	t.API = spelling(format, t)
	t.Provider = cmp.Or(t.Provider, maker)
	return t, nil
}

// Histories returns the formats whose list of messages the body has, and those among them that
// it bears a mark of. A list of strings or numbers, as embeddings have, is no list of messages.
func Histories(body []byte) (fitting, marked []*catalog.Format, isObject bool) {
	err := Inspect(body, func(top chain.Object) {
		fitting, marked = formatsOf(top, func(f *catalog.Format, history string) bool {
			return has(top, history+"[].role") || has(top, history+"[].parts") || has(top, history+"[].call_id") ||
				slices.ContainsFunc(f.Marks, func(mark string) bool { return strings.HasPrefix(mark, history+"[].type=") && has(top, mark) })
		})
	})
	return fitting, marked, err == nil
}

func formatsOf(top chain.Object, holds func(f *catalog.Format, history string) bool) (fitting, marked []*catalog.Format) {
	for _, f := range catalog.Formats {
		if !holds(f, f.History) && !holds(f, "request."+f.History) {
			continue
		}
		fitting = append(fitting, f)
		if f.Marks == nil || slices.ContainsFunc(f.Marks, func(mark string) bool { return has(top, mark) }) {
			marked = append(marked, f)
		}
	}
	// A format without marks gives way to one with its history whose marks the body has.
	rivals := slices.Clone(marked)
	givesWay := func(f *catalog.Format) bool {
		return f.Marks == nil && slices.ContainsFunc(rivals, func(rival *catalog.Format) bool { return rival != f && rival.History == f.History })
	}
	return slices.DeleteFunc(fitting, givesWay), slices.DeleteFunc(marked, givesWay)
}

// has reports whether o has a mark of [catalog.Format].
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
