package session_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/session"
)

func TestAFileThatShrinksIsNeverTakenForEmpty(t *testing.T) {
	for name, use := range map[string]func(*session.Session) error{
		"summary": func(s *session.Session) error { _, err := s.Summary(); return err },
		"model":   func(s *session.Session) error { _, err := s.LastModel(); return err },
		"rewrite": func(s *session.Session) error { return s.Rewrite(t.Context(), io.Discard, codec.Run{}, session.View{}) },
		"copy": func(s *session.Session) error {
			_, err := s.Copy(t.Context(), codec.Run{}, session.CopyOptions{Original: session.Stored{Path: filepath.Join(scratchHome(t), "s.jsonl")}})
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			// The padding puts the message beyond the parts of the file that stay in memory.
			padding := strings.Repeat(strings.Repeat(" ", 1023)+"\n", 5<<10)
			path := filepath.Join(t.TempDir(), "s.jsonl")
			require.NoError(t, os.WriteFile(path, []byte(file(header, padding, said("a", ""), padding)), 0o600))
			f, err := os.Open(path)
			require.NoError(t, err)
			defer f.Close()
			s, err := session.Open(t.Context(), f, 0)
			require.NoError(t, err)
			defer s.Close()
			require.NoError(t, os.Truncate(path, 0))
			require.ErrorIs(t, use(s), session.ErrChanged)
		})
	}
}
