package main

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/provider"
)

// agentVariables move the agents' data out of the home folder.
const agentVariables = `CLAUDE_CONFIG_DIR CODEX_HOME CODEX_SQLITE_HOME GEMINI_CLI_HOME XDG_DATA_HOME OPENCODE_DB
	PI_CODING_AGENT_DIR PI_CODING_AGENT_SESSION_DIR OPENCLAW_STATE_DIR`

// scratchHome gives every agent an empty home, and makes an empty folder the current one.
func scratchHome(tb testing.TB) (home, project string) {
	tb.Helper()
	home, err := filepath.EvalSymlinks(tb.TempDir())
	require.NoError(tb, err)
	for _, name := range []string{"HOME", "USERPROFILE", "PATH"} {
		tb.Setenv(name, home)
	}
	for _, name := range strings.Fields(agentVariables + " COLUMNS") {
		tb.Setenv(name, "")
	}
	project = filepath.Join(home, "project")
	require.NoError(tb, os.Mkdir(project, 0o700))
	tb.Chdir(project)
	return home, project
}

func save(tb testing.TB, path, content string) string {
	tb.Helper()
	require.NoError(tb, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(tb, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// An agentFile has the templates of one agent's session records, and says where the agent keeps the file.
type agentFile struct {
	path                                 func(home, project, id string) string
	header, prompt, image, reply, failed string // save fills in ID, FOLDER, THIS, PARENT and TEXT
}

var agentFiles = map[string]agentFile{
	"claude": {
		path: func(home, project, id string) string {
			return filepath.Join(home, ".claude", "projects", regexp.MustCompile(`[^a-zA-Z0-9]`).ReplaceAllString(project, "-"), id+".jsonl")
		},
		prompt: `{"parentUuid":PARENT,"type":"user","message":{"role":"user","content":TEXT},"uuid":THIS,"cwd":FOLDER,"sessionId":ID}`,
		image: `{"parentUuid":PARENT,"type":"user","message":{"role":"user","content":[` +
			`{"type":"image","source":{"type":"base64","media_type":"image/png","data":TEXT}}]},"uuid":THIS,"sessionId":ID}`,
		reply: `{"parentUuid":PARENT,"type":"assistant","message":{"id":THIS,"model":"claude-sonnet-4-6","role":"assistant","content":[` +
			`{"type":"thinking","thinking":"Hm.","signature":"SIGNED"},{"type":"text","text":TEXT}]},"uuid":THIS,"sessionId":ID}`,
		failed: `{"parentUuid":PARENT,"type":"assistant","isApiErrorMessage":true,"message":{"model":"<synthetic>",` +
			`"content":[{"type":"text","text":TEXT}]},"uuid":THIS,"sessionId":ID}`,
	},
	"codex": {
		path: func(home, _, id string) string {
			return filepath.Join(home, ".codex", "sessions", "2026", "01", "05", "rollout-2026-01-05T10-00-00-"+id+".jsonl")
		},
		header: `{"timestamp":"t","type":"session_meta","payload":{"id":ID,"cwd":FOLDER,"model":"gpt-5.2"}}`,
		prompt: `{"timestamp":"t","type":"response_item","payload":{"type":"message","role":"user","content":[{"type":"input_text","text":TEXT}]}}`,
		image:  `{"timestamp":"t","type":"response_item","payload":{"type":"message","role":"user","content":[{"type":"input_image","image_url":TEXT}]}}`,
		reply: `{"timestamp":"t","type":"response_item","payload":{"type":"reasoning","summary":[],"encrypted_content":"SIGNED"}}` + "\n" +
			`{"timestamp":"t","type":"response_item","payload":{"type":"message","role":"assistant","content":[{"type":"output_text","text":TEXT}]}}`,
		failed: `{"timestamp":"t","type":"event_msg","payload":{"type":"task_complete","error":{"message":TEXT,"codex_error_info":"other"}}}`,
	},
	"pi": {
		path: func(home, project, id string) string {
			name := strings.NewReplacer("/", "-", `\`, "-", ":", "-").Replace(strings.TrimPrefix(project, "/"))
			return filepath.Join(home, ".pi", "agent", "sessions", "--"+name+"--", "2026-01-05_"+id+".jsonl")
		},
		header: `{"type":"session","version":3,"id":ID,"cwd":FOLDER}`,
		prompt: `{"type":"message","id":THIS,"parentId":PARENT,"message":{"role":"user","content":TEXT}}`,
		image:  `{"type":"message","id":THIS,"parentId":PARENT,"message":{"role":"user","content":[{"type":"image","mimeType":"image/png","data":TEXT}]}}`,
		reply: `{"type":"message","id":THIS,"parentId":PARENT,"message":{"role":"assistant","provider":"anthropic","api":"anthropic-messages",` +
			`"model":"claude-sonnet-4-6","content":[{"type":"thinking","thinking":"Hm.","thinkingSignature":"SIGNED"},` +
			`{"type":"text","text":TEXT}],"stopReason":"stop"}}`,
		failed: `{"type":"message","id":THIS,"parentId":PARENT,"message":{"role":"assistant","provider":"anthropic","api":"anthropic-messages",` +
			`"model":"claude-sonnet-4-6","content":[],"stopReason":"error","errorMessage":TEXT}}`,
	},
}

// save stores a session whose turns each start with "> " for a prompt, "< " for a reply, "! " for an error or "# " for an image.
func (a agentFile) save(tb testing.TB, home, project, id string, turns ...string) string {
	tb.Helper()
	quote := func(text string) string { return string(marshal(text)) }
	var file strings.Builder
	parent := "null"
	for i, turn := range append([]string{"= "}, turns...) {
		template, this := map[byte]string{'=': a.header, '>': a.prompt, '<': a.reply, '!': a.failed, '#': a.image}[turn[0]], quote(fmt.Sprint("r", i))
		if turn[0] == '#' && strings.Contains(template, "image_url") {
			turn = "# data:image/png;base64," + turn[2:]
		}
		values := strings.NewReplacer("ID", quote(id), "FOLDER", quote(project), "THIS", this, "PARENT", parent, "TEXT", quote(turn[2:]))
		file.WriteString(values.Replace(template + "\n"))
		if i > 0 {
			parent = this
		}
	}
	return save(tb, a.path(home, project, id), strings.TrimPrefix(file.String(), "\n"))
}

func smallPNG(t *testing.T) string {
	t.Helper()
	var file bytes.Buffer
	require.NoError(t, png.Encode(&file, image.NewGray(image.Rect(0, 0, 40, 40))))
	return base64.StdEncoding.EncodeToString(file.Bytes())
}

func states(t *testing.T, args ...string) map[string]string {
	t.Helper()
	found := make(map[string]string)
	for line := range strings.Lines(turnwash(t, "", append([]string{"doctor", "--json"}, args...)...).stdout) {
		var f struct{ ID, State string }
		require.NoError(t, json.Unmarshal([]byte(line), &f))
		found[f.ID] = f.State
	}
	return found
}

type healed struct {
	ID, Path, Resume, Next, Remaining string
	Existing                          bool
	Steps                             []string
}

func heal(t *testing.T, args ...string) (h healed) {
	t.Helper()
	got := turnwash(t, "", append([]string{"heal", "--json"}, args...)...)
	require.NoError(t, json.Unmarshal([]byte(got.stdout), &h), got.stderr)
	return h
}

const staleError = "! 400 messages.1.content.0: Invalid `signature` in `thinking` block"

func TestDoctor(t *testing.T) {
	for name, agent := range agentFiles {
		t.Run(name, func(t *testing.T) {
			home, project := scratchHome(t)
			assert.Equal(t, exitDone, turnwash(t, "", "doctor").code)
			want := make(map[string]string)
			for id, turns := range map[string][]string{
				"sound-plain":       {"> q", "< r"},
				"sound-went-on":     {"> q", "< r", "> q", staleError, "> q", "< r"},
				"sound-one-limit":   {"> q", "< r", "> q", "! 429 Rate limit reached"},
				"failing-limits":    {"> q", "< r", "> q", "! 429 Rate limit reached", "> again", "! 429 Rate limit reached"},
				"failing-offline":   {"> q", "! Connection error."},
				"failing-key":       {"> q", "< r", "> q", `! 401 {"error":{"message":"Incorrect API key provided: sk-abcdefghijkl"}}`},
				"failing-policy":    {"> q", "< r", "> q", `! 400 {"error":{"code":"cyber_policy"}}`},
				"sound-image-taken": {"# " + smallPNG(t)[:80], "< r"},
				"stuck-signature":   {"> The \x1b[31mtitle", "< r", "> q", staleError, "> again"},
				"stuck-mute":        {"> q", "< r", "> q", "! 400 Improperly formed request"},
				"stuck-image":       {"> q", "< r", "# " + smallPNG(t)[:80]},
			} {
				agent.save(t, home, project, id, turns...)
				want[id], _, _ = strings.Cut(id, "-")
			}
			torn := agent.save(t, home, project, "torn", "> q", "< r")
			save(t, torn, read(t, torn)+`{"type":"mess`)
			want["torn"] = "damaged"
			agent.save(t, home, filepath.Join(home, "other"), "elsewhere", "> q")
			assert.Equal(t, want, states(t))
			assert.Contains(t, states(t, "--all"), "elsewhere")

			save(t, agent.path(home, project, "junk"), "\x00junk")
			got := turnwash(t, "", "doctor", "--all")
			assert.Equal(t, exitFound, got.code)
			assert.Regexp(t, `stuck +`+name+` +(now|.* ago) +stuck-signature  The \\x1b\[31mtitle\n +.*foreign signature|In `, got.stdout)
			assert.NotContains(t, got.stdout, "\x1b")
			assert.Contains(t, got.stdout, "Last error: Incorrect API key provided: sk-…\n  Sign in again")
			assert.Contains(t, got.stdout, "Cure: turnwash heal --rewind 1 failing-policy\n")
			assert.Contains(t, got.stdout, "Cure: turnwash heal stuck-signature\n")
			assert.Regexp(t, `unreadable .*junk\n.*\n +line 1: no session header`, got.stdout)
		})
	}
}

func TestHeal(t *testing.T) {
	long := []string{"> The first prompt.", "< r"}
	for i := range 40 {
		long = append(long, "> "+strings.Repeat("word ", 400), fmt.Sprint("< reply ", i))
	}
	long = append(long, "> The last prompt.", "! 400 prompt is too long: 22000 tokens > 12000 maximum")
	picture := smallPNG(t)
	for name, c := range map[string]struct {
		turns, args, steps []string
		holds, lacks, next string
	}{
		"a signature": {turns: []string{"> q", "< KEPT", "# " + picture, staleError},
			steps: []string{"no-reasoning"}, holds: "KEPT.*iVBOR", lacks: "SIGNED"},
		"a damaged image": {turns: []string{"# " + picture, "< r", "# " + picture[:80]}, steps: []string{"no-bad-media"}, holds: "iVBOR.*SIGNED.*left out"},
		"the new image": {
			turns: []string{"# " + picture, "< r", "# " + picture, "! 400 Could not process image"},
			steps: []string{"no-bad-media"}, holds: "iVBOR.*SIGNED.*left out", next: "no-reasoning",
		},
		"a vague refusal": {turns: []string{"# " + picture, "< KEPT", "> q", "! 400 Bad Request"},
			holds: "iVBOR.*KEPT", lacks: "SIGNED", next: "no-latest-image"},
		"a step": {turns: []string{"# " + picture, "< r"}, args: []string{"--step", "no-images"},
			steps: []string{"no-images"}, holds: "SIGNED", lacks: "iVBOR"},
		"too long": {turns: long, args: []string{"--fit"},
			steps: []string{"cut"}, holds: "The first prompt.*left out.*reply 39.*The last prompt", lacks: "reply 1\"", next: "cut"},
		"a rewind": {turns: []string{"> KEPT", "< r", "> GONE", "< GONE", "> GONE", "! 400 Bad Request"}, args: []string{"--rewind", "2"},
			holds: "KEPT.*SIGNED", lacks: "GONE"},
		"a rewind and a signature": {turns: []string{"> KEPT", "< r", "> q", staleError}, args: []string{"--rewind", "1"}, holds: "KEPT", lacks: "SIGNED"},
		"nothing to change":        {turns: []string{"> q", "< r"}, holds: "SIGNED", next: "no-reasoning"},
	} {
		for agentName, agent := range agentFiles {
			t.Run(name+"/"+agentName, func(t *testing.T) {
				home, project := scratchHome(t)
				path := agent.save(t, home, project, "abcdef123", c.turns...)
				original := read(t, path)
				assert.Empty(t, heal(t, append(c.args, "--dry-run", path)...).ID)
				require.Len(t, states(t, "--all"), 1)

				h := heal(t, append(c.args, "abcdef")...)
				assert.Equal(t, original, read(t, path))
				assert.Equal(t, map[string]string{"abcdef123": "healed", h.ID: "sound"}, states(t))
				assert.Empty(t, h.Remaining)
				assert.Contains(t, read(t, h.Path)+names(home), "[healed]")
				assert.Regexp(t, "^cd .*project'? && "+agentName+" .*"+h.ID, h.Resume)
				assert.Regexp(t, "(?s)"+c.holds, read(t, h.Path))
				assert.True(t, c.lacks == "" || !strings.Contains(read(t, h.Path), c.lacks), read(t, h.Path))
				assert.True(t, c.steps == nil || slices.Equal(c.steps, h.Steps), h.Steps)
				assert.Equal(t, cmp.Or(c.next, h.Next), h.Next)
			})
		}
	}
}

func TestARewindCountsOnlyPrompts(t *testing.T) {
	home, project := scratchHome(t)
	path := agentFiles["claude"].save(t, home, project, "a", "> KEPT", "< r", "> GONE", "> <command-name>/cost</command-name>", "> <local-command-stdout>0")
	save(t, path, strings.NewReplacer(`\u003c`, "<", `\u003e`, ">").Replace(read(t, path)))
	assert.NotContains(t, read(t, heal(t, "--rewind", "1", path).Path), "GONE")
}

func TestDoctorTellsFoldersOfOneProjectNameApart(t *testing.T) {
	home, project := scratchHome(t)
	for id, folder := range map[string]string{"own": project + "🚀", "other": project + "日本"} {
		path := agentFiles["claude"].save(t, home, folder, id, "> q")
		require.NoError(t, os.Rename(path, save(t, agentFiles["claude"].path(home, project+"--", id), read(t, path))))
	}
	require.NoError(t, os.Mkdir(project+"🚀", 0o700))
	t.Chdir(project + "🚀")
	assert.Equal(t, map[string]string{"own": "sound"}, states(t))
}

func TestAFileThatCodexRefusesIsStuck(t *testing.T) {
	for name, damage := range map[string]func(string) string{
		"a byte order mark": func(file string) string { return "\ufeff" + file },
		"no header":         func(file string) string { return file[strings.Index(file, "\n")+1:] },
		"a lost number":     func(file string) string { return strings.Replace(file, `"type"`, `"ordinal":0,"type"`, 1) },
	} {
		home, project := scratchHome(t)
		path := agentFiles["codex"].save(t, home, project, "a", "> q", "< r")
		save(t, path, damage(read(t, path)))
		assert.Equal(t, exitFound, turnwash(t, "", "doctor", "--all").code, name)
		h := heal(t, path)
		assert.Equal(t, "sound", states(t, "--all")[h.ID], name)
	}
}

func TestHealSaysWhatItCannotDo(t *testing.T) {
	home, project := scratchHome(t)
	assert.Contains(t, turnwash(t, "", "heal").stderr, "no session of this project is stuck")
	agentFiles["claude"].save(t, home, project, "abc-1", "> q", "< r", "> q", "! Prompt is too long")
	agentFiles["pi"].save(t, home, project, "abc-2", "> q")
	assert.Contains(t, turnwash(t, "", "doctor").stdout, "Cure: turnwash heal --fit abc-1")
	for args, want := range map[string]string{
		"": "--fit cuts", "abc": "2 sessions start with", "xyz": "no session or file", "gone.jsonl": "gone.jsonl",
		"--step no-imgs abc-2": "there is no step", "--step no-member abc-2": "for a stored session", "--rewind 2 abc-1": "would leave nothing",
	} {
		got := turnwash(t, "", append([]string{"heal"}, strings.Fields(args)...)...)
		assert.Equal(t, exitUnusable, got.code, args)
		assert.Contains(t, got.stderr, want)
	}
	assert.Len(t, states(t), 2)
}

// sessionTexts returns the text blocks of a session that are not blank.
func sessionTexts(t *testing.T, path string) (texts []string) {
	t.Helper()
	s, err := session.Open(t.Context(), strings.NewReader(read(t, path)), 0)
	require.NoError(t, err)
	defer s.Close()
	list := chain.EachBlock(chain.AnyRole, chain.Text, func(b *chain.Block) {
		if !b.Text().Blank() {
			texts = append(texts, b.Text().String())
		}
	})
	require.NoError(t, s.Stream(t.Context(), new(chain.Recorder), codec.Run{Chain: chain.New(chain.Rule{Middleware: list})}, session.View{}))
	return texts
}

func TestRealSessionsAreHealedWithoutLoss(t *testing.T) {
	corpus := os.Getenv("TURNWASH_CORPUS")
	if corpus == "" {
		t.Skip("TURNWASH_CORPUS is not set")
	}
	sessions, _ := filepath.Glob(filepath.Join(corpus, "sessions", "*.jsonl"))
	agents, _ := filepath.Glob(filepath.Join(corpus, "agents", "*", "*.jsonl"))
	for _, path := range append(sessions, agents...) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			home, _ := scratchHome(t)
			t.Setenv("PI_CODING_AGENT_SESSION_DIR", home)
			own := save(t, filepath.Join(home, "original.jsonl"), read(t, path))
			before := diagnose(t.Context(), session.Stored{Path: own})
			assert.NotEqual(t, provider.Stuck, before.State, before.Why)
			h := heal(t, own)
			assert.Equal(t, before.State == provider.Failing, h.Remaining != "", h.Remaining)
			assert.Equal(t, "sound", states(t, "--all")[h.ID])
			assert.Subset(t, sessionTexts(t, h.Path), sessionTexts(t, own))
		})
	}
}

// BenchmarkDoctor runs doctor --all on 1,000 sessions of 1 MB, and compares its time with that of only reading the files.
func BenchmarkDoctor(b *testing.B) {
	const sessions = 1000
	home, project := scratchHome(b)
	turns := slices.Repeat([]string{"> " + strings.Repeat("A line of a prompt.\n", 36), "< " + strings.Repeat("A line of a reply.\n", 36)}, 500)
	var paths []string
	for i := range sessions {
		paths = append(paths, agentFiles[[]string{"claude", "codex", "pi"}[i%3]].save(b, home, project, fmt.Sprint("s", i), turns...))
	}
	var reading, doctor time.Duration
	for b.Loop() {
		start := time.Now()
		for _, path := range paths {
			_, err := os.ReadFile(path)
			require.NoError(b, err)
		}
		reading += time.Since(start)
		start = time.Now()
		require.Equal(b, exitDone, run(b.Context(), []string{"doctor", "--all"}, nil, io.Discard, io.Discard))
		doctor += time.Since(start)
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(doctor)/float64(reading), "x-reading")
	b.ReportMetric(float64(doctor.Milliseconds())/float64(b.N), "doctor-ms")
	b.ReportMetric(float64(memory.Sys>>20), "MiB")
}

// names returns the file in which Codex has the names of its threads.
func names(home string) string {
	data, _ := os.ReadFile(filepath.Join(home, ".codex", "session_index.jsonl"))
	return string(data)
}
