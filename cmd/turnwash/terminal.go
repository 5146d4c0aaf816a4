package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

// A screen writes for a person. If it is not a terminal, it has no colours, and no width unless COLUMNS gives one.
type screen struct {
	io.Writer
	width     int
	hasColour bool
}

func newScreen(w io.Writer) screen {
	s := screen{Writer: w}
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		s.width, _, _ = term.GetSize(int(file.Fd()))
		kind := cmp.Or(os.Getenv("TERM"), os.Getenv("WT_SESSION"), "dumb")
		s.hasColour = kind != "dumb" && os.Getenv("NO_COLOR") == ""
	}
	if columns, _ := strconv.Atoi(os.Getenv("COLUMNS")); columns > 0 {
		s.width = columns
	}
	return s
}

func (s screen) paint(style ansi.Style, text string) string {
	if !s.hasColour {
		return text
	}
	return style.Styled(text)
}

// say writes text from any source as one paragraph.
func (s screen) say(indent, text string) {
	if text = oneLine(text); s.width > 0 {
		text = ansi.Wrap(text, max(s.width-len(indent), 1), "")
	}
	for line := range strings.Lines(text) {
		fmt.Fprintln(s, indent+strings.TrimRight(line, " \n"))
	}
}

// command writes a command line unbroken, so that it can be pasted.
func (s screen) command(lead, line string) {
	fmt.Fprintln(s, lead+s.paint(ansi.Style{}.Bold(), oneLine(line)))
}

// shellLine quotes a command for a shell.
func shellLine(command ...string) string {
	plainWord := regexp.MustCompile(`^[\w@%+=:,./-]+$`)
	words := slices.Clone(command)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
