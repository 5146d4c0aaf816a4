package catalog

import (
	"bytes"
	"encoding/json"
	"iter"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/lazyregexp"
)

// WantsEveryPixel reports whether a request's images should keep their size: it asks for high resolution, or
// has a mask or a tool that could take a position. Shrinking a screenshot would make the model click in
// the wrong place. Tools may be declared in the history too, so the whole body is searched.
func WantsEveryPixel(tr *chain.Transcript) bool {
	return tr.Member("vl_high_resolution_images").Is("true") ||
		hasScreenTool(tr.Input()) || declaresCoordinates(tr.Input()) || takesNumbers(tr.Input())
}

// takesNumbers reports whether some schema in body has two numbers, or a list of numbers, that are not
// plainly counts. Those could be a position, whatever they are called.
func takesNumbers(body []byte) bool {
	for name := []byte(`"properties"`); ; {
		_, rest, found := bytes.Cut(body, name)
		if !found {
			return false
		}
		if body = bytes.TrimLeft(rest, spacing+":"); !chain.Value(body).IsObject() {
			continue
		}
		var properties map[string]any
		decoder := json.NewDecoder(bytes.NewReader(body))
		if decoder.Decode(&properties) != nil || numbersAmong(properties) >= 2 {
			return true // what cannot be read may hold a position too
		}
		body = body[decoder.InputOffset():]
	}
}

func numbersAmong(properties map[string]any) (numbers int) {
	for name, schema := range properties {
		if n := numbersIn(schema); n > 0 && !counting.MatchString(name) {
			numbers += n
		}
	}
	return numbers
}

// numbersIn returns how many numbers a value of the schema has. A list counts as two.
func numbersIn(schema any) (numbers int) {
	switch schema := schema.(type) {
	case string:
		if strings.EqualFold(schema, "integer") || strings.EqualFold(schema, "number") {
			return 1
		}
	case []any:
		for _, choice := range schema {
			numbers = max(numbers, numbersIn(choice))
		}
	case map[string]any:
		properties, _ := schema["properties"].(map[string]any)
		numbers = max(numbersAmong(properties), min(2*numbersIn(schema["items"]), 2), 2*numbersIn(schema["prefixItems"]))
		for _, keyword := range [...]string{"type", "anyOf", "oneOf", "allOf"} {
			numbers = max(numbers, numbersIn(schema[keyword]))
		}
	}
	return numbers
}

// hasScreenTool reports whether body has a member "type" whose value starts with "computer" or "browser".
func hasScreenTool(body []byte) bool {
	for _, start := range [...]string{`"computer`, `"browser`} {
		sep := []byte(start)
		for before, rest, found := bytes.Cut(body, sep); found; before, rest, found = bytes.Cut(rest, sep) {
			if bytes.HasSuffix(bytes.TrimRight(before, spacing+":"), []byte(`"type"`)) {
				return true
			}
		}
	}
	return false
}

const spacing = " \t\r\n"

// declaresCoordinates reports whether a setting, or a property in a tool's schema, has a name that suggests
// coordinates: one such as "bbox", or a pair such as "x" and "y".
func declaresCoordinates(body []byte) bool {
	var x, y bool
	for name := range objectNames(body) {
		if position.Match(name) {
			return true
		}
		x, y = x || horizontal.Match(name), y || vertical.Match(name)
	}
	return x && y
}

const (
	position lazyregexp.Regexp = `(?i)coord(s|inates?)?$|coordinates?[_A-Z]|^(b?box(_2d)?|bounding_?box|(start|end)_box|` +
		`point(_2d)?|xy|pixels?|computer_?use|input_image_mask|image_?metadata)$`
	// counting matches the names of numbers that count, index or time something.
	counting lazyregexp.Regexp = `(?i)^-|^(n|k|offset|ms)$|(^|_)ids?$|limit|count|^num|number$|(^|_)(max|min)(_|$)|` +
		`^max|timeout|duration|delay|seconds|_ms$|retries|tokens|lines?(_|$)|view_range|pages?(_|$)|depth|index|context`
	horizontal lazyregexp.Regexp = `(^|_)[xX](\d|_|$)|^x[A-Z]|[a-z]X$`
	vertical   lazyregexp.Regexp = `(^|_)[yY](\d|_|$)|^y[A-Z]|[a-z]Y$`
)

// objectNames iterates over the distinct names of the members that hold an object.
func objectNames(body []byte) iter.Seq[[]byte] {
	const longestName = 40
	return func(yield func([]byte) bool) {
		seen := make(map[string]bool)
		for before := range bytes.SplitSeq(body, []byte("{")) {
			before, isMember := bytes.CutSuffix(bytes.TrimRight(before, spacing), []byte(":"))
			before, isName := bytes.CutSuffix(bytes.TrimRight(before, spacing), []byte(`"`))
			name := before[bytes.LastIndexByte(before, '"')+1:]
			if !isMember || !isName || len(name) > longestName || bytes.HasSuffix(name, []byte(`\`)) || seen[string(name)] {
				continue
			}
			seen[string(name)] = true
			if !yield(name) {
				return
			}
		}
	}
}
