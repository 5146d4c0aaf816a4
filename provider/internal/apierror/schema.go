package apierror

import (
	"slices"
	"strings"

	"github.com/turnwash/turnwash/internal/lazyregexp"
)

// A SchemaPart is a keyword of a tool's schema, with the name of the property that has it. That name is "." for
// the schema's top level, and empty if the error does not give it.
type SchemaPart struct{ Keyword, Property string }

const keywords = `items|properties|required|type|format|enum|const|default|pattern|examples?|title|nullable|not|` +
	`(?:any|one|all)_?[oO]f|\$[a-zA-Z]+|(?:additional|unevaluated|pattern)(?:Properties|Items)|(?:prefix|unique)Items|` +
	`(?:min|max)(?:imum|Length|Items|Properties)|exclusiveM(?:in|ax)imum|multipleOf|propertyNames`

const (
	aboutTool lazyregexp.Regexp = `(?i)function_?declarations|input_?schema|schema for (function|tool)|` +
		`(function|tool)s?\b.{0,60}(parameters|schema)`
	// These three find a keyword, the surest first: as an unknown name, at the end of a path, and as a word.
	unknownName lazyregexp.Regexp = `(?i)unknown (?:name|field|key|keyword):? \W([\w$-]{1,40})\W`
	pathEnd     lazyregexp.Regexp = `[\w\]]\.(` + keywords + `)(?:\[\d+\])?['"]?(?::| \()`
	keyword     lazyregexp.Regexp = `(?:^|[^\w.$])(` + keywords + `)\b`
	// property finds properties[name], 'properties', 'name', properties.name and properties/name.
	property  lazyregexp.Regexp = `properties(?:\[|', '|[./])([A-Za-z_][\w-]{0,63})`
	schemaTop lazyregexp.Regexp = `top[ -]level|root`
	// prose matches the context of an error, and the words of plain English that are keywords too.
	prose lazyregexp.Regexp = `context=\(.*?\)|\bnot\b[^'"]|is required`
)

// schemaParts returns the parts of a tool's schema that an error names, each on a line of its own.
func schemaParts(text string) (parts []SchemaPart) {
	if !aboutTool.MatchString(text) {
		return nil
	}
	for line := range strings.Lines(text) {
		var part SchemaPart
		if names := property.Compiled().FindAllStringSubmatch(line, -1); names != nil {
			part.Property = names[len(names)-1][1]
		} else if schemaTop.MatchString(line) {
			part.Property = "."
		}
		line = prose.Replace(line, " ")
		for _, finder := range [...]lazyregexp.Regexp{unknownName, pathEnd, keyword} {
			matches := finder.Compiled().FindAllStringSubmatch(line, 8)
			for _, match := range matches {
				if part.Keyword = strings.Replace(match[1], "_of", "Of", 1); !slices.Contains(parts, part) {
					parts = append(parts, part)
				}
			}
			if matches != nil {
				break
			}
		}
	}
	return parts
}
