package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// A Row has the value of each column, which is nil for NULL.
type Row map[string][]byte

// Time returns a column of Unix milliseconds.
func (r Row) Time(column string) time.Time {
	milliseconds, _ := strconv.ParseInt(string(r[column]), 10, 64)
	return time.UnixMilli(milliseconds)
}

// Query and Exec run one statement on the database at a path. Query leaves the database as it is. Importing package
// sqlite sets them.
var (
	Query = func(context.Context, string, string, ...any) ([]Row, error) {
		return nil, errors.New(`a database needs import _ "github.com/turnwash/turnwash/codec/session/sqlite"`)
	}
	Exec func(ctx context.Context, path, statement string, named map[string]string) error
)

// Tables returns the names of a database's tables.
func Tables(ctx context.Context, path string) (map[string]bool, error) {
	rows, err := Query(ctx, path, `SELECT name FROM sqlite_master WHERE type = 'table'`)
	tables := make(map[string]bool)
	for _, row := range rows {
		tables[string(row["name"])] = true
	}
	return tables, err
}

// CloneRows repeats the rows of a table that meet a condition. A column that is in set gets the value of that
// expression. Both are SQL, and may use :from, :to, :path, :title and :suffix. The database and the table need
// not exist.
func (h Handover) CloneRows(ctx context.Context, path, table, where string, set map[string]string) error {
	if !Exists(path) {
		return nil
	}
	columns, err := Query(ctx, path, `SELECT name FROM pragma_table_info(?)`, table)
	var names, values []string
	for _, column := range columns {
		name := string(column["name"])
		names, values = append(names, strconv.Quote(name)), append(values, cmp.Or(set[name], strconv.Quote(name)))
	}
	if names != nil {
		statement := fmt.Sprintf(`INSERT INTO %q (%s) SELECT %s FROM %[1]q WHERE %[4]s`,
			table, strings.Join(names, ","), strings.Join(values, ","), where)
		err = Exec(ctx, path, statement,
			map[string]string{"from": h.From, "to": h.To, "path": h.Path, "title": h.Title, "suffix": h.Suffix()})
	}
	if err != nil {
		return fmt.Errorf("its rows of the table %s in %s: %w", table, path, err)
	}
	return nil
}
