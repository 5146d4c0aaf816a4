package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/turnwash/turnwash/provider"
)

// printable spells out the characters that could drive a terminal or reorder
// what it shows. Line feeds and tabs stay.
func printable(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if r != '\n' && r != '\t' && isControl(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func isControl(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r)
}

// count returns a phrase such as "1 change" or "3 changes".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// escapeControls escapes the control characters that JSON allows unescaped in a string, such as
// U+009B and U+202E, so that they cannot affect a terminal.
func escapeControls(json []byte) (out []byte) {
	for _, r := range string(json) {
		if r >= 0x7f && isControl(r) {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return out
}

// An escapingWriter applies escapeControls to JSON. No write may end in the middle of a character.
type escapingWriter struct{ io.Writer }

func (w escapingWriter) Write(json []byte) (int, error) {
	_, err := w.Writer.Write(escapeControls(json))
	return len(json), err
}

// oneLine is like printable, but also escapes line breaks, so that the text cannot forge a line of output.
func oneLine(text string) string { return lineBreaks.Replace(printable(text)) }

var lineBreaks = strings.NewReplacer("\n", `\n`, "\u2028", `\u2028`, "\u2029", `\u2029`)

// listCounts gives counts by name, as in "blank-text 2, images 1".
func listCounts(counts map[string]int) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%s %d", name, counts[name]))
	}
	return strings.Join(parts, ", ")
}

func describeTarget(t provider.Target) string {
	parts := slices.DeleteFunc([]string{t.Provider, string(t.API), t.Model}, func(s string) bool { return s == "" })
	return oneLine(cmp.Or(strings.Join(parts, " "), "an unknown target"))
}
