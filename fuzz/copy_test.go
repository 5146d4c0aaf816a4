package fuzz

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/budget"
)

var (
	copyLabels = mw.Placeholders{ToolCall: "CALL", ToolOutput: "OUTPUT", MissingResult: "lost", Continue: "Go on."}
	pairing    = mw.PairToolCalls(mw.Pairing{Texts: copyLabels})
	// cures are sets of rules that together make every kind of edit.
	cures = map[string][]chain.Middleware{
		"nothing":       nil,
		"pairing":       {pairing},
		"ids":           {pairing, mw.CallIDs(mw.IDStyle{MinLength: 9, MaxLength: 9})},
		"reasoning":     {mw.NoReasoning(func(chain.Place) bool { return true }, "", "THOUGHT")},
		"media":         {mw.ReplaceBlocks((*chain.Block).IsMedium, mw.Placeholders{CutMedium: "NOTE"})},
		"tools as text": {pairing, mw.ToolsAsText(copyLabels)},
		"a cut":         {budget.Tokens(3000, budget.Cuts{}), pairing},
		"replies":       {pairing, mw.ReplyAfterResults(mw.Placeholders{Acknowledgement: "Noted."}), mw.MergeTurns(chain.User)},
		"a rewind": {chain.EachTurn(chain.AnyRole, func(t *chain.Turn) {
			if t.Facts().Seq > 3 {
				t.Drop("late; drop it")
			}
		})},
	}
)

// outline runs the rules over a session and returns a line for each remaining block, with its role,
// kind, call id and text.
func outline(t *testing.T, stored []byte, rules chain.Chain) (lines []string) {
	t.Helper()
	s, err := session.Open(t.Context(), bytes.NewReader(stored), 0)
	require.NoError(t, err)
	defer s.Close()
	list := chain.EachTurn(chain.AnyRole, func(turn *chain.Turn) {
		role := turn.Role().String() + " " + turn.ID().String()
		if turn.Role() == chain.OtherRole {
			role = "user " // a model receives an agent's notices as user messages
		}
		afterText := false
		for b := range turn.Blocks() {
			switch isText := b.Kind() == chain.Text; {
			case isText && b.Text().Empty():
			case isText && afterText && turn.Role() == chain.Result: // Gemini CLI stores one text for a result
				lines[len(lines)-1] += "\n" + b.Text().String()
			default:
				lines, afterText = append(lines, strings.Join([]string{role, b.Kind().String(), b.ID().String(), b.Text().String()}, " ")), isText
			}
		}
	})
	require.NoError(t, s.Stream(t.Context(), new(chain.Recorder), codec.Run{Chain: rules.Append(chain.Rule{Middleware: list})}, session.View{}))
	return lines
}

// copied applies the rules to a session, writes the copy into a scratch home directory, and returns
// its bytes, and what reading it back has found missing.
func copied(t *testing.T, stored []byte, rules chain.Chain) (written []byte, incomplete error) {
	t.Helper()
	home := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "CODEX_SQLITE_HOME", "GEMINI_CLI_HOME", "PI_CODING_AGENT_DIR"} {
		t.Setenv(name, home)
	}
	s, err := session.Open(t.Context(), bytes.NewReader(stored), 0)
	require.NoError(t, err)
	defer s.Close()
	c, err := s.Copy(t.Context(), codec.Run{Chain: rules}, session.CopyOptions{Original: session.Stored{Path: filepath.Join(home, "original.jsonl")}})
	if errors.As(err, new(session.IncompleteError)) {
		incomplete, err = err, nil
	}
	require.NoError(t, err)
	written, err = os.ReadFile(c.Path)
	require.NoError(t, err)
	return written, incomplete
}

var ids = regexp.MustCompile(`"(sessionId|id|session_id|thread_id)": ?"[^"]*"|\r`)

func TestACopyHoldsWhatTheRulesLeft(t *testing.T) {
	paths := []string{
		"../testdata/session.jsonl", "../testdata/claude-code.jsonl", "../testdata/codex.jsonl",
		"../testdata/gemini-cli.jsonl", "../testdata/gemini-cli.json",
	}
	if corpus := os.Getenv("TURNWASH_CORPUS"); corpus != "" {
		sessions, _ := filepath.Glob(filepath.Join(corpus, "sessions", "*.jsonl"))
		agents, _ := filepath.Glob(filepath.Join(corpus, "agents", "*", "*.jsonl"))
		paths = slices.Concat(paths, sessions, agents)
	}
	for _, path := range paths {
		stored, err := os.ReadFile(path)
		require.NoError(t, err)
		for name, middleware := range cures {
			t.Run(filepath.Base(path)+"/"+name, func(t *testing.T) {
				var rules chain.Chain
				for _, m := range middleware {
					rules = rules.Append(chain.Rule{Middleware: m})
				}
				written, incomplete := copied(t, stored, rules)
				require.NoError(t, incomplete)
				want, got := outline(t, stored, rules), outline(t, written, chain.Chain{})
				if name == "tools as text" { // as text, the results of parallel calls may be stored in another order
					slices.Sort(want)
					slices.Sort(got)
				}
				for i := range min(len(want), len(got)) {
					require.Equal(t, want[i], got[i], "block %d", i)
				}
				require.Len(t, got, len(want))
				if middleware == nil {
					original, changed := ids.ReplaceAll(stored, nil), 0
					for line := range bytes.Lines(ids.ReplaceAll(written, nil)) {
						if !bytes.Contains(original, bytes.TrimSpace(line)) {
							changed++
						}
					}
					assert.LessOrEqual(t, changed, 5, "only the title, and a link to it or past an error or a lost line, may change")
				}
			})
		}
	}
}

// FuzzCopy checks that the copy of any readable session is readable too.
func FuzzCopy(f *testing.F) {
	for _, name := range []string{"session", "claude-code", "codex"} {
		stored, err := os.ReadFile("../testdata/" + name + ".jsonl")
		require.NoError(f, err)
		f.Add(stored, uint8(len(name)))
	}
	names := []string{"ids", "reasoning", "tools as text", "a rewind", "replies"}
	f.Fuzz(func(t *testing.T, stored []byte, cure uint8) {
		var rules chain.Chain
		for _, m := range cures[names[int(cure)%len(names)]] {
			rules = rules.Append(chain.Rule{Middleware: m})
		}
		s, err := session.Open(t.Context(), bytes.NewReader(stored), 0)
		if err != nil {
			return
		}
		defer s.Close()
		// opencode is skipped, because its copy must be imported by the opencode command.
		if summary, err := s.Summary(); err != nil || summary.Agent == "opencode" ||
			s.Stream(t.Context(), new(chain.Recorder), codec.Run{Chain: rules}, session.View{}) != nil {
			return
		}
		written, _ := copied(t, stored, rules) // a file whose records share ids may well lose some
		for line := range bytes.Lines(written) {
			require.True(t, json.Valid(line), "%s", line)
		}
	})
}
