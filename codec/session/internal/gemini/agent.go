package gemini

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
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
	Name: "gemini", Find: find, CopyPath: copyPath,
	NewID:  uuid.NewString,
	Resume: func(id, _ string) []string { return []string{"gemini", "--resume", id} },
}

// copyPath names a copy as Gemini CLI would, with the first eight characters of the id, by which it finds a chat. The
// copy goes beside its original or, if that is outside Gemini CLI's folders, among the chats of the current directory.
func copyPath(original, id string, now time.Time) string {
	extension := ".jsonl"
	if filepath.Ext(original) == ".json" {
		extension = ".json"
	}
	chats := filepath.Dir(original)
	isBelow := func(root string) bool { return store.IsBelow(filepath.Join(root, "tmp"), original) }
	if !slices.ContainsFunc(roots(), isBelow) {
		chats = filepath.Join(currentProject(), "chats")
	}
	return filepath.Join(chats, fmt.Sprintf("session-%s-%.8s%s", now.UTC().Format("2006-01-02T15-04"), id, extension))
}

// currentProject returns Gemini CLI's folder for the current directory. If there is none, it returns the folder named
// by the directory's hash, which old versions use and newer ones migrate.
func currentProject() string {
	folder, _ := os.Getwd()
	variants := store.PathVariants(folder)
	hashed := filepath.Join(roots()[0], "tmp", hashOf(variants[len(variants)-1]))
	projects, _ := projectsIn(roots()[0], folder)
	for _, project := range projects {
		if project != hashed {
			return project
		}
	}
	return hashed
}

// roots returns Gemini CLI's data folders: the usual one, and the one that it uses in the macOS sandbox.
func roots() []string {
	home := store.Home("GEMINI_CLI_HOME")
	return []string{filepath.Join(home, ".gemini"), filepath.Join(home, ".cache", ".gemini")}
}

func hashOf(folder string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(folder))) }

func find(ctx context.Context, folder string) ([]store.Source, error) {
	var sources []store.Source
	var failures error
	for _, root := range roots() {
		projects, err := projectsIn(root, folder)
		failures = errors.Join(failures, err)
		for _, project := range projects {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			chats, err := chatsIn(filepath.Join(project, "chats"))
			sources, failures = append(sources, chats...), errors.Join(failures, err)
		}
	}
	return withoutSuperseded(sources), failures
}

// projectsIn returns the project folders under root that belong to a working directory, or all if folder is "". Older
// versions name a project folder by the directory's hash. Newer ones record the directory in .project_root and in
// projects.json.
func projectsIn(root, folder string) ([]string, error) {
	entries, err := store.ReadDir(filepath.Join(root, "tmp"))
	variants := store.PathVariants(folder)
	registered := registry(root)
	var projects []string
	for _, entry := range entries {
		project := filepath.Join(root, "tmp", entry.Name())
		owner := registered[entry.Name()]
		if marker, err := os.ReadFile(filepath.Join(project, ".project_root")); err == nil {
			owner = strings.TrimSpace(string(marker))
		}
		owns := func(path string) bool { return store.SamePath(owner, path) || entry.Name() == hashOf(path) }
		if !entry.Type().IsRegular() && (folder == "" || slices.ContainsFunc(variants, owns)) {
			projects = append(projects, project)
		}
	}
	return projects, err
}

// registry reads projects.json, and returns the working directory for each project's name. Like Gemini CLI, it treats a
// damaged file as empty.
func registry(root string) map[string]string {
	var stored struct{ Projects map[string]string }
	data, err := os.ReadFile(filepath.Join(root, "projects.json"))
	if err != nil || json.Unmarshal(data, &stored) != nil {
		return nil
	}
	folders := make(map[string]string)
	for folder, project := range stored.Projects {
		folders[project] = folder
	}
	return folders
}

// chatsIn lists the chat files in a folder. It skips subfolders, which hold the chats of subagents.
func chatsIn(dir string) ([]store.Source, error) {
	entries, err := store.ReadDir(dir)
	var sources []store.Source
	for _, entry := range entries {
		extension := filepath.Ext(entry.Name())
		if !strings.HasPrefix(entry.Name(), "session-") || extension != ".json" && extension != ".jsonl" {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			sources = append(sources, store.Source{Path: path, Modified: info.ModTime()})
		}
	}
	return sources, err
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
