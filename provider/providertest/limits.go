package providertest

import (
	"net/http"
	"slices"
)

// Limits bound a whole request. A field that is zero sets no limit.
type Limits struct {
	// Bytes is the largest body.
	Bytes int
	// Images is the most images, including links and those in tool results.
	Images int
	// Tokens is the context window. The estimate is one token for every four bytes of the history,
	// system prompt and tools, plus 1,000 for each image. Base64 data and signatures do not count as
	// text. Endpoints that count tokens return the same estimate, and are exempt from this limit.
	Tokens int
}

// SetLimits makes the server refuse any later request that exceeds the limits, with
// the provider's status and wording where those are known. The constraints are
// "limit/bytes", "limit/images" and "limit/tokens".
func (s *Server) SetLimits(limits Limits) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.limits = limits
}

const (
	bytesLimit  = "limit/bytes"
	imagesLimit = "limit/images"
	tokensLimit = "limit/tokens"
)

// An excess is a limit that a request exceeds.
type excess struct {
	constraint   string
	got, allowed int
}

func (r *review) enforce(limits Limits, bodyBytes int) {
	if r.api.path == nil || limits == (Limits{}) {
		return
	}
	// Providers check the size of a body before they parse it, so that refusal comes first.
	faults := r.refusals
	r.refusals = nil
	r.refuseExcess(excess{bytesLimit, bodyBytes, limits.Bytes})
	r.refusals = slices.Concat(r.refusals, faults)

	size := r.measure()
	r.refuseExcess(excess{imagesLimit, size.images, limits.Images})
	if r.api.purpose != counting {
		r.refuseExcess(excess{tokensLimit, size.tokens(), limits.Tokens})
	}
}

func (r *review) refuseExcess(e excess) {
	if e.allowed > 0 && e.got > e.allowed {
		r.api.overLimit(r, e)
	}
}

func overAnthropicLimit(r *review, e excess) {
	switch {
	case e.constraint == bytesLimit:
		r.refuseWith(http.StatusRequestEntityTooLarge, e.constraint, "Request exceeds the maximum size")
	case e.constraint == imagesLimit:
		r.refuse(e.constraint, "Too much media: 0 document pages + %d images > %d", e.got, e.allowed)
	case r.claudeOnVertex():
		r.refuseWith(http.StatusRequestEntityTooLarge, e.constraint, "Prompt is too long")
	default:
		r.refuse(e.constraint, "prompt is too long: %d tokens > %d maximum", e.got, e.allowed)
	}
}

func overBedrockLimit(r *review, e excess) {
	if e.constraint == imagesLimit {
		r.refuse(e.constraint, "too many images and documents: %d + 0 > %d", e.got, e.allowed)
		return
	}
	r.refuse(e.constraint, "Input is too long for requested model.") // the same for bytes and for tokens
}

func overChatLimit(r *review, e excess) {
	switch {
	case e.constraint == imagesLimit && r.atVLLM():
		r.refuse(e.constraint, "At most %d image(s) may be provided in one request.", e.allowed)
	case e.constraint != tokensLimit:
		overAnyLimit(r, e)
	case r.atOpenRouter():
		r.refuse(e.constraint,
			"This endpoint's maximum context length is %d tokens. However, you requested about %d tokens.", e.allowed, e.got)
	case r.atMistral():
		r.refuse(e.constraint,
			"Prompt contains %d tokens, too large for model with %d maximum context length", e.got, e.allowed)
	case r.atMoonshot():
		r.refuse(e.constraint, "Your request exceeded model token limit: %d (requested: %d)", e.allowed, e.got)
	case r.hostedBy("x.ai"):
		r.refuse(e.constraint,
			"This model's maximum prompt length is %d but the request contains %d tokens.", e.allowed, e.got)
	case r.hostedBy("groq.com"):
		r.refuse(e.constraint, "Please reduce the length of the messages or completion.")
	case r.atOllama():
		overOllamaLimit(r, e)
	default:
		r.refuse(e.constraint,
			"This model's maximum context length is %d tokens. However, your messages resulted in %d tokens.", e.allowed, e.got)
	}
}

func overResponsesLimit(r *review, e excess) {
	if e.constraint != tokensLimit {
		overAnyLimit(r, e)
		return
	}
	r.inStream = len(r.refusals) == 0
	r.refuse(e.constraint, "Your input exceeds the context window of this model. Please adjust your input and try again.")
}

func overGeminiLimit(r *review, e excess) {
	switch e.constraint {
	case bytesLimit:
		r.refuse(e.constraint, "Request payload size exceeds the limit: %d bytes.", e.allowed)
	case tokensLimit:
		r.refuse(e.constraint,
			"The input token count (%d) exceeds the maximum number of tokens allowed (%d).", e.got, e.allowed)
	default:
		overAnyLimit(r, e)
	}
}

func overOllamaLimit(r *review, e excess) {
	if e.constraint != tokensLimit {
		overAnyLimit(r, e)
		return
	}
	r.refuse(e.constraint, "prompt too long; exceeded max context length by %d tokens", e.got-e.allowed)
}

// overAnyLimit is used where a provider's own message is not known. It gives HTTP's message for too
// many bytes, and Azure OpenAI's for too many images.
func overAnyLimit(r *review, e excess) {
	if e.constraint == bytesLimit {
		r.refuseWith(http.StatusRequestEntityTooLarge, e.constraint, "Request Entity Too Large")
		return
	}
	r.refuse(e.constraint, "Exceeded maximum number of images (%d) allowed in the request.", e.allowed)
}
