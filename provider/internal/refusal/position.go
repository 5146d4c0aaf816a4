package refusal

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Position is where in a request an error points.
type Position struct {
	// Message is an index in the history, Block one in that message, and Inner one in
	// that block. Each counts from 0, and is -1 if the error names none.
	Message, Block, Inner int
	// Path has the names that follow the message's index.
	Path []string
	// InList is set if an index follows among those names, so that the last is not the message's own.
	InList bool
	// Outside is set if the error points to something that is not in the history.
	Outside bool
}

var (
	// As in messages.3.content.1, input[7].id, /messages/3/role and ('messages', 3, 'role').
	historyPath = words(`\b(?:messages?|input|contents)(?:['"], |\.?\[|[./]| -> )(\d{1,7})\]?((?:(?:[./]|\[['"]?|['"]?, ['"]| -> |', )[\w$-]+(?:['"]?\])?)*)`)
	// As in "message at index 3".
	historyPhrase = words(`\b(?:message|item|input)s? (?:\S+ ){0,2}(?:at )?(?:index|position) (\d{1,7})\b`)
	// As in content.list[union[Text,Image]].0.
	unionBranch = regexp.MustCompile(`\.list\[[A-Za-z][A-Za-z_\[\],()|-]*\]`)
	pathStep    = regexp.MustCompile(`[\w$-]+`)
	outsidePath = words(`\b(?:tools|functions|function_?declarations|system|toolConfig|tool_choice|generation_?config|response_format|text\.format|inferenceConfig)[.\[/][\w\[]|\bfunction\.parameters|param=(?:tools|tool_choice|temperature|top_|model|max_|response_format|reasoning|stream|include|store|service_tier|text[.\n]|stop|metadata)`)
)

// findPosition also returns the text without the path, whose names could be any word.
func findPosition(text string) (Position, string) {
	p := Position{Message: -1, Block: -1, Inner: -1}
	text = unionBranch.ReplaceAllString(text, "")
	matches := historyPath.FindAllStringSubmatch(text, 64)
	if matches == nil {
		if match := historyPhrase.FindStringSubmatch(text); match != nil {
			p.Message, _ = strconv.Atoi(match[1])
		}
		p.Outside = p.Message < 0 && outsidePath.MatchString(text)
		return p, text
	}
	// Of a union's branches, the one that wanted a string says least.
	match := matches[max(slices.IndexFunc(matches, func(m []string) bool { return !strings.HasSuffix(m[2], "str") }), 0)]
	p.Message, _ = strconv.Atoi(match[1])
	// Bedrock's validator says "member" after each index, and counts from 1.
	base := 0
	if strings.HasPrefix(match[2], ".member") {
		base = 1
	}
	p.Message = max(p.Message-base, -1)
	const mostSteps = 16
	for _, step := range pathStep.FindAllString(match[2], mostSteps) {
		index, err := strconv.Atoi(step)
		switch {
		case step == "member" && base == 1:
		case err != nil:
			p.Path = append(p.Path, step)
		case len(p.Path) == 0 || p.Last() != "content" && p.Last() != "parts" && p.Last() != "output":
			p.InList = true
		case p.Block < 0:
			p.Block, p.InList = max(index-base, -1), true
		case p.Inner < 0:
			p.Inner = max(index-base, -1)
		}
	}
	return p, historyPath.ReplaceAllString(text, "@")
}

// Last returns the last name of the path, or "".
func (p *Position) Last() string {
	if len(p.Path) == 0 {
		return ""
	}
	return p.Path[len(p.Path)-1]
}
