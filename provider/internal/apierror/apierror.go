// Package apierror classifies a provider's error. It finds whether the error is final, which messages it
// points at, and what its words suggest. Only whether it is final is a decision. The rest are hints that put
// the steps of a search in order, so a wrong hint costs only an attempt.
package apierror

import (
	"slices"
	"strings"

	"github.com/turnwash/turnwash/internal/lazyregexp"
)

// An Error is what a provider said about a request.
type Error struct {
	// Status is 200 for an error inside a stream.
	Status int
	// Kind is what the error is most likely about. Hints lists every kind that its words fit, the likeliest
	// first.
	Kind  Kind
	Hints []Kind
	// Final is set if changing the history cannot help or is not allowed, so the request must not be
	// retried.
	Final bool
	// SafetyStop is set if a code, and not just a word, says that a policy forbids the request.
	SafetyStop bool
	// Specific is set if the error gives a position, a number or a known code. Any other error may go away
	// when the same bytes are sent again.
	Specific bool
	// Bare is set for a 500 that names nothing. That is final, unless one history keeps getting it.
	Bare bool
	// Transient is set if the error mentions a timeout or a similar passing problem.
	Transient bool
	// Positions are the places in the history that the error points at.
	Positions []Position
	// Names are the identifiers that the error mentions, such as a member, a type, an id or a link.
	Names []string
	// Used is how much the request had and Limit how much it may have, in the unit
	// of the kind. Either is zero if the error does not say.
	Used, Limit int
	// OutputLimits are the numbers, in rising order, that may be the most tokens allowed for the answer.
	OutputLimits []int
	// Schema lists the parts of a tool's schema that the error names.
	Schema []SchemaPart
	// CallSort is "custom" if the error is about a call to a custom tool.
	CallSort string
	// Images and Files say which sorts of attachment the error mentions. Sound and video count as files.
	Images, Files bool
}

// Read classifies an error by its HTTP status and its decompressed body.
func Read(status int, body []byte) *Error {
	said := textOf(body)
	e := &Error{Status: status, Kind: Unknown}
	var text string
	e.Positions, text = positionsIn(said.text)
	e.Names = namesIn(text)
	text = noise.Replace(text, " ")
	e.Transient = transient.MatchString(text)
	if e.Positions != nil {
		text += "\n" + strings.Join(e.Positions[0].Path, " ")
	}
	e.Hints = rank(historyWords, text)
	coded := rank(historyCodes, said.codes)
	if e.Hints = slices.Compact(slices.Concat(coded, e.Hints)); len(e.Hints) > 0 {
		e.Kind = e.Hints[0]
	}
	e.readNumbers(text)
	e.Specific = e.Positions != nil || e.Limit > 0 || coded != nil
	text = imageFile.Replace(text, "image")
	e.Images, e.Files = imageWords.MatchString(text), fileWords.MatchString(text)
	if strings.Contains(text, "custom tool call") {
		e.CallSort = "custom"
	}
	if e.decideFinal(said, text, coded != nil); e.Kind == Setting {
		e.readOutputLimits(text)
		e.Schema = schemaParts(said.text)
	} else if e.Final {
		e.OutputLimits = nil
	}
	return e
}

var (
	// noise matches words that say nothing about the cause: labels that every kind of error has, lists of
	// allowed values, links, and model names such as gpt-4-vision-preview.
	noise = pattern(`invalid_request(_error|_body)?|\bINVALID_ARGUMENT\b|an invalid argument|` +
		`invalid_(value|type)\b|bad_?request(error)?|ValidationException|validation errors?|` +
		`invalid json payload received|response\.failed|` +
		`failed to deserialize the json body into the target type|` +
		`(supported (values|types)|expected (one of|tags))[^\n]*|https?://\S+|` +
		`[\w.]*\d[\w.]*-([\w.]+-)*(vision|image|audio|thinking|reasoning)[\w.-]*`)
	transient  = pattern(`time(d )?out|deadline|temporar|right now|(again|retry) later|connect(ion)? (error|re)|crash`)
	imageFile  = pattern(`image files?`)
	imageWords = pattern(images)
	fileWords  = pattern(files)
)

// pattern returns a regular expression that ignores case, and in which a dot matches a newline too.
func pattern(expression string) lazyregexp.Regexp { return lazyregexp.Regexp(`(?is)` + expression) }
