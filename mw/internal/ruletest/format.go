package ruletest

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/anthropic"
	"github.com/turnwash/turnwash/codec/chat"
	"github.com/turnwash/turnwash/codec/converse"
	"github.com/turnwash/turnwash/codec/gemini"
	"github.com/turnwash/turnwash/codec/responses"
	"github.com/turnwash/turnwash/codec/session"
)

// A Format is a kind of transcript. Formats combine with | into sets. The JSON
// of a session is the list of its messages.
type Format uint8

// The formats.
const (
	Session Format = 1 << iota
	Anthropic
	Chat
	Responses
	Gemini
	Converse

	Grouped  = Anthropic | Gemini | Converse // results are blocks of a user message
	Requests = Grouped | Chat | Responses
	All      = Requests | Session
)

var specs = map[Format]struct {
	name, history string
	parse         func([]byte) (codec.Request, error)
}{
	Session:   {name: "session"},
	Anthropic: {"anthropic", "messages", anthropic.Parse},
	Chat:      {"chat", "messages", chat.Parse},
	Responses: {"responses", "input", responses.Parse},
	Gemini:    {"gemini", "contents", gemini.Parse},
	Converse:  {"converse", "messages", converse.Parse},
}

func (f Format) String() string { return specs[f].name }

// Each iterates over the formats of a set.
func (f Format) Each() iter.Seq[Format] {
	return slices.Values(slices.DeleteFunc(slices.Sorted(maps.Keys(specs)), func(one Format) bool { return f&one == 0 }))
}

// Turns returns what a [chain.Recorder] makes of a transcript's JSON.
func (f Format) Turns(t *testing.T, transcript string) []string {
	t.Helper()
	var recorder chain.Recorder
	if f == Session {
		require.NoError(t, open(t, transcript).Stream(t.Context(), &recorder, codec.Run{}, session.View{}))
	} else {
		require.NoError(t, f.parse(t, transcript).Stream(t.Context(), &recorder, codec.Run{}))
	}
	return recorder.Turns
}

func (f Format) build(t *testing.T, transcript, members string) string {
	t.Helper()
	if members != "" {
		members += ","
	}
	request := func(history string) string { return fmt.Sprintf(`{%s%q:%s}`, members, specs[f].history, history) }
	switch {
	case f == Session && isJSON(transcript), strings.HasPrefix(transcript, "{"):
		return transcript
	case f == Session:
		return messages(t, transcript)
	case isJSON(transcript):
		return request(transcript)
	}
	body, err := f.parse(t, request("[]")).Compose(nil, func(sink chain.Stage) error {
		return open(t, messages(t, transcript)).Stream(t.Context(), sink, codec.Run{}, session.View{})
	}, nil)
	require.NoError(t, err)
	return string(body)
}

func (f Format) rewrite(ctx context.Context, t *testing.T, in string, run codec.Run) string {
	t.Helper()
	if f == Session {
		var lines strings.Builder
		require.NoError(t, open(t, in).Rewrite(ctx, &lines, run, session.View{}))
		return "[" + strings.ReplaceAll(strings.TrimSpace(lines.String()), "\n", ",") + "]"
	}
	out, changed, err := f.parse(t, in).Rewrite(ctx, nil, run)
	require.NoError(t, err)
	if !changed {
		return in
	}
	require.NotEqual(t, in, string(out), "a change is claimed")
	require.True(t, json.Valid(out), "not JSON: %s", out)
	return string(out)
}

func (f Format) parse(t *testing.T, body string) codec.Request {
	t.Helper()
	r, err := specs[f].parse([]byte(body))
	require.NoError(t, err, body)
	t.Cleanup(r.Release)
	return r
}

func open(t *testing.T, list string) *session.Session {
	t.Helper()
	var stored []json.RawMessage
	require.NoError(t, json.Unmarshal([]byte(list), &stored), list)
	file := `{"type":"session","version":3,"id":"s"}` + "\n"
	for i, message := range stored {
		file += fmt.Sprintf(`{"type":"message","id":"%d","message":%s}`+"\n", i, message)
	}
	s, err := session.Open(t.Context(), strings.NewReader(file), 0)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}
