package opencode

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/turnwash/turnwash/codec/session/internal/store"
)

// offline has the environment variables that keep opencode from updating itself, fetching models and packages, and
// running plugins.
var offline = []string{
	"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
	"OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_PURE=1", "npm_config_offline=true",
}

// importCopy runs opencode in folder, which makes that the copy's working directory. The error leaves out what
// opencode printed, because that can quote the session.
func (s schema) importCopy(ctx context.Context, content io.Reader, folder string) error {
	program, err := exec.LookPath("opencode")
	if err != nil { // look where its installer puts it
		if program, _ = exec.LookPath(store.Expand("~/.opencode/bin/opencode")); program == "" {
			return fmt.Errorf("only opencode can store the copy: %w", err)
		}
	}
	temp, err := os.MkdirTemp("", "turnwash-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	file, _ := filepath.Abs(filepath.Join(temp, "copy.json"))
	if err := store.WriteFile(file, content); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, program, append(strings.Fields(s.importer), file)...)
	cmd.Dir = folder
	cmd.Env = append(cmd.Environ(), offline...)
	out, err := cmd.Output()
	switch {
	case err != nil:
		return fmt.Errorf("opencode import: %w", err)
	case !bytes.Contains(out, []byte("Imported session")):
		return errors.New("opencode import did not accept the copy")
	}
	return nil
}
