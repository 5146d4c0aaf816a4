package refusal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
)

// These bound the work on an error of any size.
const maxPiece, maxText, maxWrappings = 2 << 10, 8 << 10, 4

// telling are the members of an error that describe it. Others may echo the request,
// and with it any word that a user wrote.
var telling = words(`^(message|msg|detail|details|error|errors|error_?(message|msg|code)|status_msg|code|_*type|status|reason|description|raw|title|failure|cause|param|field)$`)

// counting are the members in which llama.cpp gives its numbers.
var counting = words(`^n_(ctx|prompt_tokens)$`)

// wordsOf returns what an error says, whatever wraps it.
func wordsOf(body []byte) string {
	var text strings.Builder
	gather(&text, body, 0)
	said := glossary.Replace(text.String())
	// A template's error comes after lines of the template, which are full of other errors.
	if _, after, found := strings.Cut(said, "Jinja Exception:"); found {
		return "template: " + after
	}
	return values.ReplaceAllString(echoes.ReplaceAllString(said, ""), "$1")
}

// echoes and values are what validators quote from the request.
var echoes = regexp.MustCompile(`(?s)(?:'input': |input_value=)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[\[{].*?[\]}](?:, '(?:url|ctx)'|, input_type|\}|$))`)

var values = regexp.MustCompile(`(?m), value: ['"\[{].*?(; [A-Z]|$)`)

// gather takes JSON after any prefix, and JSON in the strings of that, as gateways
// pass on what their upstream said.
func gather(text *strings.Builder, body []byte, wrappings int) {
	start := jsonStart.FindIndex(body[:min(len(body), maxPiece)])
	if start != nil && wrappings < maxWrappings {
		write(text, body[:start[0]])
		before := text.Len()
		gatherJSON(text, body[start[0]:], wrappings)
		if text.Len() > before {
			return
		}
		body = body[start[0]:]
	}
	write(text, body)
}

var jsonStart = regexp.MustCompile(`(\[\s*)?\{\s*"`)

func write(text *strings.Builder, piece []byte) {
	piece = bytes.TrimSpace(piece[:min(len(piece), maxPiece)])
	if len(piece) > 0 && text.Len() < maxText {
		text.Write(piece)
		text.WriteString("\n")
	}
}

// gatherJSON keeps what it has read if the JSON is cut short.
func gatherJSON(text *strings.Builder, body []byte, wrappings int) {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	var value func(name string, depth int) bool
	value = func(name string, depth int) bool {
		const maxDepth = 12
		switch {
		case depth > maxDepth, text.Len() >= maxText:
			return false
		case echoing.MatchString(name):
			return decoder.Decode(new(json.RawMessage)) == nil
		case name == "loc", name == "path":
			var steps any // a list of names and indices
			err := decoder.Decode(&steps)
			write(text, []byte(strings.ReplaceAll(strings.Trim(fmt.Sprint(steps), "[]"), " ", ".")))
			return err == nil
		}
		token, err := decoder.Token()
		if said, isString := token.(string); isString && telling.MatchString(name) {
			gather(text, []byte(labelled(name, said)), wrappings+1)
		}
		if count, isNumber := token.(json.Number); isNumber && counting.MatchString(name) {
			write(text, []byte(count+" tokens"))
		}
		if token != json.Delim('{') && token != json.Delim('[') {
			return err == nil
		}
		for ok := true; decoder.More(); {
			inner := name
			if token == json.Delim('{') {
				key, _ := decoder.Token()
				inner, ok = key.(string)
			}
			if !ok || !value(inner, depth+1) {
				return false
			}
		}
		_, err = decoder.Token()
		return err == nil
	}
	value("", 0)
}

var echoing = words(`^(input|ctx|request|body|instructions|tools|output|failed_generation|flagged_input)$`)

func labelled(name, said string) string {
	if name == "param" && said != "" {
		return "param=" + said
	}
	return said
}
