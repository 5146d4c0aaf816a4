package provider_test

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"image/png"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider"
	"github.com/turnwash/turnwash/provider/internal/httpbody"
	"github.com/turnwash/turnwash/provider/providertest"
)

// An objection is one reason for which the upstream of a case refuses a request. It has a Measure, or
// DamagedImage, or a Pattern.
type objection struct {
	Measure       string // bytes, tokens or images; more than Max are refused
	Max           int
	BytesPerToken int  `json:"bytes_per_token"`
	DamagedImage  bool `json:"damaged_image"`

	// Pattern is refused if the request also matches When, unless its last match is followed by a match of Unless.
	Pattern, When string
	Unless        string `json:"unless_followed_by"`

	Status int
	// Says is the message. {n} and {max} stand for the amount and its limit, {i} and {j} for the message and
	// the block that match Pattern.
	Says     string
	Members  map[string]any // further members of the error
	InStream bool           `json:"in_stream"`
}

var inlineImage = regexp.MustCompile(`(?:"|base64,)((?:iVBORw0KGgo|/9j/)[^"]*)"`)

func (o objection) amountIn(t *testing.T, body string) int {
	t.Helper()
	switch o.Measure {
	case "tokens":
		return len(body) / cmp.Or(o.BytesPerToken, 4)
	case "images":
		return len(inlineImage.FindAllStringIndex(body, -1))
	}
	require.Equal(t, "bytes", o.Measure)
	return len(body)
}

func hasDamagedPNG(body string) bool {
	return slices.ContainsFunc(inlineImage.FindAllStringSubmatch(body, -1), func(match []string) bool {
		_, err := png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(match[1])))
		return err != nil && strings.HasPrefix(match[1], "iVBOR")
	})
}

// raise returns the objection's message, and whether it applies to the body.
func (o objection) raise(t *testing.T, body string) (message string, applies bool) {
	t.Helper()
	switch {
	case o.Measure != "":
		amount := o.amountIn(t, body)
		return strings.NewReplacer("{n}", strconv.Itoa(amount), "{max}", strconv.Itoa(o.Max)).Replace(o.Says), amount > o.Max
	case o.DamagedImage:
		return o.Says, hasDamagedPNG(body)
	}
	body = canonical(t, body)
	pattern := regexp.MustCompile(expand(t, o.Pattern))
	matches := func(raw json.RawMessage) bool { return pattern.Match(raw) }
	if literal, isAll := pattern.LiteralPrefix(); isAll { // regexp is slow on a long run of one character
		matches = func(raw json.RawMessage) bool { return bytes.Contains(raw, []byte(literal)) }
	}
	if !matches([]byte(body)) || !regexp.MustCompile(o.When).MatchString(body) {
		return "", false
	}
	if o.Unless != "" {
		found := pattern.FindAllStringIndex(body, -1)
		if regexp.MustCompile(o.Unless).MatchString(body[found[len(found)-1][1]:]) {
			return "", false
		}
	}
	messages := messagesOf(t, body)
	i, j := slices.IndexFunc(messages, matches), 0
	var named struct{ Content, Parts []json.RawMessage }
	if i >= 0 && json.Unmarshal(messages[i], &named) == nil { // content may also be a string
		j = max(slices.IndexFunc(slices.Concat(named.Content, named.Parts), matches), 0)
	}
	return strings.NewReplacer("{i}", strconv.Itoa(i), "{j}", strconv.Itoa(j)).Replace(o.Says), true
}

