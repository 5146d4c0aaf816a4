package apierror

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// These limit the work on a huge error: the bytes kept of one string and of all strings, the levels of JSON
// inside strings, and the nesting of JSON.
const maxPiece, maxText, maxWrappings, maxDepth = 2 << 10, 8 << 10, 4, 12

// An errorText is the messages and codes of an error, without the JSON around them. It leaves out the parts
// of the request that the error echoes, because a user may have written any word there.
type errorText struct {
	text string
	// codes has a line such as "type=rate_limit_error" for each code.
	codes string
	wraps bool // a message is itself an error in JSON
}

var (
	// These match the names of JSON members that hold a message, a code, or an echo of the request.
	messageMember = pattern(`^(message|msg|details?|errors?|error_?(message|msg|description)|status_msg|` +
		`description|raw|title|failure|cause|field|paths)$`)
	codeMember = pattern(`^(\w*code|\w*type|status|\w*reasons?|categor(y|ies)|error|metadata)$`)
	// verdictMember matches the members that are true if a filter has stopped the request.
	verdictMember = pattern(`^(is_?)?(filtered|flagged|blocked|moderated)$`)
	echoMember    = pattern(`^(input|ctx|request|body|instructions|tools|output|failed_generation|flagged_input|` +
		`previous_errors)$`)
	// numberMembers maps the members that hold a bare number to the words that explain that number.
	numberMembers = map[string]string{
		"n_ctx": "tokens", "n_prompt_tokens": "tokens", "max_side_length_pixels": "pixels is the maximum dimension",
	}
	// echoes and values match the input that validators quote inside their messages.
	echoes = pattern(`(?:'input': |input_value=)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|` +
		`[\[{].*?[\]}](?:, '(?:url|ctx)'|, input_type|\}|$))`)
	values = pattern(`(?m-si), value: ['"\[{].*?(; [A-Z]|$)`)
	// looseCode finds a code in what is not JSON, such as an error that Python printed.
	looseCode = pattern(`['"](\w*code|\w*type|status|reason)['"]: ?['"]([\w.]+)['"]`)
	jsonStart = pattern(`(\[\s*)?\{\s*"`)
)

func textOf(body []byte) errorText {
	var s errorText
	s.gather(bytes.TrimPrefix(body, []byte("null")), 0)
	// The error of a chat template follows an excerpt of the template's source, which holds the text of
	// other errors.
	if _, after, found := strings.Cut(s.text, "Jinja Exception:"); found {
		s.text = "template: " + after
	}
	s.text = values.Replace(echoes.Replace(s.text, ""), "$1")
	for _, match := range looseCode.Compiled().FindAllStringSubmatch(s.text, -1) {
		s.codes += match[1] + "=" + match[2] + "\n"
	}
	// A gateway may put its upstream's error in any member, so these safety codes count anywhere in the
	// body.
	for _, code := range []string{"cyber_policy", "bio_policy", "policy_violation", "PolicyViolation", `content_filter"`} {
		if bytes.Contains(body, []byte(code)) {
			s.codes += "code=policy\n"
		}
	}
	return s
}

// gather adds the messages and codes in body. The JSON may follow a prefix such as "Error: 400", and its
// strings may hold more JSON, because gateways pass on their upstream's error as a string.
func (s *errorText) gather(body []byte, wrappings int) {
	start := jsonStart.Compiled().FindIndex(body[:min(len(body), maxPiece)])
	if start != nil && wrappings < maxWrappings {
		s.addText(body[:start[0]])
		body = body[start[0]:]
		before := *s
		decoder := json.NewDecoder(bytes.NewReader(body))
		decoder.UseNumber()
		if s.gatherValue(decoder, "", 0, wrappings); *s != before {
			s.wraps = s.wraps || wrappings > 0
			return
		}
	}
	s.addText(body)
}

func (s *errorText) addText(piece []byte) {
	// Only the start and the end of a long piece are kept.
	if piece = bytes.TrimSpace(piece); len(piece) > 0 && len(s.text) < maxText {
		head := min(len(piece), maxPiece)
		s.text += string(piece[:head]) + string(piece[max(head, len(piece)-maxPiece/2):]) + "\n"
	}
}

// gatherValue reads the value of the member with this name. It keeps what it has read
// if the JSON is cut short, and then reports false.
func (s *errorText) gatherValue(decoder *json.Decoder, name string, depth, wrappings int) bool {
	switch {
	case depth > maxDepth, echoMember.MatchString(name):
		return decoder.Decode(new(json.RawMessage)) == nil
	case name == "loc", name == "path":
		var steps any // a list of names and indices
		err := decoder.Decode(&steps)
		s.addText([]byte(strings.ReplaceAll(strings.Trim(fmt.Sprint(steps), "[]"), " ", ".")))
		return err == nil
	}
	token, err := decoder.Token()
	if token != json.Delim('{') && token != json.Delim('[') {
		if token != nil {
			s.gatherScalar(name, fmt.Sprint(token), wrappings)
		}
		return err == nil
	}
	if name == "availability" { // OpenRouter sends this when no provider may serve the request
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

func (s *errorText) gatherScalar(name, value string, wrappings int) {
	const longestCode = 80
	isCode := codeMember.MatchString(name) && len(value) <= longestCode && !strings.ContainsAny(value, " \n")
	if isCode {
		s.codes += name + "=" + value + "\n"
	}
	switch {
	case value == "true" && verdictMember.MatchString(name):
		s.codes += "code=flagged\n"
	case name == "param" && value != "":
		s.addText([]byte("param=" + value))
	case numberMembers[name] != "":
		s.addText([]byte(value + " " + numberMembers[name]))
	case isCode && (atoi(value) != 0 || value == "error" || value == "failed"):
	case messageMember.MatchString(name), codeMember.MatchString(name):
		s.gather([]byte(value), wrappings+1)
	}
}
