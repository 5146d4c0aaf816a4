package fuzz

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider"
)

// marker stands for a secret. It is spelled like an id and like base64, so that the codec cannot
// recognize it as text by its characters. markerTail occurs unescaped in each of the spellings.
const marker, markerTail = "Zq7marker000", "7marker000"

// spellings are ways to write the marker inside a JSON string.
var spellings = []string{marker, `\u005a\u0071` + markerTail, `{\"id\":\"\\u005aq` + markerTail + `\"}`}

func redaction(edit func(string) string) provider.Option {
	rule := chain.EachText(chain.AnyRole, func(_ *chain.Turn, text string) string { return edit(text) }, reason)
	return provider.WithRulesFirst(chain.Rule{Name: "redact", Middleware: rule})
}

func mask(text string) string { return strings.ReplaceAll(text, marker, "masked") }

type recorder struct{ body []byte }

func (r *recorder) RoundTrip(req *http.Request) (_ *http.Response, err error) {
	defer req.Body.Close()
	r.body, err = io.ReadAll(req.Body)
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, err
}

// sent returns the body that a transport with FailClosed sends upstream. It opens no connection.
func sent(t *testing.T, url string, body []byte, opts ...provider.Option) ([]byte, error) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, bytes.NewReader(body))
	require.NoError(t, err)
	var wire recorder
	resp, err := provider.NewTransport(&wire, append(opts, provider.FailClosed())...).RoundTrip(req)
	if err != nil {
		return nil, err
	}
	return wire.body, resp.Body.Close()
}

// A spot is one string of a history or system prompt.
type spot struct {
	start, end int // with its quotes
	text       string
	path       string // names joined by slashes, with an object's type after a colon
}

var inConversation = regexp.MustCompile(`^(/request|/generateContentRequest)?` +
	`/(messages|input|contents|system|instructions|system_?[iI]nstruction|prompt|promptVariables)\b`)

// spots finds the strings of the history and system prompt with encoding/json, independently of the
// codecs.
func spots(t *testing.T, body []byte) (found []spot) {
	var walk func(raw json.RawMessage, offset int, path string)
	walk = func(raw json.RawMessage, offset int, path string) {
		if raw[0] == '"' && inConversation.MatchString(path) {
			s := spot{start: offset, end: offset + len(raw), path: path}
			require.NoError(t, json.Unmarshal(raw, &s.text))
			found = append(found, s)
		}
		if raw[0] != '{' && raw[0] != '[' {
			return
		}
		var typed struct{ Type string }
		if json.Unmarshal(raw, &typed) == nil && typed.Type != "" && path != "" {
			path += ":" + typed.Type
		}
		decoder := json.NewDecoder(bytes.NewReader(raw))
		for _, _ = decoder.Token(); decoder.More(); {
			below := path
			if raw[0] == '{' {
				name, _ := decoder.Token()
				below += fmt.Sprint("/", name)
			}
			var child json.RawMessage
			require.NoError(t, decoder.Decode(&child))
			walk(child, offset+int(decoder.InputOffset())-len(child), below)
		}
	}
	trimmed := bytes.TrimLeft(body, " \n")
	walk(trimmed, len(body)-len(trimmed), "")
	return found
}

// These patterns say which strings are expected not to be text. They are written from the APIs'
// references, independently of the codecs. Every string inside free-form JSON is text.
var (
	freeForm = regexp.MustCompile(`./(input|args|arguments|response|json)(:[^/]*)?/`)
	exempt   = regexp.MustCompile(`/(type|tool_?[tT]ype|referenceType|(media|mime)_?[tT]ype` +
		`|id|(call|tool_call|tool_use|tool|file|container|approval_request|caller|tab)_id|toolUseId|bucketOwner|(from|to)/model` +
		`|signature|thought_?[sS]ignature|fingerprint|encrypted_(content|index|stdout)|redactedContent)$` +
		`|:(redacted_thinking|reasoning\.encrypted|base64|image|audio|video|document)/data$|/(inline_?[dD]ata|input_audio)/data$|/source/bytes$` +
		`|/images$|/file_data$|:image_generation_call/result$`)
	inline = regexp.MustCompile(`^data:[\w/.+-]+;base64,|^[\w+/=]{512}`)
)

func (s spot) isText() bool {
	return freeForm.MatchString(s.path) || !exempt.MatchString(s.path) || strings.HasPrefix(s.text, "https://")
}

type sample struct {
	url  string
	body []byte
}

// samples returns the project's own requests, which have every block and item of the official SDKs.
func samples(t *testing.T) (all []sample) {
	eachCase(t, func(body []byte, r route) { all = append(all, sample{r.url, body}) })
	shapes := everyShape(t)
	for _, r := range routes {
		if body := shapes[r.target().API]; body != nil {
			all = append(all, sample{r.url, append([]byte(`{"model":"`+r.model+`",`), body[1:]...)})
		}
	}
	for _, api := range []string{"anthropic", "chat", "converse", "gemini", "interactions", "responses"} {
		var file struct {
			URL     string
			Samples []struct {
				URL  string
				Body json.RawMessage
			}
		}
		require.NoError(t, json.Unmarshal(readFile(t, "../provider/sdktest/testdata/"+api+".json"), &file))
		for _, s := range file.Samples {
			all = append(all, sample{cmp.Or(s.URL, file.URL), imageMark.ReplaceAll(s.Body, []byte(onePixel))})
		}
	}
	return all
}

var imageMark = regexp.MustCompile(`<<png \d+x\d+>>`)

const onePixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGP4DwABAQEAsTj2FAAAAABJRU5ErkJggg=="

