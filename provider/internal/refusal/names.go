package refusal

import (
	"regexp"
	"strings"
)

var (
	quoted = regexp.MustCompile("['\"`]([A-Za-z_$][\\w$./+-]{0,79})['\"`]|(?i:field|property|parameter|key|argument|type|variant|role|id):? ([A-Za-z]+[_A-Z]\\w{1,70})")
	// A bare name stands beside a word such as "field", or is spelled as no word is.
	bare = regexp.MustCompile(`\b([a-z]+[_A-Z]\w{1,70})|(?i:\bthe (\w+) (?:field|property|parameter|key|block|role)\b|\b(?:field|property|parameter|key|attribute|type|value|role)s?:? [\[(]?(\w+))`)
	// What follows these words is what would have been right.
	alternatives = words(`expected|\bsupported (values|types|formats|mime)|one of|should be|must be|found using|\bvalid (values|types)|allowed (values|types|formats)|again with`)
	handle       = regexp.MustCompile(`https?://[^\s'"\x60<>]*[\w=/]|[\w.+-]*[\d/.][\w./+-]*\w`)
)

const mostNames = 8

// namesIn returns the identifiers that a text quotes, and those that it gives bare.
func namesIn(text string) (names, bareNames []string) {
	before := beforeAlternatives(text)
	if quoted.MatchString(before) || bare.MatchString(before) {
		text = before
	}
	for _, match := range quoted.FindAllStringSubmatch(text, mostNames) {
		names = append(names, match[1]+match[2])
	}
	for _, match := range bare.FindAllStringSubmatch(text, 2*mostNames) {
		bareNames = append(bareNames, match[1]+match[2]+match[3])
	}
	return names, bareNames
}

// handlesIn returns what may be the link, id, file name or media type of a medium.
func handlesIn(text string) (handles []string) {
	const shortest = 5
	for _, word := range handle.FindAllString(beforeAlternatives(text), 4*mostNames) {
		if len(word) >= shortest && strings.Trim(word, "0123456789.") != "" {
			handles = append(handles, word)
		}
	}
	return handles
}

func beforeAlternatives(text string) string {
	for _, at := range alternatives.FindAllStringIndex(text, mostNames) {
		if !strings.HasSuffix(strings.ToLower(text[:at[0]]), "un") {
			return text[:at[0]]
		}
	}
	return text
}
