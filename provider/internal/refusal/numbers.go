package refusal

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

var (
	// A number stands alone: not in an id, a date, a version or a model's name.
	number   = words(`(?:^|[^\w.,/-])(\d{1,3}(?:,\d{3})+|\d{1,12}(?:\.\d{1,3})?) {0,2}(k\b|[kmg]i?b\b)?(?:px|x\d+|[^\w-]|$)`)
	statuses = words(`(?:code|status|http|error)[:= ]+[45]\d\d\b|^[45]\d\d\b|<[45]\d\d>|(?:line|column|position|offset|code|id)[:= ]+\d+`)
	addition = words(`(\d{1,12})[a-z ]* \+ (\d{1,12})[a-z ]* > (\d{1,12})`)
	// These give the tokens that are kept free for the answer.
	reserve      = words(`(\d{1,12}) (?:tokens )?(?:in|for) the (?:completion|output)|(\d{1,12}) output tokens|max_(?:completion_|output_)?tokens\D{0,30}(\d{1,12})`)
	breakdown    = words(`\([^()]*(?:in the|of text|>)[^()]*\)`)
	window       = words(`context (?:length|size|window|limit)\D{0,12}(\d{1,12})`)
	comparison   = words(`\d+ > \d+`)
	inCharacters = words(`\d (?:characters|chars|bytes)`)
	onlyPart     = words(`\bby \d|at least \d`)
	units        = map[string]float64{"": 1, "k": 1e3, "kb": 1e3, "kib": 1 << 10, "mb": 1e6, "mib": 1 << 20, "gb": 1e9, "gib": 1 << 30}
)

// numbersIn returns the numbers from least on, in rising order.
func numbersIn(text string, least int) (numbers []int) {
	// Each match takes the character after its number, which the next may need before its own.
	for _, match := range number.FindAllStringSubmatch(strings.ReplaceAll(text, " ", "  "), 32) {
		value, _ := strconv.ParseFloat(strings.ReplaceAll(match[1], ",", ""), 64)
		if n := int(min(value*units[strings.ToLower(match[2])], math.MaxInt32)); n >= least {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

func atoi(digits string) int {
	n, _ := strconv.ParseInt(digits, 10, 32) // the largest, if it is out of range
	return int(n)
}

func (r *Refusal) readNumbers(text string) {
	text = statuses.ReplaceAllString(text, " ")
	switch sum := addition.FindStringSubmatch(text); {
	case sum != nil && r.Kind == Tokens: // input + output > window
		r.Used, r.Limit = atoi(sum[1]), max(atoi(sum[3])-atoi(sum[2]), 0)
	case sum != nil:
		r.Used, r.Limit = min(atoi(sum[1]), math.MaxInt32-atoi(sum[2]))+atoi(sum[2]), atoi(sum[3])
	case r.Kind == Tokens:
		r.readTokens(text)
	case r.Kind == Bytes, r.Kind == MediumBytes:
		const least = 16_000 // a smaller number is a year or a code
		r.take(numbersIn(text, least))
	case r.Kind == MediaCount && r.Subject != "": // the number is a word
		r.Limit = 1
	case r.Kind == ImageSide:
		// Of an image's two sides and the limit, the limit is the one that is said to be.
		if at := limitWords.FindAllStringIndex(text, -1); at != nil {
			text = text[at[0][0]:]
		}
		r.take(numbersIn(text, 256))
	case r.Kind == MediaCount, r.Kind == MessageCount, r.Kind == LongValue, r.Kind == CallID:
		r.take(numbersIn(text, 1))
	}
}

var limitWords = words(`\bmax|limit|exceed|at most|up to`)

// take knows that a request was refused for having more than the limit.
func (r *Refusal) take(numbers []int) {
	switch len(numbers) {
	case 0:
	case 1:
		r.Limit = numbers[0]
	default:
		r.Used, r.Limit = numbers[len(numbers)-1], numbers[0]
	}
}

func (r *Refusal) readTokens(text string) {
	const smallestWindow = 500
	reserved := 0
	if match := reserve.FindStringSubmatch(text); match != nil {
		reserved = atoi(match[1] + match[2] + match[3])
	}
	numbers := slices.DeleteFunc(numbersIn(breakdown.ReplaceAllString(text, ""), smallestWindow), func(n int) bool { return n == reserved })
	stated := window.FindStringSubmatch(text)
	if pair := comparison.FindStringSubmatch(text); pair != nil && len(numbers) == 0 {
		numbers = numbersIn(pair[0], smallestWindow)
	}
	switch {
	case stated != nil && reserved > 0 && reserved >= atoi(stated[1]):
		r.Kind = Setting // no history would leave room for the answer
		return
	case onlyPart.MatchString(text) && (stated == nil || strings.Contains(stated[0], " by ")):
		return
	case onlyPart.MatchString(text):
		r.Limit = atoi(stated[1])
	case reserved > 0 && stated != nil && len(numbers) > 1 && atoi(stated[1]) == numbers[len(numbers)-1]:
		r.Used, r.Limit = numbers[len(numbers)-2], atoi(stated[1]) // the input fits, but not with the answer
	case len(numbers) == 1 && numbers[0]%8 != 0:
		return // no window has such a size, but a request or an error's code may
	default:
		r.take(numbers[max(len(numbers)-2, 0):])
		r.Used = max(r.Used-reserved, 0)
	}
	r.Limit = max(r.Limit-reserved, 0)
	if inCharacters.MatchString(text) {
		const perToken = 4
		r.Used, r.Limit = r.Used/perToken, r.Limit/perToken
	}
}
