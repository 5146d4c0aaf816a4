package session_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/internal/texts"
	"github.com/turnwash/turnwash/provider"
)

// writeSession writes a session into a folder of its own.
func writeSession(t *testing.T, content string) string {
	t.Helper()
	folder, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	path := filepath.Join(folder, "s.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// onDisk returns a file's content, which is empty if there is no such file.
func onDisk(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if !os.IsNotExist(err) {
		require.NoError(t, err)
	}
	return string(data)
}

func siblings(t *testing.T, path string) []string {
	t.Helper()
	paths, err := filepath.Glob(path + "?*")
	require.NoError(t, err)
	return paths
}

func mend(t *testing.T, path string, opts session.RepairOptions) session.RepairReport {
	t.Helper()
	report, err := session.Repair(t.Context(), path, opts)
	require.NoError(t, err)
	return report
}

func torn(line string) string { return line[:len(line)-9] }

var (
	tornLine    = torn(said("b", "a"))
	tornSession = file(header, said("a", ""), tornLine, said("c", "b"))
	mended      = file(header, said("a", ""), said("c", "a"))
)

func TestRepair(t *testing.T) {
	a, b, c, ca := said("a", ""), said("b", "a"), said("c", "b"), said("c", "a")
	message := func(members string) string { return record("message", "b", "a", `"message":{`+members+`}`) }
	compaction := func(parent, kept string) string {
		return record("compaction", "k", parent, `"summary":"k","firstKeptEntryId":"`+kept+`"`)
	}
	const v1Header, v1 = `{"type":"session","id":"s"}`, `{"type":"message","message":{"role":"user","content":"x"}}`
	v1Compaction := func(index string) string {
		return `{"type":"compaction","summary":"k","firstKeptEntryIndex":` + index + `}`
	}
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	spaced := ` { "type" : "message", "id":"c", "parentId" : "b" , "n":1.50e0, "message":{"role":"user","content":"\u00e9\/"} }` + "\t"
	large := record("custom", "a", "", `"data":"`+strings.Repeat("x", 5<<20)+`"`)

	type repairCase struct{ in, want, dropped string }
	cases := map[string]repairCase{
		"torn last line":       {file(header, a) + torn(b), file(header, a), file(torn(b))},
		"torn middle line":     {tornSession, mended, file(tornLine)},
		"torn before its id":   {file(header, a, b[:12], c), mended, file(b[:12])},
		"torn inside its id":   {file(header, a, b[:25], c), mended, file(b[:25])},
		"torn after a block":   {file(header, a, b[:len(b)-1], c), mended, file(b[:len(b)-1])},
		"two torn in a row":    {file(header, a, torn(b), torn(c), said("d", "c")), file(header, a, said("d", "a")), file(torn(b), torn(c))},
		"torn root":            {file(header, torn(a), b), file(header, said("b", "")), file(torn(a))},
		"NUL padding":          {file(header, a) + "\x00\x00\x00", file(header, a), "\x00\x00\x00\n"},
		"NULs before a record": {file(header, a, "\x00\x00"+b), file(header, a, b), "\x00\x00\n"},
		"glued to a torn one":  {file(header, a, torn(b)+c), mended, file(torn(b))},
		"two whole ones glued": {file(header, a+b, c), file(header, a, b, c), ""},
		"no final line feed":   {strings.TrimSuffix(tornSession, "\n"), mended, file(tornLine)},
		"beyond the head":      {file(header, large, torn(b), c), file(header, large, ca), file(torn(b))},

		"all children go to one parent": {
			file(header, a, said("x", "a"), torn(b), c, said("d", "b")), file(header, a, said("x", "a"), ca, said("d", "a")), file(torn(b)),
		},
		"firstKeptEntryId": {
			file(header, a, torn(b), c, compaction("c", "b")), file(header, a, ca, compaction("c", "a")), file(torn(b)),
		},
		"firstKeptEntryId of a root": {
			file(header, torn(a), b, compaction("b", "a")), file(header, said("b", ""), compaction("b", "b")), file(torn(a)),
		},
		"targetId of a label": {
			file(header, a, torn(b), c, record("label", "l", "c", `"targetId":"b"`)),
			file(header, a, ca, record("label", "l", "c", `"targetId":"a"`)), file(torn(b)),
		},
		"targetId of a leaf": {
			file(header, a, torn(b), c, record("leaf", "l", "c", `"targetId":"b"`)),
			file(header, a, ca, record("leaf", "l", "c", `"targetId":"a"`)), file(torn(b)),
		},
		"firstKeptEntryIndex": {
			file(v1Header, v1, torn(v1), v1, v1Compaction("3")), file(v1Header, v1, v1, v1Compaction("2")), file(torn(v1)),
		},

		"failed turn": {
			file(header, a, message(`"role":"assistant","content":[],"stopReason":"error"`)),
			file(header, a, message(`"role":"assistant","content":[{"type":"text","text":"`+texts.FailedTurn+`"}],"stopReason":"error"`)), "",
		},
		"blank string": {
			file(header, a, message(`"role":"user","content":" \n"`)), file(header, a, message(`"role":"user","content":"[content omitted]"`)), "",
		},
		"blank blocks": {
			file(header, a, message(`"role":"user","content":[{"type":"text","text":""}]`)),
			file(header, a, message(`"role":"user","content":[{"type":"text","text":"[content omitted]"}]`)), "",
		},

		"other lines keep their bytes": {
			file(header, "", a, " ", torn(b), spaced, "7"), file(header, "", a, " ", strings.Replace(spaced, `"b"`, `"a"`, 1), "7"), file(torn(b)),
		},
		"BOM and CRLF":         {"\ufeff" + crlf(tornSession), crlf(mended), crlf(file(tornLine))},
		"BOM alone":            {"\ufeff" + mended, mended, ""},
		"parent never written": {file(header, a, c, said("d", "b")), file(header, a, ca, said("d", "a")), ""},
	}
	for name, line := range map[string]string{
		"no role":           message(`"content":"b"`),
		"blank role":        message(`"role":" "`),
		"no message":        record("message", "b", "a", `"message":null`),
		"trailing comma":    message(`"role":"user","content":"b",`),
		"NaN":               message(`"role":"user","content":"b","usage":{"n":NaN}`),
		"leading zero":      message(`"role":"user","content":"b","n":01`),
		"bad escape":        message(`"role":"user","content":"\q"`),
		"control character": message(`"role":"user","content":"a` + "\x01" + `"`),
	} {
		cases[name] = repairCase{file(header, a, line, c), mended, file(line)}
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			path := writeSession(t, c.in)
			dry := mend(t, path, session.RepairOptions{DryRun: true})
			assert.False(t, dry.Repaired)
			require.Equal(t, c.in, onDisk(t, path))
			assert.Empty(t, siblings(t, path))

			report := mend(t, path, session.RepairOptions{})
			assert.True(t, report.Repaired)
			assert.Equal(t, dry.Changes, report.Changes)
			assert.Equal(t, c.want, onDisk(t, path))
			assert.Equal(t, c.dropped, onDisk(t, path+".dropped"))
			if c.dropped == "" {
				assert.Empty(t, report.Dropped)
				assert.Empty(t, siblings(t, path))
			} else {
				assert.Equal(t, []string{report.Dropped}, siblings(t, path))
			}
			assert.Zero(t, mend(t, path, session.RepairOptions{}), "second run")
		})
	}
}

