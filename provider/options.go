package provider

import (
	"context"
	"net/http"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
)

// An Option changes how a transcript is sanitized.
type Option func(*config)

// settings are the options that a preset depends on. They are part of its cache key.
type settings struct {
	minimal     bool
	dropOrphans bool
	texts       *Placeholders
	images      imageSettings
}

type config struct {
	settings
	target    Target
	customize []func(Target, chain.Chain) chain.Chain
	without   []string
	maxBytes  int
	onChange  func(chain.Change)

	// These are for transports only.
	onReport func(context.Context, Report)
	dryRun   bool
	resign   func(req *http.Request, body []byte) error
	refused  *refusals // nil without recovery
}

var defaultTexts = Placeholders{}.withDefaults()

func newConfig(opts []Option) *config {
	c := &config{settings: settings{texts: &defaultTexts, images: defaultImages}, maxBytes: codec.DefaultMaxBytes}
	for _, opt := range opts {
		opt(c)
	}
	return c
}

// Minimal keeps only the rules for what the target is known to refuse, so that a
// request it would accept comes out byte for byte.
func Minimal() Option { return func(c *config) { c.minimal = true } }

// DropOrphans removes a result that has no call, instead of keeping it as user text.
func DropOrphans() Option { return func(c *config) { c.dropOrphans = true } }

// WithPlaceholders replaces the texts that rules write.
func WithPlaceholders(p Placeholders) Option {
	p = p.withDefaults()
	return func(c *config) { c.texts = &p }
}

// WithTarget states what cannot be detected, such as who is behind a private
// gateway, or that a model reasons. Its fields that are not empty win.
func WithTarget(t Target) Option { return func(c *config) { c.target = t } }

// WithPreset lets choose amend or replace the rules for each target. It is
// called for every transcript, possibly from several goroutines at once.
func WithPreset(choose func(t Target, preset chain.Chain) chain.Chain) Option {
	return func(c *config) { c.customize = append(c.customize, choose) }
}

// WithRules adds rules after those of the preset.
func WithRules(rules ...chain.Rule) Option {
	return WithPreset(func(_ Target, preset chain.Chain) chain.Chain { return preset.Append(rules...) })
}

// Without switches off the rules with these names.
func Without(names ...string) Option {
	return func(c *config) { c.without = append(c.without, names...) }
}

// WithMaxBytes limits the size of a request, and of a line of a session. The
// default is [codec.DefaultMaxBytes], and the most is [codec.MaxBytes].
func WithMaxBytes(n int) Option {
	return func(c *config) {
		if n > 0 {
			c.maxBytes = min(n, codec.MaxBytes)
		}
	}
}

// OnChange hands each change to receive as it is made, instead of collecting it
// in the report. That keeps memory flat on a session of any size.
func OnChange(receive func(chain.Change)) Option { return func(c *config) { c.onChange = receive } }

// DryRun has a transport report what it would change, and send the original.
func DryRun() Option { return func(c *config) { c.dryRun = true } }

// OnReport has a transport call hook before it sends a request, and again before
// a retry, with the request's context. It may be called from several goroutines
// at once. [LogTo] is a ready one.
func OnReport(hook func(context.Context, Report)) Option {
	return func(c *config) { c.onReport = hook }
}
