package apierror

import (
	"slices"
	"strconv"
	"strings"
)

// A Position is a place in the history of the request as it was sent.
type Position struct {
	// Message is an index in the history, Block an index in that message, and Inner an index in that block.
	// Each counts from 0. Block and Inner are -1 if the error does not give them.
	Message, Block, Inner int
	// Path has the names that follow the message's index.
	Path []string
	// InList is set if Path goes through a list, as in messages.3.content.1.id. The last name then belongs
	// to an element of that list, and not to the message.
	InList bool
}

var (
	// historyPath matches paths such as messages.3.content.1, input[7].id, /messages/3/role and ('messages',
	// 3, 'role').
	historyPath = pattern(`\b(?:messages?|input|contents)(?:['"], |\.?\[|[./]| -> )(\d{1,7})\]?` +
		`((?:(?:[./]|\[['"]?|['"]?, ['"]| -> |', )[\w$-]+(?:['"]?\])?)*)`)
	// historyPhrase matches phrases such as "message at index 3".
	historyPhrase = pattern(`\b(?:message|item|input)s? (?:\S+ ){0,2}(?:at )?(?:index|position) (\d{1,7})\b`)
	// unionBranch matches the type that Pydantic puts inside a path, as in
	// content.list[union[Text,Image]].0.
	unionBranch = pattern(`\.list\[[a-z][a-z_\[\],()|-]*\]`)
	pathStep    = pattern(`[\w$-]+`)
)

// positionsIn returns the positions that a text names. It also returns the text without their paths, because
// the names in a path would be mistaken for words about the cause.
func positionsIn(text string) (positions []Position, rest string) {
	const most = 256
	text = unionBranch.Replace(text, "")
	matches := historyPath.Compiled().FindAllStringSubmatch(text, most)
	// When content may be a string or a list, a validator reports a failure for each. Its "should be a
	// string" is the least informative, so it is dropped if there are others.
	wantsString := func(match []string) bool { return strings.HasSuffix(match[2], "str") }
	if others := slices.DeleteFunc(slices.Clone(matches), wantsString); len(others) > 0 {
		matches = others
	}
	for _, match := range matches {
		positions = append(positions, positionOf(atoi(match[1]), match[2]))
	}
	if match := historyPhrase.Compiled().FindStringSubmatch(text); match != nil && positions == nil {
		positions = append(positions, positionOf(atoi(match[1]), ""))
	}
	return positions, historyPath.Replace(text, "@")
}

func positionOf(message int, path string) Position {
	const mostSteps = 16
	// Bedrock writes paths such as messages.2.member.content.1.member, and counts from 1.
	base := 0
	if strings.HasPrefix(path, ".member") {
		base = 1
	}
	p := Position{Message: max(message-base, 0), Block: -1, Inner: -1}
	for _, step := range pathStep.Compiled().FindAllString(path, mostSteps) {
		index, err := strconv.Atoi(step)
		switch {
		case step == "member" && base == 1:
		case err != nil:
			p.Path = append(p.Path, step)
		case len(p.Path) == 0 || !slices.Contains([]string{"content", "parts", "output"}, p.Path[len(p.Path)-1]):
			p.InList = true
		case p.Block < 0:
			p.Block, p.InList = max(index-base, -1), true
		case p.Inner < 0:
			p.Inner = max(index-base, -1)
		}
	}
	return p
}

var (
	// name matches an identifier: a quoted word, a link, a word beside "field" or "parameter", or a word
	// that is not plain English, such as tool_use or callId.
	name = pattern("['\"`]([a-z_$][\\w$./+-]{0,79})['\"`]|(https?://[^\\s'\"`<>]*[\\w=/])|" +
		"\\bthe (\\w+) (?:field|property|parameter|key|block)\\b|" +
		`\b(?:field|property|parameter|key|attribute|type|value|role|argument supplied)s?:? [\[(]?([a-z]\w*)|` +
		`\bparam=(\w+)\n|` +
		`\b([a-z][\w+-]*(?:[_./\d]|(?-i:[A-Z]))[\w./+-]*\w)`)
	// alternatives matches the start of a list of allowed values, whose names are not at fault.
	alternatives = pattern(`\bexpected (one of|tags)|, expected|` +
		`\b(supported|valid|allowed) (values|types|formats|mime)|one of|should be|found using`)
)

// namesIn returns the identifiers that a text complains about.
func namesIn(text string) (names []string) {
	const most = 32
	if at := alternatives.Compiled().FindStringIndex(text); at != nil {
		text = text[:at[0]]
	}
	for _, match := range name.Compiled().FindAllStringSubmatch(text, most) {
		if found := strings.Join(match[1:], ""); !slices.Contains(names, found) {
			names = append(names, found)
		}
	}
	return names
}