func TestRepairDoesNotWriteToASoundFile(t *testing.T) {
	message := func(members string) string {
		return file(header, record("message", "a", "", `"message":{`+members+`}`))
	}
	for name, content := range map[string]string{
		"only a header":      header,
		"CRLF, no end":       header + "\r\n\r\n" + said("a", ""),
		"trailing reply":     message(`"role":"assistant","content":[{"type":"text","text":"x"}],"stopReason":"error"`),
		"aborted empty turn": message(`"role":"assistant","content":[],"stopReason":"aborted"`),
		"only an image":      message(`"role":"user","content":[{"type":"text","text":""},{"type":"image","data":"?"}]`),
		"one bare block":     message(`"role":"user","content":{"type":"text","text":"x"}`),
	} {
		t.Run(name, func(t *testing.T) {
			path, then := writeSession(t, content), time.Unix(1e9, 0)
			require.NoError(t, os.Chtimes(path, then, then))
			assert.Zero(t, mend(t, path, session.RepairOptions{KeepBackup: true}))
			info, err := os.Stat(path)
			require.NoError(t, err)
			assert.True(t, then.Equal(info.ModTime()))
			assert.Equal(t, content, onDisk(t, path))
			assert.Empty(t, siblings(t, path))
		})
	}
}

func TestRepairRefuses(t *testing.T) {
	for problem, content := range map[string]string{
		"line 1: no session header": file(said("a", ""), tornLine),
		"no session header":         file(torn(header), said("a", "")),
		"the file is empty":         "",
		"version":                   file(`{"type":"session","version":5,"id":"s"}`, tornLine),
		"line 2":                    file(header, strings.Repeat("x", 201)),
	} {
		path := writeSession(t, content)
		_, err := session.Repair(t.Context(), path, session.RepairOptions{MaxLine: 200})
		require.ErrorContains(t, err, problem)
		assert.Equal(t, content, onDisk(t, path))
		assert.Empty(t, siblings(t, path))
	}
	_, err := session.Repair(t.Context(), t.TempDir(), session.RepairOptions{})
	require.ErrorContains(t, err, "not a regular file")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = session.Repair(ctx, writeSession(t, tornSession), session.RepairOptions{})
	require.ErrorIs(t, err, context.Canceled)
}

