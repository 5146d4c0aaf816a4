package gemini

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/turnwash/turnwash/codec/session/internal/store"
)

var agent = store.Agent{
	Name: "gemini", Find: find, CopyPath: copyPath, Belongings: belongings,
	NewID:  uuid.NewString,
	Resume: func(id, _ string) []string { return []string{"gemini", "--resume", id} },
}

// copyPath names a copy as Gemini CLI would, with the first eight characters of the id, by which it finds a chat. The
// copy goes beside its original or, if that is outside Gemini CLI's folders, among the chats of the folder.
func copyPath(original, folder, id string) string {
	extension := ".jsonl"
	if filepath.Ext(original) == ".json" {
		extension = ".json"
	}
	chats := filepath.Dir(original)
	isBelow := func(root string) bool { return store.IsBelow(filepath.Join(root, "tmp"), original) }
	if !slices.ContainsFunc(roots(), isBelow) {
		chats = filepath.Join(projectOf(folder), "chats")
	}
	return filepath.Join(chats, time.Now().UTC().Format("session-2006-01-02T15-04-")+id[:8]+extension)
}

// belongings returns the folders of a chat's plans and tasks, of its long tool output, and of its subagents.
func belongings(path, id string) []string {
	chats := filepath.Dir(path)
	return []string{
		filepath.Join(chats, "..", id), filepath.Join(chats, "..", "tool-outputs", "session-"+id), filepath.Join(chats, id),
	}
}

// projectOf returns Gemini CLI's folder for a working directory. If there is none, it returns the folder named by the
// directory's hash, which old versions use and newer ones migrate.
func projectOf(folder string) string {
	for project, owner := range projectsIn(roots()[0]) {
		if owner == folder {
			return project
		}
	}
	return filepath.Join(roots()[0], "tmp", hashOf(folder))
}

// roots returns Gemini CLI's data folders: the usual one, and the one that it uses in the macOS sandbox.
func roots() []string {
	home := store.Home("GEMINI_CLI_HOME", "~")
	return []string{filepath.Join(home, ".gemini"), filepath.Join(home, ".cache", ".gemini")}
}

func hashOf(folder string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(folder))) }

func find(context.Context, []string) (found []store.Source) {
	for _, root := range roots() {
		for project, owner := range projectsIn(root) {
			for _, s := range store.Files(filepath.Join(project, "chats"), 0) { // subfolders hold subagents' chats
				if s.Folder = owner; s.Err == nil && !strings.HasPrefix(s.ID, "session-") {
					continue
				}
				if s.Peek("sessionId", ""); owner == "" {
					s.RanIn = func(folder string) bool { return filepath.Base(project) == hashOf(folder) }
				}
				found = append(found, s)
			}
		}
	}
	return withoutSuperseded(found)
}

// projectsIn returns the project folders under root, each with its working directory. Newer versions record that in
// .project_root and in projects.json. Older ones do not, and name the folder by the directory's hash.
func projectsIn(root string) map[string]string {
	projects := make(map[string]string)
	var registry struct{ Projects map[string]string }
	data, _ := os.ReadFile(filepath.Join(root, "projects.json"))
	_ = json.Unmarshal(data, &registry) // Gemini CLI too takes a damaged file for an empty one
	for owner, name := range registry.Projects {
		projects[filepath.Join(root, "tmp", name)] = owner
	}
	entries, _ := os.ReadDir(filepath.Join(root, "tmp"))
	for _, entry := range entries {
		project := filepath.Join(root, "tmp", entry.Name())
		marker, _ := os.ReadFile(filepath.Join(project, ".project_root"))
		projects[project] = cmp.Or(strings.TrimSpace(string(marker)), projects[project])
	}
	return projects
}

// withoutSuperseded keeps only the newest file of each chat. Gemini CLI leaves the old file behind when it converts
// .json to .jsonl, and when it migrates a project folder that was named by a hash.
func withoutSuperseded(sources []store.Source) []store.Source {
	slices.SortStableFunc(sources, func(a, b store.Source) int { return b.Modified.Compare(a.Modified) })
	seen := make(map[string]bool)
	return slices.DeleteFunc(sources, func(s store.Source) bool {
		name := strings.TrimSuffix(filepath.Base(s.Path), "l")
		superseded := seen[name]
		seen[name] = true
		return superseded
	})
}
