package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/turnwash/turnwash/cmd/turnwash/internal/config"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/provider"
)

// named adds the input's name to an error, and a hint if a flag would avoid the error. Nil stays nil.
func named(name string, err error) error {
	var target *provider.TargetError
	var limit *codec.LimitError
	switch {
	case err == nil:
		return nil
	case errors.As(err, &target):
		return fmt.Errorf("%s: %w: give --url, or --api with one of %s", name, err, config.APINames)
	case errors.As(err, &limit) && limit.Of == "":
		return fmt.Errorf("%s: %w (see --max-bytes)", name, err)
	}
	return fmt.Errorf("%s: %w", name, err)
}

// checkSyntax validates JSON strictly. For speed, the library does not look for bad escapes or
// control characters inside strings, but a person who checks a file wants to hear of them.
func checkSyntax(body []byte) error {
	var malformed *json.SyntaxError
	// Only Unmarshal tells where the fault is, but on valid input it takes twice as long as Valid.
	if !json.Valid(body) && errors.As(json.Unmarshal(body, new(struct{})), &malformed) {
		return &codec.SyntaxError{Offset: malformed.Offset - 1, Cause: "malformed JSON: " + malformed.Error()}
	}
	return nil
}

// withLineAndColumn adds the position to a syntax error. Both count from 1, and the column counts characters.
func withLineAndColumn(body []byte, err error) error {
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
