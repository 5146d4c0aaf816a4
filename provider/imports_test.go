package provider_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Every program that uses the transport compiles all that this package imports. So a further library
// must be added to this list on purpose, and one that only the command needs never is.
func TestWhatAProgramCompiles(t *testing.T) {
	const libraries = `^$|/(turnwash|sonic|sonic/loader|base64x|cpuid/v2|xxhash/v2|bytebufferpool|imaging|brotli|compress|flock|atomic|uuid)$|` +
		`^golang.org/x/(arch|image|sync|sys)$`
	const heavy = `^(text/template|html/template|database/sql|testing|net/http/httptest)$|/sonic(/encoder|/decoder|/ast)?$`
	list := exec.Command("go", "list", "-deps", "-f", "{{.ImportPath}} {{with .Module}}{{.Path}}{{end}}", ".")
	list.Env = append(os.Environ(), "GOOS=linux", "GOARCH=amd64") // where sonic has its just-in-time compiler
	out, err := list.Output()
	require.NoError(t, err)
	require.Contains(t, string(out), "net/http ")
	for line := range strings.Lines(string(out)) {
		path, module, _ := strings.Cut(strings.TrimSpace(line), " ")
		assert.Regexp(t, libraries, module)
		assert.NotRegexp(t, heavy, path)
	}
}
