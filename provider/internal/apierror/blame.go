package apierror

import (
	"slices"
	"strconv"
	"strings"
)

// A Position is a place in the history of the request as it was sent.
type Position struct {
	// Message is an index in the history, Block one in that message, and Inner one in
	// that block. Each counts from 0. The last two are -1 if the error names none.
	Message, Block, Inner int
	// Path has the names that follow the message's index.
	Path []string
	// InList is set if an index follows among those names, so that the last is not the message's own.
	InList bool
}

var (
	// As in messages.3.content.1, input[7].id, /messages/3/role and ('messages', 3, 'role').
	historyPath = pattern(`\b(?:messages?|input|contents)(?:['"], |\.?\[|[./]| -> )(\d{1,7})\]?` +
		`((?:(?:[./]|\[['"]?|['"]?, ['"]| -> |', )[\w$-]+(?:['"]?\])?)*)`)
	// As in "message at index 3".
	historyPhrase = pattern(`\b(?:message|item|input)s? (?:\S+ ){0,2}(?:at )?(?:index|position) (\d{1,7})\b`)
	// As in content.list[union[Text,Image]].0.
	unionBranch = pattern(`\.list\[[a-z][a-z_\[\],()|-]*\]`)
	pathStep    = pattern(`[\w$-]+`)
)

// positionsIn also returns the text without the paths, whose names could be any word.
func positionsIn(text string) (positions []Position, rest string) {
	const most = 256
	text = unionBranch.Compiled().ReplaceAllString(text, "")
	matches := historyPath.Compiled().FindAllStringSubmatch(text, most)
	// Of a union's branches, the one that wanted a string says least.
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
	return positions, historyPath.Compiled().ReplaceAllString(text, "@")
}

func positionOf(message int, path string) Position {
	const mostSteps = 16
	// Bedrock's validator says "member" after each index, and counts from 1.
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
	// A name is quoted, is a link, stands beside a word such as "field", or is spelled as no word is.
	name = pattern("['\"`]([a-z_$][\\w$./+-]{0,79})['\"`]|(https?://[^\\s'\"`<>]*[\\w=/])|\\bthe (\\w+) (?:field|property|parameter|key|block)\\b|" +
		`\b(?:field|property|parameter|key|attribute|type|value|role)s?:? [\[(]?([a-z]\w*)|\b([a-z][\w+-]*(?:[_./\d]|(?-i:[A-Z]))[\w./+-]*\w)`)
	// What follows these words is what would have been right.
	alternatives = pattern(`\bexpected (one of|tags)|, expected|\b(supported|valid|allowed) (values|types|formats|mime)|one of|should be|found using`)
)

// namesIn returns the identifiers that a text blames.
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
