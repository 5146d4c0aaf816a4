package wiring

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

// readText returns a file's text without a byte order mark, or "" if there is no such file.
func readText(path string) (string, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || path == os.DevNull {
		return "", nil
	}
	if err == nil && !info.Mode().IsRegular() { // reading a pipe would leave nothing for the agent to read
		return "", fmt.Errorf("%s is not a regular file", path)
	}
	data, err := os.ReadFile(path)
	if strings.ContainsRune(string(data), 0) {
		return "", fmt.Errorf("%s is not UTF-8 text", path)
	}
	return strings.TrimPrefix(string(data), "\uFEFF"), err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// realPath resolves the links in a path, if it exists.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Clean(path)
}

// ancestors returns a folder and those above it, the nearest first.
func ancestors(dir string) []string {
	dirs := []string{dir}
	for parent := filepath.Dir(dir); parent != dir; dir, parent = parent, filepath.Dir(parent) {
		dirs = append(dirs, parent)
	}
	return dirs
}

// checkoutOf returns the top of the git checkout that holds a folder, or "".
func checkoutOf(dir string) string {
	for _, dir := range ancestors(dir) {
		if exists(filepath.Join(dir, ".git")) {
			return dir
		}
	}
	return ""
}

// mainCheckoutOf is like checkoutOf, but inside a linked git worktree it returns the main checkout.
func mainCheckoutOf(dir string) string {
	top := checkoutOf(dir)
	link, _ := readText(filepath.Join(top, ".git")) // fails in a main checkout, where .git is a folder
	gitDir := resolve(top, strings.TrimSpace(strings.TrimPrefix(link, "gitdir:")))
	if worktrees := filepath.Dir(gitDir); top != "" && link != "" && filepath.Base(worktrees) == "worktrees" {
		return filepath.Dir(filepath.Dir(worktrees))
	}
	return top
}

// resolve joins name to dir, unless name is absolute.
func resolve(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

// A systemFolder is where an administrator keeps an agent's settings.
type systemFolder struct{ unix, darwin, windows string }

func (w *wirer) systemPath(f systemFolder, name string) string {
	dir := f.unix
	switch runtime.GOOS {
	case "darwin":
		dir = f.darwin
	case "windows":
		dir = f.windows
	}
	return filepath.Join(w.root, dir, name)
}
