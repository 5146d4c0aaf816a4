package apierror

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

var (
	// number matches a number, with an optional unit, that is not part of an id, a date, a version or a
	// model's name.
	number = pattern(`(?:^|[^\w.,/-])(\d{1,3}(?:,\d{3})+|\d{1,12}(?:\.\d{1,3})?) {0,2}(k\b|[kmg]i?b\b)?(?:px|` +
		`x\d+|[^\w-]|$)`)
	units = map[string]float64{
		"": 1, "k": 1e3, "kb": 1e3, "kib": 1 << 10, "mb": 1e6, "mib": 1 << 20, "gb": 1e9, "gib": 1 << 30,
	}
	addition = pattern(`(\d{1,12})[a-z ]* \+ (\d{1,12})[a-z ]* > (\d{1,12})`)
	// notASize matches numbers that are neither a size nor a limit: an HTTP status, a line or offset, the
	// terms of a sum in parentheses, an excess ("by 300"), or a minimum.
	notASize = pattern(`(code|status|http|error|line|column|position|offset|id|\bby|at least)[:= ]+\d+|` +
		`^[45]\d\d\b|<[45]\d\d>|\([^()]*(in the|of text|> \d+ -)[^()]*\)`)
	// reserve matches the number of tokens that are kept free for the answer.
	reserve = pattern(`(\d{1,12}) (?:tokens )?(?:in|for) the (?:completion|output)|(\d{1,12}) output tokens|` +
		`max_(?:completion_|output_)?tokens\D{0,30}(\d{1,12})`)
	window     = pattern(`context (?:length|size|window|limit)\D{0,12}(\d{1,12})`)
	characters = pattern(`\d (characters|chars|bytes)`)
	onlyOne    = pattern(`\b(one|single) ` + media)
	// smallest is the lowest plausible limit for each kind. A lower number is taken for something else, such
	// as a code.
	smallest = map[Kind]int{
		Tokens: 500, Bytes: 16_000, AttachmentBytes: 16_000, ImageSide: 256,
		MediaCount: 1, MessageCount: 1, LongValue: 1, CallID: 1,
	}
	// ownSide matches the dimensions of the refused image, as in "9000x600 exceeds". The shorter side must
	// not be mistaken for the limit.
	ownSide = pattern(`\d+ ?x ?\d+\W+(exceed|is )`)
)

// numbersIn returns the distinct numbers in a text that are not below least, in rising order.
func numbersIn(text string, least int) (numbers []int) {
	// A match consumes the character on each side of its number, so spaces are doubled to find both
	// numbers in "1 2".
	for _, match := range number.Compiled().FindAllStringSubmatch(strings.ReplaceAll(text, " ", "  "), 32) {
		value, _ := strconv.ParseFloat(strings.ReplaceAll(match[1], ",", ""), 64)
		if n := int(min(value*units[strings.ToLower(match[2])], math.MaxInt32)); n >= least {
			numbers = append(numbers, n)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(numbers)))
}

func atoi(digits string) int {
	n, _ := strconv.ParseInt(digits, 10, 32) // out of range gives the largest int32
	return int(n)
}

// readNumbers sets e.Used and e.Limit. Usually the largest number in the text is what the request had, and a
// smaller one is the limit.
func (e *Error) readNumbers(text string) {
	reserved, stated := 0, window.Compiled().FindStringSubmatch(text)
	if e.Kind == Tokens && outputLimit.MatchString(text) && !inputWords.MatchString(text) {
		e.Kind = Setting
	}
	if match := reserve.Compiled().FindStringSubmatch(text); match != nil && e.Kind == Tokens {
		reserved = atoi(match[1] + match[2] + match[3])
	}
	sizes := ownSide.Replace(notASize.Replace(text, " "), " ")
	numbers := slices.DeleteFunc(numbersIn(sizes, smallest[e.Kind]), func(n int) bool { return n == reserved })
	switch n, sum := len(numbers), addition.Compiled().FindStringSubmatch(text); {
	case smallest[e.Kind] == 0, e.Kind == ImageSide && n > 0 && numbers[0] > 20_000: // an area in pixels, not a side
	case sum != nil && e.Kind == Tokens: // input + output > window
		reserved = atoi(sum[2])
		e.Used, e.Limit = atoi(sum[1]), max(atoi(sum[3])-reserved, 0)
	case sum != nil:
		e.Used, e.Limit = min(atoi(sum[1]), math.MaxInt32-atoi(sum[2]))+atoi(sum[2]), atoi(sum[3])
	case e.Kind == MediaCount && onlyOne.MatchString(text):
		e.Limit = 1
	case stated != nil && reserved > 0 && reserved >= atoi(stated[1]):
		e.Kind = Setting // the answer alone fills the window, so no cut can help
	// The input fits the window, but not together with the answer.
	case stated != nil && reserved > 0 && n > 1 && atoi(stated[1]) == numbers[n-1]:
		e.Used, e.Limit = numbers[n-2], numbers[n-1]-reserved
	case e.Kind == Tokens && n > 1:
		e.Used, e.Limit = max(numbers[n-1]-reserved, 0), max(numbers[n-2]-reserved, 0)
	case n > 1:
		e.Used, e.Limit = numbers[n-1], numbers[0]
	// Every context window is a multiple of 8, so any other lone number is probably an error code.
	case n == 1 && (e.Kind != Tokens || numbers[0]%8 == 0):
		e.Limit = max(numbers[0]-reserved, 0)
	}
	// What the history leaves of the window is all that the answer may have.
	if room := e.Limit + reserved - e.Used; reserved > 0 && e.Used > 0 && room > 0 {
		e.OutputLimits = []int{room}
	}
	if e.Kind == Tokens && characters.MatchString(text) {
		e.Used, e.Limit = e.Used/4, e.Limit/4
	}
}

var (
	outputLimit = pattern(`max(imum)?[ _]?(completion|output|new)?[ _]?tokens|num_predict|(completion|output)[ _]tokens`)
	inputWords  = pattern(`input|prompt|messages|conversation|history|total|context[ _](length|limit|size)|got -`)
	inputTokens = pattern(`(\d{1,12}) (?:input tokens|(?:tokens )?` +
		`(?:in the (?:messages|prompt)|from the input|of text input))`)
	exclusive = pattern(`(\d{1,12}) \(exclusive\)|\[\d+, ?(\d{1,12})\)`)
)

// readOutputLimits sets e.OutputLimits for an error about a setting, if that is the limit on the answer.
func (e *Error) readOutputLimits(text string) {
	const least = 256
	stated, input := window.Compiled().FindStringSubmatch(text), inputTokens.Compiled().FindStringSubmatch(text)
	switch bound := exclusive.Compiled().FindStringSubmatch(text); {
	case stated != nil && input != nil:
		e.OutputLimits = numbersIn(strconv.Itoa(max(atoi(stated[1])-atoi(input[1]), 0)), least)
	case !outputLimit.MatchString(text):
	case bound != nil:
		e.OutputLimits = []int{atoi(bound[1]+bound[2]) - 1}
	default:
		e.OutputLimits = numbersIn(quotedStatus.Replace(text, " "), least)
	}
}

var quotedStatus = pattern(`(code|status|http|error)[:= ]+\d+|^[45]\d\d\b|<[45]\d\d>`)
