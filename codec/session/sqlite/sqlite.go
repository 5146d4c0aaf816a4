// Package sqlite lets package session read the databases of opencode and OpenClaw, and enter a healed copy in those of
// opencode and Codex. It links a whole SQLite, so a program imports it only if it needs that:
//
//	import _ "github.com/turnwash/turnwash/codec/session/sqlite"
package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	_ "modernc.org/sqlite" // the driver

	"github.com/turnwash/turnwash/codec/session/internal/store"
)

func init() { store.Query, store.Exec = query, exec }

// inUse maps the path of a database that is in use to its *sql.DB. That keeps a connection for a moment after each
// query, because the first connection must read the whole write-ahead log.
var inUse sync.Map

func open(path, options string) *sql.DB {
	name := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	db, _ := sql.Open("sqlite", name.String()+"?_pragma=busy_timeout(5000)&"+options) // the driver is registered
	return db
}

// idle describes a database's file if it has no log or journal, and is otherwise nil.
func idle(path string) os.FileInfo {
	_, noLog := os.Stat(path + "-wal")
	_, noJournal := os.Stat(path + "-journal")
	if info, err := os.Stat(path); err == nil && noLog != nil && noJournal != nil {
		return info
	}
	return nil
}

func query(ctx context.Context, path, statement string, args ...any) ([]store.Row, error) {
	path, _ = filepath.Abs(path)
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	// Even a reader leaves two files beside an idle database, unless it declares the database immutable. That is only
	// true if nobody has begun to write by the time the query ends.
	if before := idle(path); before != nil {
		db := open(path, "mode=ro&immutable=1")
		defer db.Close()
		rows, err := read(ctx, db, statement, args)
		if after := idle(path); after != nil && after.ModTime().Equal(before.ModTime()) {
			return rows, err
		}
	}
	db := open(path, "mode=ro")
	db.SetConnMaxIdleTime(time.Second)
	if earlier, isOpen := inUse.LoadOrStore(path, db); isOpen {
		_ = db.Close()
		db, _ = earlier.(*sql.DB)
	}
	return read(ctx, db, statement, args)
}

func read(ctx context.Context, db *sql.DB, statement string, args []any) (all []store.Row, err error) {
	rows, err := db.QueryContext(ctx, statement, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	names, err := rows.Columns()
	for err == nil && rows.Next() {
		row, values := make(store.Row), make([]any, len(names))
		for i := range values {
			values[i] = new([]byte)
		}
		err = rows.Scan(values...)
		for i, name := range names {
			row[name] = *values[i].(*[]byte)
		}
		all = append(all, row)
	}
	return all, cmp.Or(err, rows.Err())
}

func exec(ctx context.Context, path, statement string, named map[string]string) error {
	var args []any
	for name, value := range named {
		args = append(args, sql.Named(name, value))
	}
	path, _ = filepath.Abs(path)
	db := open(path, "mode=rw")
	_, err := db.ExecContext(ctx, statement, args...)
	return errors.Join(err, db.Close())
}