// voice returns the response that carries the message, in the form of the API at the URL.
func (o objection) voice(t *testing.T, url, message string) voice {
	t.Helper()
	members := map[string]any{"message": message}
	isConverse := strings.HasSuffix(url, "/converse")
	if !isConverse {
		members["type"] = "invalid_request_error"
		maps.Copy(members, o.Members)
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	require.NoError(t, encoder.Encode(members))
	failure := strings.TrimSpace(text.String())
	switch {
	case o.InStream:
		return voice{http.StatusOK, event("response.created", "") + event("response.in_progress", "") +
			event("response.failed", `,"response":{"error":`+failure+`}`)}
	case isConverse:
		return voice{o.Status, failure}
	}
	return voice{o.Status, `{"error":` + failure + `}`}
}

func event(kind, members string) string {
	return "event: " + kind + "\ndata: {\"type\":\"" + kind + `"` + members + "}\n\n"
}

// A caseClient sends the requests of one case through a transport, to an upstream that raises the case's
// objections and then those of providertest.
type caseClient struct {
	t *testing.T
	*requestCase
	transport http.RoundTripper
	// These hold each attempt of the latest request.
	got     []string
	answers []voice
}

func (c *requestCase) newClient(t *testing.T, opts ...provider.Option) *caseClient {
	client := &caseClient{t: t, requestCase: c}
	client.transport = provider.NewTransport(sendFunc(client.serve), opts...)
	return client
}

// output is the answer to a request that is accepted.
func (c *requestCase) output() voice {
	if strings.Contains(string(c.Body), `"stream":true`) {
		return voice{http.StatusOK, event("response.output_text.delta", `,"delta":"accepted"`)}
	}
	return acceptance
}

func (c *caseClient) answer(body string) voice {
	for _, o := range c.Refusals {
		if message, applies := o.raise(c.t, body); applies {
			return o.voice(c.t, c.URL, message)
		}
	}
	abridged := strings.ReplaceAll(withoutNoise(body), strings.Repeat(filler, 4), "-") // the fake is slow on megabytes of text
	if err := providertest.Check(c.URL, []byte(abridged)); err != nil {
		return objection{Status: http.StatusTeapot}.voice(c.t, c.URL, err.Error()) // recovery gives up at this status
	}
	return c.output()
}

func (c *caseClient) serve(req *http.Request) (*http.Response, error) {
	body := unpacked(c.t, req.Header, req.Body, req.ContentLength)
	v := c.answer(body)
	c.got, c.answers = append(c.got, body), append(c.answers, v)

	coding, _, _ := strings.Cut(req.Header.Get("Accept-Encoding"), ",")
	if coding != "" {
		v.body = packed(c.t, coding, v.body)
	}
	resp := respond(v.status, v.body)
	resp.Header.Set("Content-Encoding", coding)
	return resp, nil
}

// send returns the response that the caller gets for a body.
func (c *caseClient) send(body string) voice {
	c.got, c.answers = nil, nil
	if coding := c.Headers["Content-Encoding"]; coding != "" {
		body = packed(c.t, coding, body)
	}
	req := post(c.t, c.URL, strings.NewReader(body))
	req.Header.Set("Content-Type", "application/json")
	for name, value := range c.Headers {
		req.Header.Set(name, value)
	}
	resp, err := c.transport.RoundTrip(req) //nolint:bodyclose // unpacked closes it
	require.NoError(c.t, err)
	return voice{resp.StatusCode, unpacked(c.t, resp.Header, resp.Body, resp.ContentLength)}
}

// mustPass sends a body, and returns the form in which it was accepted.
func (c *caseClient) mustPass(body string, attempts int, turn string) string {
	c.t.Helper()
	require.Equal(c.t, c.output(), c.send(body), "%s, after %d attempts", turn, len(c.got))
	require.LessOrEqual(c.t, len(c.got), attempts, "attempts of %s", turn)
	return c.got[len(c.got)-1]
}

func unpacked(t *testing.T, header http.Header, body io.ReadCloser, length int64) string {
	t.Helper()
	defer body.Close()
	plain, err := io.Reader(body), error(nil)
	if coding := header.Get("Content-Encoding"); coding != "" {
		plain, err = httpbody.NewDecoder(coding, body)
		require.NoError(t, err)
	}
	var text strings.Builder
	text.Grow(int(max(length, 0)))
	_, err = io.Copy(&text, plain)
	require.NoError(t, err)
	return text.String()
}
