package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/codec/session/internal/store"
)

// Lookup returns what a person means by a name: a file, the session whose id is or starts with the name, a session in a
// database as "FILE#ID", or all sessions of a database, newest first. If several sessions have the id, it takes the one
// that is [Near] the current folder. It knows the sessions of OpenClaw too.
func Lookup(ctx context.Context, name string) ([]Stored, error) {
	info, err := os.Stat(name)
	database, id := name, ""
	if at := strings.LastIndexByte(name, '#'); err != nil && at >= 0 {
		database, id = name[:at], name[at+1:]
	}
	switch {
	case isDatabase(database):
		all, err := inDatabase(ctx, database)
		if err != nil || id == "" {
			return all, err
		}
		return byID(all, id)
	case err == nil && (!info.IsDir() || !plainID.MatchString(name)):
		return []Stored{{Path: name, Name: name, ShortName: name}}, nil
	case name == "" || strings.ContainsAny(name, `/\`) || strings.HasPrefix(filepath.Ext(name), ".json"):
		return nil, err
	}
	return byID(list(ctx, "", agents), name)
}

func byID(all []Stored, id string) ([]Stored, error) {
	found := matching(all, func(s Stored) bool { return s.ID == id })
	if len(found) == 0 {
		found = matching(all, func(s Stored) bool { return strings.HasPrefix(s.ID, id) })
	} else if here := near(found, ""); len(here) == 1 {
		found = here
	}
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("there is no session or file %q; turnwash doctor --all lists the sessions", id)
	case 1:
		return found, nil
	}
	return nil, fmt.Errorf("the ids of %d sessions start with %q; give one of %s", len(found), id, Names(found))
}

// Names lists the names of the first few sessions, for a person to choose from.
func Names(sessions []Stored) string {
	const most = 10
	var names []string
	for _, s := range sessions[:min(len(sessions), most)] {
		names = append(names, s.Name)
	}
	if len(sessions) > most {
		names = append(names, "…")
	}
	return strings.Join(names, ", ")
}

func isDatabase(path string) bool {
	const magic = "SQLite format 3\x00"
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // reading would consume a pipe
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, int64(len(magic))))
	return string(start) == magic
}

func inDatabase(ctx context.Context, path string) (all []Stored, err error) {
	tables, err := store.Tables(ctx, path)
	for _, agent := range agents {
		if agent.InDatabase != nil {
			all = appendStored(all, agent, agent.InDatabase(ctx, path, tables))
		}
	}
	if all == nil {
		return nil, fmt.Errorf("%s: %w", path, cmp.Or(err, errors.New("the database has no session of opencode or OpenClaw")))
	}
	slices.SortStableFunc(all, newestFirst)
	return all, nil
}
