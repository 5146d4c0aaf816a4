package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/turnwash/turnwash/cmd/turnwash/internal/proxy"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/provider"
)

const apiNames = "anthropic-messages, openai-completions, openai-responses, openai-codex-responses, " +
	"google-generative-ai, google-interactions, bedrock-converse-stream, ollama-chat"

// targetFlags say who receives the transcript.
type targetFlags struct {
	url    string
	stated provider.Target
}

func (f *targetFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.url, "url", "", "the `URL` that the request is sent to")
	flags.StringVar(&f.stated.Provider, "provider", "",
		"the provider's `name`, such as anthropic, openai, google or mistral")
	flags.StringVar((*string)(&f.stated.API), "api", "", "the `API`: "+apiNames)
	flags.StringVar(&f.stated.Model, "model", "", "the model's `id`")
	flags.BoolVar(&f.stated.Reasoning, "reasoning", false, "the Chat Completions model needs its reasoning sent back")
}

func (f *targetFlags) target() (provider.Target, error) {
	t := f.stated
	if f.url == "" {
		return t, nil
	}
	u, err := proxy.ParseURL("--url", f.url)
	if err != nil {
		return t, err
	}
	detected, known := provider.Detect(u)
	if t = withDefaults(t, detected); !known && t.API == "" {
		t.Provider = cmp.Or(t.Provider, "unknown") // the host is not that of the model's maker
		return t, errUnknownPath
	}
	return t, nil
}

var errUnknownPath = errors.New("--url: the path is not that of a known API: " +
	"give the request's whole URL, or add --api")

// withDefaults fills the empty fields of t from a target that was detected from a URL.
func withDefaults(t, detected provider.Target) provider.Target {
	t.Provider = cmp.Or(t.Provider, detected.Provider)
	t.API = cmp.Or(t.API, detected.API)
	t.Model = cmp.Or(t.Model, detected.Model)
	return t
}

func describeTarget(t provider.Target) string {
	parts := slices.DeleteFunc([]string{t.Provider, string(t.API), t.Model}, func(s string) bool { return s == "" })
	return oneLine(cmp.Or(strings.Join(parts, " "), "an unknown target"))
}

// ruleFlags choose and tune the rules.
type ruleFlags struct {
	minimal, dropOrphans  bool
	without, always       []string
	maxBytes              int
	imageSide, imageBytes int
	imagePixels           int64
	budget                provider.Budget
}

func (f *ruleFlags) register(flags *pflag.FlagSet) {
	flags.BoolVar(&f.minimal, "minimal", false, "repair only what the target is known to refuse")
	flags.BoolVar(&f.dropOrphans, "drop-orphans", false, "drop a result that has no call; by default it becomes text")
	flags.StringSliceVar(&f.without, "without", nil, "switch off the `rules` and recovery steps with these names")
	flags.StringSliceVar(&f.always, "always", nil, "apply these recovery `steps` to every request, before any refusal")
	flags.IntVar(&f.maxBytes, "max-bytes", codec.DefaultMaxBytes, "the size limit of a request or a session's line")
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

// check validates each flag separately.
func (f *ruleFlags) check() error {
	if err := checkMaxBytes(f.maxBytes); err != nil {
		return err
	}
	if f.imageSide < 0 || f.imageBytes < 0 || f.imagePixels < 1 {
		return errors.New("--image-max-px and --image-max-bytes must not be negative, " +
			"and --image-max-pixels must be positive")
	}
	if b := f.budget; min(b.Bytes, b.Images, b.Documents, b.Tokens, b.KeepImages, b.ResultBytes) < 0 {
		return errors.New("--budget-*, --keep-images and --clip-results must not be negative")
	}
	for _, name := range f.without {
		if known := withoutNames(); !slices.Contains(known, name) {
			return fmt.Errorf("--without: %w (turnwash policy lists a target's rules)", unknownName("rule", name, known))
		}
	}
	for _, name := range f.always {
		switch known := provider.AlwaysNames(); {
		case slices.Contains(known, name):
		case slices.Contains(provider.StepNames(), name):
			return fmt.Errorf("--always: the step %s needs a refusal to work from; these do not: %s",
				name, strings.Join(known, ", "))
		default:
			return fmt.Errorf("--always: %w", unknownName("step", name, known))
		}
	}
	return nil
}

// withoutNames returns the names that --without takes.
func withoutNames() []string {
	return slices.Concat(provider.RuleNames(), provider.StepNames(), []string{"recovery"})
}

func (f *ruleFlags) options() ([]provider.Option, error) {
	if err := f.check(); err != nil {
		return nil, err
	}
	opts := []provider.Option{
		provider.WithMaxBytes(f.maxBytes), provider.WithBudget(f.budget), provider.WithImageSide(f.imageSide),
		provider.WithImageBytes(f.imageBytes), provider.WithImagePixels(f.imagePixels),
		provider.Without(f.without...), provider.Always(f.always...),
	}
	opts = appendIf(opts, f.minimal, provider.Minimal())
	opts = appendIf(opts, f.dropOrphans, provider.DropOrphans())
	return opts, provider.Validate(opts...)
}

func appendIf(opts []provider.Option, wanted bool, opt provider.Option) []provider.Option {
	if !wanted {
		return opts
	}
	return append(opts, opt)
}

func checkMaxBytes(n int) error {
	if n < 1 || n > codec.MaxBytes {
		return fmt.Errorf("--max-bytes must be from 1 to %d", codec.MaxBytes)
	}
	return nil
}