// recordings returns a fixed pseudo-random sample of the recorded requests, or all of them if
// TURNWASH_FULL is set.
func recordings(t *testing.T) (all []sample) {
	corpus := os.Getenv("TURNWASH_CORPUS")
	if corpus == "" {
		t.Skip("TURNWASH_CORPUS is not set")
	}
	plain, err := gzip.NewReader(bytes.NewReader(readFile(t, filepath.Join(corpus, "recorded.jsonl.gz"))))
	require.NoError(t, err)
	random, isFull := rand.New(rand.NewPCG(1, 2)), os.Getenv("TURNWASH_FULL") != ""
	for decoder := json.NewDecoder(plain); decoder.More(); {
		var line struct {
			URL  string
			Body string `json:"body_text"`
		}
		require.NoError(t, decoder.Decode(&line))
		if isFull || random.IntN(8) == 0 && len(line.Body) < 64<<10 {
			all = append(all, sample{line.URL, []byte(line.Body)})
		}
	}
	return all
}

func TestNoMarkerInASampleGoesOut(t *testing.T) {
	t.Parallel()
	markEachString(t, samples(t))
}

func TestNoMarkerInARecordingGoesOut(t *testing.T) { markEachString(t, recordings(t)) }

// markEachString replaces each string of a request by the marker, one at a time. The marker must
// never be sent, and the request must be as valid as if the client had written the masked text
// itself.
func markEachString(t *testing.T, all []sample) {
	var marked, spared, held int
	for _, s := range all {
		for _, at := range spots(t, s.body) {
			if !at.isText() {
				spared++
				continue
			}
			with := func(text string) []byte {
				if strings.HasPrefix(at.text, "https://") {
					text = "https://example.com/" + text // on its own, the marker would be taken for base64 data here
				}
				return slices.Concat(s.body[:at.start], []byte(`"`+text+`"`), s.body[at.end:])
			}
			marked++
			for i, spelling := range spellings {
				out, err := sent(t, s.url, with(spelling), redaction(mask))
				if errors.Is(err, provider.ErrNotSent) {
					held++
					break
				}
				require.NoError(t, err)
				if bytes.Contains(out, []byte(markerTail)) {
					t.Errorf("%s goes out in %s to %s", spelling, at.path, s.url)
				}
				if i > 0 {
					continue
				}
				if refusal := (route{url: s.url}).check(out); refusal != nil {
					premasked, _ := sent(t, s.url, with("masked"))
					assert.Error(t, route{url: s.url}.check(premasked), "masking %s for %s: %v", at.path, s.url, refusal)
				}
			}
		}
	}
	t.Logf("%d requests: %d strings marked, of which %d were not sent; %d exempt", len(all), marked, held, spared)
	assert.Less(t, held, marked/100)
}

func TestOnlyTextOfASampleIsEdited(t *testing.T)    { offerOnlyText(t, samples(t)) }
func TestOnlyTextOfARecordingIsEdited(t *testing.T) { offerOnlyText(t, recordings(t)) }

// offerOnlyText checks that the edit is not shown a type, id, signature or payload, and that
// an edit which changes nothing leaves every byte.
func offerOnlyText(t *testing.T, all []sample) {
	noPreset := provider.WithPreset(func(provider.Target, chain.Chain) chain.Chain { return chain.New() })
	wellFormed := regexp.MustCompile(`^[\w.:/+=|-]+$`)
	for _, s := range all {
		offered := make(map[string]bool)
		out, err := sent(t, s.url, s.body, noPreset, redaction(func(text string) string {
			offered[text] = true
			return text
		}))
		if err != nil {
			continue
		}
		require.Equal(t, string(s.body), string(out))
		found := spots(t, s.body)
		for _, at := range found {
			if at.isText() && !inline.MatchString(at.text) || freeForm.MatchString(at.path) {
				delete(offered, at.text)
			}
		}
		for _, at := range found {
			isOpaque := !at.isText() && wellFormed.MatchString(at.text) || inline.MatchString(at.text)
			if isOpaque && offered[at.text] && !bytes.Contains(s.body, []byte(`"`+at.text+`":`)) && !bytes.Contains(s.body, []byte(`\"`+at.text+`\"`)) {
				t.Errorf("%s is taken for text at %s", at.path, s.url)
			}
		}
	}
}

// FuzzRedaction puts the marker next to arbitrary JSON, in each member that can hold a history or a
// system prompt.
func FuzzRedaction(f *testing.F) {
	for i, seed := range []string{`{"A b":[1,{"type":"x","signature":"c2ln"}],"a":1,"a":"\"\\u00"}`, `"\\\"\ud83d"`, `[[],{}]`, `"data:;base64,YQ"`} {
		f.Add(seed, uint8(i*5))
	}
	f.Fuzz(func(t *testing.T, value string, to uint8) {
		if !json.Valid([]byte(value)) || strings.Contains(value, "000") {
			return
		}
		object := `{"a":` + value + `,"` + marker + `":` + value + `,"b":"` + marker + `","b":` + value + `}`
		list := `[{"role":"user","x":` + object + `,"content":[` + object + `,` + value + `],"parts":[` + object + `]},` + object + `,` + value + `]`
		request := `{"messages":` + list + `,"input":` + list + `,"contents":` + list + `,"system":` + object + `}`
		out, err := sent(t, routes[int(to)%len(routes)].url, []byte(request), redaction(mask))
		if !errors.Is(err, provider.ErrNotSent) {
			require.NoError(t, err)
			require.True(t, json.Valid(out), string(out))
			require.NotContains(t, string(out), markerTail)
		}
	})
}
