package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/charmbracelet/x/ansi"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/turnwash/turnwash/cmd/turnwash/internal/input"
)

// A screen writes for a person. If it is not a terminal, it has no colours, and no width unless COLUMNS gives one.
type screen struct {
	io.Writer
	width                 int
	isTerminal, hasColour bool
}

func newScreen(w io.Writer) screen {
	s := screen{Writer: w}
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		s.isTerminal = true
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

// command writes a command line or a path unbroken, so that it can be pasted.
func (s screen) command(lead, line string) {
	fmt.Fprintln(s, lead+s.paint(ansi.Style{}.Bold(), oneLine(line)))
}

// showProgress shows on a terminal how much of a large file has been read, until erase is called.
func showProgress(stderr io.Writer, path string) (add func(bytes int), erase func()) {
	size := input.LargeSize(path)
	if size == 0 || !newScreen(stderr).isTerminal {
		return func(int) {}, func() {}
	}
	const readings = 2 // every command reads a session about twice
	bar := progressbar.NewOptions64(readings*size, progressbar.OptionSetWriter(stderr),
		progressbar.OptionSetDescription(oneLine(filepath.Base(path))), progressbar.OptionSetWidth(10),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	return func(n int) { _ = bar.Add(n) }, func() { _ = bar.Clear() }
}

// shellLine quotes a command for a shell.
func shellLine(command ...string) string { return shellescape.QuoteCommand(command) }
