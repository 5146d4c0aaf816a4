package pi

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

// OpenClaw finds the sessions in OpenClaw's databases, of which each of its agents has one. A row there is a record of
// pi's format.
var OpenClaw = store.Agent{Name: "openclaw", Find: findOpenClaw, InDatabase: inDatabase}

func findOpenClaw(ctx context.Context, _ []string) (found []store.Source) {
	folder := store.Home("OPENCLAW_STATE_DIR", "~/.openclaw")
	names, _ := fs.Glob(os.DirFS(folder), "agents/*/agent/openclaw-agent.sqlite")
	for _, name := range names {
		path := filepath.Join(folder, name)
		tables, _ := store.Tables(ctx, path) // the error shows when the database is given by its path
		found = append(found, inDatabase(ctx, path, tables)...)
	}
	return found
}

func inDatabase(ctx context.Context, path string, tables map[string]bool) (found []store.Source) {
	if !tables["transcript_events"] {
		return nil
	}
	// The inner query reads only the index.
	query := `SELECT session_id, created_at AS time FROM transcript_events
		WHERE (session_id, seq) IN (SELECT session_id, max(seq) FROM transcript_events GROUP BY 1)`
	if tables["session_transcript_cold_archives"] {
		query += ` UNION ALL SELECT session_id, archived_at FROM session_transcript_cold_archives`
	}
	rows, err := store.Query(ctx, path, query)
	if err != nil {
		return []store.Source{{Path: path, Err: err}}
	}
	for _, row := range rows {
		id := string(row["session_id"])
		export := func(ctx context.Context) ([]byte, error) { return transcript(ctx, path, id) }
		found = append(found, store.Source{Path: path, ID: id, Modified: row.Time("time"), Export: export})
	}
	return found
}

// transcript returns a session's records, one on each line.
func transcript(ctx context.Context, path, id string) ([]byte, error) {
	const largestCompressed = 4 << 20 // OpenClaw compresses no larger record
	rows, err := store.Query(ctx, path, `SELECT * FROM transcript_events WHERE session_id = ? ORDER BY seq`, id)
	if err == nil && rows == nil {
		err = errors.New("OpenClaw has moved the session to cold storage, and restores it when you open it there")
	}
	var lines []byte
	for _, row := range rows {
		record := row["event_json"]
		if record == nil { // what cannot be decompressed becomes a damaged line
			text, _ := io.ReadAll(io.LimitReader(store.Decompressed(bytes.NewReader(row["event_zstd"])), largestCompressed))
			record = []byte(cmp.Or(string(text), "?"))
		}
		lines = append(append(lines, rawjson.Compact(record)...), '\n')
	}
	return lines, err
}
