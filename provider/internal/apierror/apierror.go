// Package apierror reads a provider's error: whether it is final, what it points at,
// and what its words suggest. Only the first is a decision. The rest are hints, which
// put the steps of a search in order.
package apierror

import (
	"slices"
	"strings"

	"github.com/turnwash/turnwash/provider/internal/lazyregexp"
)

// An Error is what a provider said about a request.
type Error struct {
	// Status is 200 for an error inside a stream.
	Status int
	// Kind is what the error is most likely about, and Hints are all the kinds
	// that its words fit, the likeliest first.
	Kind  Kind
	Hints []Kind
	// Final is set if no change to the history may be tried.
	Final bool
	// SafetyStop is set if a code, and not just a word, says that a policy forbids the request.
	SafetyStop bool
	// Specific is set if it gives a position, a number or a known code. Any other
	// error may be gone when the same bytes are sent again.
	Specific bool
	// Transient is set if it speaks of a timeout or the like.
	Transient bool
	// Positions are the places in the history that it blames.
	Positions []Position
	// Names are the identifiers in it, such as a member, a type, an id or a link.
	Names []string
	// Used is how much the request had and Limit how much it may have, in the unit
	// of the kind. Either is zero if the error does not say.
	Used, Limit int
	// Images and Files say which media it mentions. Sound and video are files.
	Images, Files bool
}

// Read reads the body of an error.
func Read(status int, body []byte) *Error {
	said := statementOf(body)
	e := &Error{Status: status, Kind: Unknown}
	var text string
	e.Positions, text = positionsIn(said.text)
	e.Names = namesIn(text)
	text = noise.Compiled().ReplaceAllString(text, " ")
	e.Transient = transient.MatchString(text)
	if e.Positions != nil {
		text += "\n" + strings.Join(e.Positions[0].Path, " ")
	}
	e.Hints = rank(historyCues, text)
	coded := rank(historyCodes, said.codes)
	if e.Hints = slices.Compact(slices.Concat(coded, e.Hints)); len(e.Hints) > 0 {
		e.Kind = e.Hints[0]
	}
	e.readNumbers(text)
	e.Specific = e.Positions != nil || e.Limit > 0 || coded != nil
	text = imageFile.Compiled().ReplaceAllString(text, "image")
	e.Images, e.Files = imageWords.MatchString(text), fileWords.MatchString(text)
	e.judge(said, text, coded != nil)
	return e
}

var (
	// noise is the labels that stand on every kind of error, lists of what would have
	// been right, links, and the names of models.
	noise = pattern(`invalid_request(_error|_body)?|\bINVALID_ARGUMENT\b|an invalid argument|invalid_(value|type)\b|` +
		`bad_?request(error)?|ValidationException|validation errors?|invalid json payload received|response\.failed|` +
		`failed to deserialize the json body into the target type|(supported (values|types)|expected (one of|tags))[^\n]*|` +
		`https?://\S+|[\w.]*\d[\w.]*-([\w.]+-)*(vision|image|audio|thinking|reasoning)[\w.-]*`)
	transient  = pattern(`time(d )?out|deadline|temporar|right now|(again|retry) later|connect(ion)? (error|re)|crash`)
	imageFile  = pattern(`image files?`)
	imageWords = pattern(images)
	fileWords  = pattern(files)
)

// pattern returns a regular expression that ignores case, and in which a dot matches a newline too.
func pattern(expression string) lazyregexp.Regexp { return lazyregexp.Regexp(`(?is)` + expression) }
