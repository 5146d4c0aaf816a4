package sqlite

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A Row has the values of its columns by their names. Numbers are in decimal. A value is nil if it
// is NULL, or if its column was added after the row was written.
type Row map[string][]byte

type table struct {
	root    uint32
	sql     string
	indexes []index
}

// An index is an index of a table. Its sql is empty if SQLite created it for a constraint, such as a primary key.
type index struct {
	name, sql string
	root      uint32
}

// readSchema reads the table that lists the others, whose columns are type, name, tbl_name, rootpage and sql.
func (tx *Tx) readSchema() error {
	tx.tables = make(map[string]*table)
	return tx.newWalker().eachRow(1, 0, nil, func(values [][]byte) {
		if len(values) < 5 {
			return
		}
		t := tx.tables[string(values[2])]
		if t == nil {
			t = new(table)
			tx.tables[string(values[2])] = t
		}
		root, _ := strconv.ParseUint(string(values[3]), 10, 32)
		switch string(values[0]) {
		case "table":
			t.root, t.sql = uint32(root), string(values[4])
		case "index":
			t.indexes = append(t.indexes, index{string(values[1]), string(values[4]), uint32(root)})
		}
	})
}

// definitions returns what a statement has between its outer parentheses, split at the commas.
func definitions(sql string) []string {
	var list []string
	depth, start, quote := 0, 0, rune(0)
	for i, c := range sql {
		switch {
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '\'', c == '"', c == '`':
			quote = c
		case c == '(':
			if depth++; depth == 1 {
				start = i + 1
			}
		case depth == 1 && (c == ',' || c == ')'):
			if list, start = append(list, strings.TrimSpace(sql[start:i])), i+1; c == ')' {
				return list
			}
		case c == ')':
			depth--
		}
	}
	return list
}

// columns returns the column names in a CREATE statement. Table constraints yield names too, but they come last, where
// rows have no values.
func columns(sql string) []string {
	names := definitions(sql)
	for i, definition := range names {
		if end := strings.IndexAny(definition, " \t\r\n"); end >= 0 {
			definition = definition[:end]
		}
		names[i] = strings.Trim(definition, "`\"'[]")
	}
	return names
}

// unsuitable matches the statement of an index that omits rows or is not sorted by plain byte order.
var unsuitable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\b(where|desc|collate)\b`) })

// indexOn returns the root of an index that starts with the column, or zero.
func (t *table) indexOn(column string) uint32 {
	first, _, _ := strings.Cut(t.sql, ",")
	for _, x := range t.indexes {
		sql := x.sql
		if sql == "" && strings.HasSuffix(x.name, "_1") && strings.Contains(first, "PRIMARY KEY") {
			sql = t.sql // the table's first constraint is the primary key of its first column
		}
		if names := columns(sql); len(names) > 0 && names[0] == column && !unsuitable().MatchString(sql) {
			return x.root
		}
	}
	return 0
}

// Scan visits the rows of a table. A table that does not exist has none.
func (tx *Tx) Scan(name string, visit func(Row)) error { return tx.scan(name, nil, visit) }

func (tx *Tx) scan(name string, wanted []int64, visit func(Row)) error {
	t := tx.tables[name]
	if t == nil {
		return nil
	}
	names := columns(t.sql)
	err := tx.newWalker().eachRow(t.root, 0, wanted, func(values [][]byte) {
		row := make(Row, len(values))
		for i, value := range values[:min(len(values), len(names))] {
			row[names[i]] = value
		}
		visit(row)
	})
	if err != nil {
		return fmt.Errorf("table %s: %w", name, err)
	}
	return nil
}

// Select returns the rows of a table in which a column equals text. It uses an index if there is one.
func (tx *Tx) Select(name, column, text string) ([]Row, error) {
	var wanted []int64
	if t := tx.tables[name]; t != nil && t.indexOn(column) != 0 {
		wanted = []int64{} // empty but not nil, since nil selects every row
		err := tx.newWalker().eachMatch(t.indexOn(column), 0, text, func(values [][]byte) {
			rowID, _ := strconv.ParseInt(string(values[len(values)-1]), 10, 64)
			wanted = append(wanted, rowID)
		})
		if err != nil {
			return nil, fmt.Errorf("index of table %s: %w", name, err)
		}
		slices.Sort(wanted)
	}
	var rows []Row
	err := tx.scan(name, wanted, func(row Row) {
		if string(row[column]) == text {
			rows = append(rows, row)
		}
	})
	return rows, err
}
