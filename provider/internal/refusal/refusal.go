// Package refusal finds out what a provider's error is about. Every gateway rewords,
// so it goes by codes, positions, numbers and subject words, and not by sentences.
package refusal

import (
	"regexp"
	"strings"
)

// A Refusal is what an error says.
type Refusal struct {
	Status int
	Kind   Kind
	Position
	// Names are the identifiers that it quotes, such as a member, a type or an id.
	// Bare are the words that may be such names too, and Handles those that may identify a medium.
	Names, Bare, Handles []string
	// Used is how much the request had and Limit how much it may have, in the unit
	// of the kind. Either is zero if the error does not say.
	Used, Limit int
	// Images, Files and Other say which media it mentions; Other is sound and film.
	Images, Files, Other bool
	// Subject is the one of a few words that narrows down the kind, in lower case.
	Subject string
	// IsOpen is set for a complaint that may be about something else in the history than
	// Kind says. Others are then the further readings of its words.
	IsOpen bool
	Others []Reading
	// IsGuess is set if Kind rests on no more than a subject word and a complaint.
	IsGuess bool
}

// A Reading is one thing that an error may be about.
type Reading struct {
	Kind    Kind
	Subject string
}

// WholeHistory is the subject of an error that blames the history, but nothing in it.
const WholeHistory = "history"

// A Kind is what a refusal is about. Reports show it.
type Kind string

// The kinds that no change to the history may mend.
const (
	Unknown          Kind = "unknown"
	Moderation       Kind = "moderation"
	Credentials      Kind = "credentials"
	RateLimit        Kind = "rate limit"
	Setting          Kind = "setting"
	PreviousResponse Kind = "previous response"
)

// The kinds about size and media.
const (
	Tokens       Kind = "too many tokens"
	MessageCount Kind = "too many messages"
	Bytes        Kind = "too many bytes"
	MediaCount   Kind = "too many media"
	ImageSide    Kind = "image too wide"
	MediumBytes  Kind = "medium too large"
	BadMedium    Kind = "bad medium"
	NoMedia      Kind = "unsupported media"
	LongValue    Kind = "value too long"
)

// The kinds about state that only the server can check.
const (
	StaleSignature   Kind = "stale signature"
	ForeignSignature Kind = "foreign signature"
	Undecryptable    Kind = "undecryptable reasoning"
	MissingItem      Kind = "missing linked item"
	ExpiredState     Kind = "expired state"
)

// The kinds about the shape of the history.
const (
	Member           Kind = "unknown member"
	Type             Kind = "unknown type"
	RoleOrder        Kind = "order of roles"
	SystemMessage    Kind = "system message"
	DeveloperRole    Kind = "developer role"
	ToolRole         Kind = "tool role"
	ParallelCalls    Kind = "parallel calls"
	Prefill          Kind = "prefill"
	Pairing          Kind = "pairing"
	CallID           Kind = "call id"
	ToolName         Kind = "tool name"
	Arguments        Kind = "arguments"
	EmptyContent     Kind = "empty content"
	ContentList      Kind = "content list"
	ImageRole        Kind = "image role"
	MissingReasoning Kind = "missing reasoning"
	MissingSignature Kind = "missing signature"
	Reasoning        Kind = "unwanted reasoning"
	CacheMarkers     Kind = "cache markers"
)

// Diagnose reads the body of an error. The status is 200 for one inside a stream.
func Diagnose(status int, body []byte) Refusal {
	text := wordsOf(body)
	r := Refusal{Status: status, Kind: Unknown}
	r.Position, text = findPosition(text)
	r.Names, r.Bare = namesIn(text)
	r.Handles = handlesIn(text)
	r.classify(text)
	if r.Kind == NoMedia { // what would be supported is not at fault
		text = listOfValid.ReplaceAllString(text, "")
	}
	text = imageFile.ReplaceAllString(noise.ReplaceAllString(text, " "), "image") + " " + strings.Join(r.Path, " ")
	r.Images, r.Files, r.Other = imageWords.MatchString(text), fileWords.MatchString(text), otherMediaWords.MatchString(text)
	r.readNumbers(text)
	return r
}

var imageFile = words(`image files?`)

func words(pattern string) *regexp.Regexp { return regexp.MustCompile(`(?is)` + pattern) }
