package input

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/turnwash/turnwash/codec"
)

// CheckSyntax validates JSON strictly. For speed, the library does not look for bad escapes or
// control characters inside strings, but a person who checks a file wants to hear of them.
func CheckSyntax(body []byte) error {
	var malformed *json.SyntaxError
	// Only Unmarshal tells where the fault is, but on valid input Valid is quicker.
	if !json.Valid(body) && errors.As(json.Unmarshal(body, new(struct{})), &malformed) {
		return &codec.SyntaxError{Offset: malformed.Offset - 1, Cause: "malformed JSON: " + malformed.Error()}
	}
	return nil
}

// WithLineAndColumn adds the position to a syntax error. Both count from 1, and the column counts characters.
func WithLineAndColumn(body []byte, err error) error {
	var syntax *codec.SyntaxError
	if !errors.As(err, &syntax) || syntax.Line > 0 {
		return err
	}
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		const formats = "requests, and sessions of pi, OpenClaw, Claude Code, Codex, Gemini CLI and opencode"
		err = fmt.Errorf("%w; the formats read are %s", err, formats)
	}
	before := body[:min(max(syntax.Offset, 0), int64(len(body)))]
	column := utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:]) + 1
	return fmt.Errorf("%w (line %d, column %d)", err, bytes.Count(before, []byte("\n"))+1, column)
}
