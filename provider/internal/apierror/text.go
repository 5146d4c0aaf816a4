package apierror

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// These bound the work on an error of any size.
const maxPiece, maxText, maxWrappings, maxDepth = 2 << 10, 8 << 10, 4, 12

// A statement is what an error says, whatever wraps it. It leaves out what the error
// echoes of the request, which may be any word that a user wrote.
type statement struct {
	text string
	// codes has a line member=value for each code.
	codes string
}

var (
	telling = pattern(`^(message|msg|details?|errors?|error_?(message|msg)|status_msg|description|raw|title|failure|cause|field|paths)$`)
	coding  = pattern(`^(\w*code|\w*type|status|reason|error|metadata)$`)
	echoing = pattern(`^(input|ctx|request|body|instructions|tools|output|failed_generation|flagged_input|previous_errors)$`)
	// counting are the members that give a number, each with its unit.
	counting = map[string]string{"n_ctx": "tokens", "n_prompt_tokens": "tokens", "max_side_length_pixels": "pixels is the maximum dimension"}
	// echoes and values are what validators quote from the request.
	echoes = pattern(`(?:'input': |input_value=)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[\[{].*?[\]}](?:, '(?:url|ctx)'|, input_type|\}|$))`)
	values = pattern(`(?m-si), value: ['"\[{].*?(; [A-Z]|$)`)
	// looseCode finds a code in what is not JSON, such as an error that Python printed.
	looseCode = pattern(`['"](\w*code|\w*type|status|reason)['"]: ?['"]([\w.]+)['"]`)
	jsonStart = pattern(`(\[\s*)?\{\s*"`)
)

func statementOf(body []byte) statement {
	var s statement
	s.gather(bytes.TrimPrefix(body, []byte("null")), 0)
	// A template's error comes after lines of the template, which are full of other errors.
	if _, after, found := strings.Cut(s.text, "Jinja Exception:"); found {
		s.text = "template: " + after
	}
	s.text = values.Compiled().ReplaceAllString(echoes.Compiled().ReplaceAllString(s.text, ""), "$1")
	for _, match := range looseCode.Compiled().FindAllStringSubmatch(s.text, -1) {
		s.codes += match[1] + "=" + match[2] + "\n"
	}
	// A gateway may put its upstream's error anywhere, so these count wherever they stand.
	for _, code := range []string{"cyber_policy", "bio_policy", "policy_violation", "PolicyViolation", `content_filter"`} {
		if bytes.Contains(body, []byte(code)) {
			s.codes += "code=policy\n"
		}
	}
	return s
}

// gather takes JSON after any prefix, and JSON in the strings of that, since gateways
// pass on what their upstream said.
func (s *statement) gather(body []byte, wrappings int) {
	start := jsonStart.Compiled().FindIndex(body[:min(len(body), maxPiece)])
	if start != nil && wrappings < maxWrappings {
		s.say(body[:start[0]])
		body = body[start[0]:]
		before := *s
		decoder := json.NewDecoder(bytes.NewReader(body))
		decoder.UseNumber()
		if s.gatherValue(decoder, "", 0, wrappings); *s != before {
			return
		}
	}
	s.say(body)
}

func (s *statement) say(piece []byte) {
	if piece = bytes.TrimSpace(piece); len(piece) > 0 && len(s.text) < maxText { // of a long piece, its start and its end
		s.text += string(piece[:min(len(piece), maxPiece)]) + string(piece[max(min(len(piece), maxPiece), len(piece)-maxPiece/2):]) + "\n"
	}
}

// gatherValue reads the value of the member with this name. It keeps what it has read
// if the JSON is cut short, and then reports false.
func (s *statement) gatherValue(decoder *json.Decoder, name string, depth, wrappings int) bool {
	switch {
	case depth > maxDepth, echoing.MatchString(name):
		return decoder.Decode(new(json.RawMessage)) == nil
	case name == "loc", name == "path":
		var steps any // a list of names and indices
		err := decoder.Decode(&steps)
		s.say([]byte(strings.ReplaceAll(strings.Trim(fmt.Sprint(steps), "[]"), " ", ".")))
		return err == nil
	}
	token, err := decoder.Token()
	if token != json.Delim('{') && token != json.Delim('[') {
		if token != nil {
			s.gatherScalar(name, fmt.Sprint(token), wrappings)
		}
		return err == nil
	}
	if name == "availability" { // OpenRouter's word that no provider may serve the request
		s.codes += "availability=\n"
	}
	for ok := true; decoder.More(); {
		inner := name
		if token == json.Delim('{') {
			key, _ := decoder.Token()
			inner, ok = key.(string)
		}
		if !ok || len(s.codes) > maxText || !s.gatherValue(decoder, inner, depth+1, wrappings) {
			return false
		}
	}
	_, err = decoder.Token()
	return err == nil
}

func (s *statement) gatherScalar(name, value string, wrappings int) {
	const longestCode = 80
	isCode := coding.MatchString(name) && len(value) <= longestCode && !strings.ContainsAny(value, " \n")
	if isCode {
		s.codes += name + "=" + value + "\n"
	}
	switch {
	case name == "param" && value != "":
		s.say([]byte("param=" + value))
	case counting[name] != "":
		s.say([]byte(value + " " + counting[name]))
	case isCode && (atoi(value) != 0 || value == "error" || value == "failed"):
	case telling.MatchString(name), coding.MatchString(name):
		s.gather([]byte(value), wrappings+1)
	}
}
