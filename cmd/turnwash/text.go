package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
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

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// inertJSON escapes the controls that JSON allows raw in a string. It takes whole lines.
type inertJSON struct{ io.Writer }

func (w inertJSON) Write(lines []byte) (int, error) {
	var out []byte
	for _, r := range string(lines) {
		if r >= 0x7f && isControl(r) {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	_, err := w.Writer.Write(out)
	return len(lines), err
}

// oneLine is printable for a name, which must not be able to start a line of its own.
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
