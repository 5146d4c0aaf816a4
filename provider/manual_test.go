package provider

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// manual returns the text of each page of the manual, by its path.
func manual(t *testing.T) map[string]string {
	t.Helper()
	paths, err := filepath.Glob("../docs/*.md")
	require.NoError(t, err)
	pages := make(map[string]string)
	for _, path := range append(paths, "../README.md") {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		pages[path] = string(text)
	}
	return pages
}

// sources returns the text of each Go file of the repository, by its path.
func sources(t *testing.T) map[string]string {
	t.Helper()
	files, root := make(map[string]string), os.DirFS("..")
	require.NoError(t, fs.WalkDir(root, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" {
			return err
		}
		text, err := fs.ReadFile(root, path)
		files[path] = string(text)
		return err
	}))
	return files
}

// An example compiles if it is part of a Go file, since the checks compile the files of every module.
func TestTheManualsExamplesCompile(t *testing.T) {
	squeeze := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	code := squeeze(strings.Join(slices.Collect(maps.Values(sources(t))), "\n"))
	examples := 0
	for path, page := range manual(t) {
		for _, example := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(page, -1) {
			if examples++; !strings.Contains(code, squeeze(example[1])) {
				t.Errorf("%s has an example that no Go file has:\n%s", path, example[1])
			}
		}
	}
	assert.Greater(t, examples, 10)
}

// exportedNames returns the names that the public packages export, both with and without the package's name. It
// has a field or method under its type.
func exportedNames(t *testing.T) map[string]bool {
	t.Helper()
	names := make(map[string]bool)
	for path, text := range sources(t) {
		if strings.HasSuffix(path, "_test.go") || strings.Contains(path, "internal/") || strings.HasPrefix(path, "cmd/") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, text, parser.SkipObjectResolution)
		require.NoError(t, err)
		add := func(name string) { names[name], names[file.Name.Name+"."+name] = true, true }
		names[file.Name.Name] = true
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.FuncDecl:
				if node.Recv == nil {
					add(node.Name.Name)
				} else {
					add(strings.TrimPrefix(types.ExprString(node.Recv.List[0].Type), "*") + "." + node.Name.Name)
				}
				return false
			case *ast.ValueSpec:
				for _, name := range node.Names {
					add(name.Name)
				}
			case *ast.TypeSpec:
				add(node.Name.Name)
				if fields, ok := node.Type.(*ast.StructType); ok {
					for _, field := range fields.Fields.List {
						for _, name := range field.Names {
							add(node.Name.Name + "." + name.Name)
						}
					}
				}
			}
			return true
		})
	}
	return names
}

func TestTheManualsNamesExist(t *testing.T) {
	names := exportedNames(t)
	for name := range names {
		if method, ok := strings.CutPrefix(name, "element."); ok { // turns, blocks and transcripts embed it
			names["Turn."+method], names["Block."+method], names["Transcript."+method] = true, true, true
		}
	}
	// SDKs have packages of these names too.
	names["anthropic"], names["responses"] = false, false
	quoted := regexp.MustCompile("`\\*?(?:(\\w+)((?:\\.[A-Z]\\w*)+)|((?:With|On|Err)[A-Z]\\w*))[`(]")
	for path, page := range manual(t) {
		for _, match := range quoted.FindAllStringSubmatch(page, -1) {
			if names[match[1]] || match[3] != "" {
				name := match[1] + match[2] + match[3]
				assert.True(t, names[name], "%s names %s", path, name)
			}
		}
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages := manual(t)
	anchors := make(map[string]bool)
	for path, page := range pages {
		for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
			words := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
			anchors[path+"#"+strings.ReplaceAll(words, " ", "-")] = true
		}
	}
	for path, page := range pages {
		for _, link := range regexp.MustCompile(`\]\(([^)#:]*)(#[^)]*)?\)`).FindAllStringSubmatch(page, -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			assert.FileExists(t, target, path)
			assert.True(t, link[2] == "" || anchors[target+link[2]], "%s links to %s%s", path, target, link[2])
		}
	}
}