func TestRepairKeepsTheModeAndTheBackupBehindASymlink(t *testing.T) {
	for _, mode := range []os.FileMode{0o664, 0o400} {
		path, link := writeSession(t, tornSession), filepath.Join(t.TempDir(), "link")
		require.NoError(t, os.WriteFile(path+".dropped", []byte("earlier\n"), mode))
		require.NoError(t, os.Chmod(path, mode))
		require.NoError(t, os.Symlink(path, link))
		report := mend(t, link, session.RepairOptions{KeepBackup: true})

		target, err := os.Readlink(link)
		require.NoError(t, err)
		assert.Equal(t, path, target)
		assert.Regexp(t, `s\.jsonl\.bak-\d+-\d+$`, report.Backup)
		for name, want := range map[string]string{path: mended, report.Backup: tornSession, report.Dropped: file("earlier", tornLine)} {
			info, err := os.Stat(name)
			require.NoError(t, err)
			assert.Equal(t, mode, info.Mode(), name)
			assert.Equal(t, want, onDisk(t, name))
		}
	}
}

// This test tears each message of a real session in turn. The repaired history must lack only that message, as if its
// record had been bookkeeping.
func TestRepairOfRealSessionsHidesNoHistory(t *testing.T) {
	corpus := os.Getenv("TURNWASH_CORPUS")
	if corpus == "" {
		t.Skip("TURNWASH_CORPUS is not set")
	}
	paths, err := filepath.Glob(filepath.Join(corpus, "sessions", "*.jsonl"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	sanitized := func(content string) string {
		var out strings.Builder
		_, err := provider.SanitizeSession(t.Context(), &out, strings.NewReader(content), provider.Target{Provider: "openai", Model: "gpt-5.2"})
		require.NoError(t, err)
		return out.String()
	}
	for _, source := range paths {
		lines := slices.Collect(strings.Lines(onDisk(t, source)))
		var first struct{ Version int }
		require.NoError(t, json.Unmarshal([]byte(lines[0]), &first))
		if first.Version != 3 {
			continue
		}
		for i, line := range lines {
			if !strings.HasPrefix(line, `{"type":"message"`) {
				continue
			}
			with := func(line string) string { return strings.Join(lines[:i], "") + line + strings.Join(lines[i+1:], "") }
			silent := writeSession(t, with(strings.Replace(line, "message", "custom", 1)))
			path := writeSession(t, with(line[:len(line)*2/3]+"\n"))
			mend(t, silent, session.RepairOptions{})
			require.True(t, mend(t, path, session.RepairOptions{}).Repaired)
			assert.Equal(t, sanitized(onDisk(t, silent)), sanitized(onDisk(t, path)), "%s, line %d", filepath.Base(source), i+1)
		}
	}
}
