package providertest

import (
	"fmt"
	"net/http"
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

// enforce adds a refusal for each limit that the request exceeds.
func (r *review) enforce(limits Limits, bodyBytes int) {
	if r.paths == nil || limits == (Limits{}) {
		return
	}
	if limits.Bytes > 0 && bodyBytes > limits.Bytes {
		// Providers check the size of a body before they parse it, so this refusal comes first.
		r.refusals = append([]error{r.tooManyBytes(limits.Bytes)}, r.refusals...)
	}
	size := r.measure()
	if limits.Images > 0 && size.images > limits.Images {
		r.refuseImages(size.images, limits.Images)
	}
	if limits.Tokens > 0 && size.tokens() > limits.Tokens && r.purpose != counting {
		r.refuseTokens(size.tokens(), limits.Tokens)
	}
}

const bedrockTooLong = "Input is too long for requested model."

func (r *review) tooManyBytes(limit int) *Refusal {
	switch r.protocol {
	case anthropicProtocol:
		return &Refusal{bytesLimit, http.StatusRequestEntityTooLarge, "Request exceeds the maximum size"}
	case bedrockProtocol:
		return &Refusal{bytesLimit, http.StatusBadRequest, bedrockTooLong}
	case googleProtocol, interactionsProtocol:
		message := fmt.Sprintf("Request payload size exceeds the limit: %d bytes.", limit)
		return &Refusal{bytesLimit, http.StatusBadRequest, message}
	default: // the provider's own message is not known, so this is HTTP's
		return &Refusal{bytesLimit, http.StatusRequestEntityTooLarge, "Request Entity Too Large"}
	}
}

func (r *review) refuseImages(got, limit int) {
	switch {
	case r.protocol == anthropicProtocol:
		r.refuse(imagesLimit, "Too much media: 0 document pages + %d images > %d", got, limit)
	case r.protocol == bedrockProtocol:
		r.refuse(imagesLimit, "too many images and documents: %d + 0 > %d", got, limit)
	case r.protocol == chatProtocol && r.atVLLM():
		r.refuse(imagesLimit, "At most %d image(s) may be provided in one request.", limit)
	default: // the provider's own message is not known, so this is Azure OpenAI's
		r.refuse(imagesLimit, "Exceeded maximum number of images (%d) allowed in the request.", limit)
	}
}

func (r *review) refuseTokens(got, limit int) {
	switch p := r.protocol; {
	case r.claudeOnVertex():
		r.refuseWith(http.StatusRequestEntityTooLarge, tokensLimit, "Prompt is too long")
	case p == anthropicProtocol:
		r.refuse(tokensLimit, "prompt is too long: %d tokens > %d maximum", got, limit)
	case p == bedrockProtocol:
		r.refuse(tokensLimit, bedrockTooLong)
	case p == responsesProtocol:
		r.inStream = len(r.refusals) == 0
		r.refuse(tokensLimit, "Your input exceeds the context window of this model. Please adjust your input and try again.")
	case p == googleProtocol, p == interactionsProtocol:
		r.refuse(tokensLimit, "The input token count (%d) exceeds the maximum number of tokens allowed (%d).", got, limit)
	case p == ollamaProtocol, r.atOllama():
		r.refuse(tokensLimit, "prompt too long; exceeded max context length by %d tokens", got-limit)
	case r.atOpenRouter():
		r.refuse(tokensLimit,
			"This endpoint's maximum context length is %d tokens. However, you requested about %d tokens.", limit, got)
	case r.atMistral():
		r.refuse(tokensLimit, "Prompt contains %d tokens, too large for model with %d maximum context length", got, limit)
	case r.atMoonshot():
		r.refuse(tokensLimit, "Your request exceeded model token limit: %d (requested: %d)", limit, got)
	case r.hostedBy("x.ai"):
		r.refuse(tokensLimit, "This model's maximum prompt length is %d but the request contains %d tokens.", limit, got)
	case r.hostedBy("groq.com"):
		r.refuse(tokensLimit, "Please reduce the length of the messages or completion.")
	default:
		r.refuse(tokensLimit,
			"This model's maximum context length is %d tokens. However, your messages resulted in %d tokens.", limit, got)
	}
}
