// Package config turns flags into the library's options and the proxy's routes. The flags are also the
// schema of the proxy's variables and of its YAML file, so each setting is declared and checked once.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/spf13/pflag"

	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/provider"
)

// APINames lists the values of --api.
const APINames = "anthropic-messages, openai-completions, openai-responses, openai-codex-responses, " +
	"google-generative-ai, google-interactions, bedrock-converse-stream, ollama-chat"

// Target holds the flags that say who receives the transcript.
type Target struct {
	url    string
	stated provider.Target
}

// Register adds the flags to a set.
func (f *Target) Register(flags *pflag.FlagSet) {
	flags.StringVar(&f.url, "url", "", "the `URL` that the request is sent to")
	flags.StringVar(&f.stated.Provider, "provider", "",
		"the provider's `name`, such as anthropic, openai, google or mistral")
	flags.StringVar((*string)(&f.stated.API), "api", "", "the `API`: "+APINames)
	flags.StringVar(&f.stated.Model, "model", "", "the model's `id`")
	flags.BoolVar(&f.stated.Reasoning, "reasoning", false, "the Chat Completions model needs its reasoning sent back")
}

// Resolve returns the target. It fails if --url shows no API and --api is not given, but the target is still of use.
func (f *Target) Resolve() (provider.Target, error) {
	t := Complete(f.stated, f.url)
	if f.url != "" && t.API == "" {
		t.Provider = cmp.Or(t.Provider, "unknown") // the host is not that of the model's maker
		return t, errors.New("--url: the path is not that of a known API: give the request's whole URL, or add --api")
	}
	return t, nil
}

// Complete fills the empty fields of t with what the URL of a request shows.
func Complete(t provider.Target, address string) provider.Target {
	if u, err := url.Parse(address); err == nil && address != "" {
		detected, _ := provider.Detect(u)
		t.Provider = cmp.Or(t.Provider, detected.Provider)
		t.API = cmp.Or(t.API, detected.API)
		t.Model = cmp.Or(t.Model, detected.Model)
	}
	return t
}

// Misspelling returns a warning if --provider looks like a typo for a known provider, and otherwise "".
// An unknown provider is not an error: it gets the rules of its API.
func (f *Target) Misspelling() string {
	name := strings.ToLower(strings.TrimSpace(f.stated.Provider))
	meant, distance := nearest(name, provider.Names())
	if distance == 0 || distance > len(name)/3 {
		return ""
	}
	const format = "the provider %q is not known, and gets only the rules of its API; did you mean %s?"
	return fmt.Sprintf(format, name, meant)
}

// Rules holds the flags that choose and tune the rules.
type Rules struct {
	MaxBytes int

	minimal, dropOrphans  bool
	without, always       []string
	imageSide, imageBytes int
	imagePixels           int64
	budget                provider.Budget
}

// Register adds the flags to a set.
func (f *Rules) Register(flags *pflag.FlagSet) {
	flags.BoolVar(&f.minimal, "minimal", false, "repair only what the target is known to refuse")
	flags.BoolVar(&f.dropOrphans, "drop-orphans", false, "drop a result that has no call; by default it becomes text")
	flags.StringSliceVar(&f.without, "without", nil, "switch off the `rules` and recovery steps with these names")
	flags.StringSliceVar(&f.always, "always", nil, "apply these recovery `steps` to every request, before any refusal")
	flags.IntVar(&f.MaxBytes, "max-bytes", codec.DefaultMaxBytes, "the size limit of a request or a session's line")
	flags.IntVar(&f.imageSide, "image-max-px", provider.DefaultImageSide,
		"scale down images with a longer side; 0 leaves only the target's limits")
	flags.IntVar(&f.imageBytes, "image-max-bytes", 0,
		"re-encode images with more base64 than this (default: the target's limit)")
	flags.Int64Var(&f.imagePixels, "image-max-pixels", provider.DefaultImagePixels, "never decode a larger image")
	flags.IntVar(&f.budget.Bytes, "budget-bytes", 0,
		"replace the oldest attachments by notes while a request is larger than this")
	flags.IntVar(&f.budget.Images, "budget-images", 0, "replace the oldest images past this number by notes")
	flags.IntVar(&f.budget.Documents, "budget-documents", 0, "replace the oldest documents past this number by notes")
	flags.IntVar(&f.budget.Tokens, "budget-tokens", 0, "cut the oldest parts to fit this many tokens of 4 bytes each")
	flags.IntVar(&f.budget.KeepImages, "keep-images", 0, "replace all but this many of the latest images by notes")
	flags.IntVar(&f.budget.ResultBytes, "clip-results", 0, "cut results of more `bytes` than this to their head and tail")
}

// Options returns the library's options for the flags.
func (f *Rules) Options() []provider.Option {
	return []provider.Option{
		provider.WithMaxBytes(f.MaxBytes), provider.WithBudget(f.budget), provider.WithImageSide(f.imageSide),
		provider.WithImageBytes(f.imageBytes), provider.WithImagePixels(f.imagePixels),
		provider.Without(f.without...), provider.Always(f.always...),
		If(f.minimal, provider.Minimal()), If(f.dropOrphans, provider.DropOrphans()),
	}
}

// If returns the option if its flag is set, and otherwise one that does nothing.
func If(isSet bool, option provider.Option) provider.Option {
	if !isSet {
		return provider.Without()
	}
	return option
}
