package provider

import (
	"context"
	"net/http"
	"slices"
	"unique"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/provider/internal/httpbody"
	"github.com/turnwash/turnwash/provider/internal/recovery"
)

// An Option changes how a transcript is sanitized.
type Option func(*config)

// settings are the options that the built-in rules depend on. They are part of the key of the cache of
// presets, so they must be comparable.
type settings struct {
	minimal, dropOrphans, forStorage bool
	checksForm                       bool // a request in another API's form is an error
	// replaying is the scope of the input of [Replay], and otherwise zero. idlessInput is set if that input's
	// format lets calls go without ids.
	replaying   chain.Scope
	idlessInput bool
	// extraRules is set if rules from outside the table may run first, and add turns that the input lacks.
	extraRules   bool
	placeholders unique.Handle[Placeholders]
	budget       Budget
	always       string // the names given to [Always], separated by spaces

	imageSide, imageBytes int
	imagePixels           int64
	imageCache            *mw.ImageCache
}

type config struct {
	settings
	target    Target
	first     []chain.Rule
	customize []func(Target, chain.Chain) chain.Chain
	own       []string // the names of the caller's rules, with "" for any that [WithPreset] may add
	failure   failureMode
	without   []string
	maxBytes  int
	onChange  func(chain.Change)
	// onWrongName is set only by [Validate].
	onWrongName func(error)

	// These are for transports only.
	onReport      hooks
	dryRun        bool
	byShape       bool
	resign        func(req *http.Request, body []byte) error
	memoryBudget  *httpbody.Budget // nil for no limit
	onRefusedBody func(context.Context, Report, []byte, []byte)
	onRefusal     hooks
	allowed       recovery.Cost // the most that a step may give up
	remedies      []Remedy
	attempts      int
	onRecovered   hooks
	lessons       *recovery.Store // nil if nothing is ever retried
}

func newConfig(opts []Option) *config {
	c := &config{maxBytes: codec.DefaultMaxBytes, allowed: recovery.Shape, settings: settings{
		placeholders: noPlaceholders,
		imageSide:    DefaultImageSide, imagePixels: DefaultImagePixels, imageCache: sharedImageCache,
	}}
	for _, opt := range opts {
		opt(c)
	}
	if c.dryRun || c.attempts == 1 || slices.Contains(c.without, recoveryRule) {
		c.lessons = nil
	} else if c.lessons == nil {
		c.lessons = new(recovery.Store)
	}
	if c.forStorage {
		c.always = "" // those steps are for one server
	}
	c.extraRules = len(c.first)+len(c.customize)+len(c.always) > 0
	return c
}

// Minimal keeps only the rules for what the target is known to refuse. A request that the target would
// accept then comes out byte for byte the same.
func Minimal() Option { return func(c *config) { c.minimal = true } }

// DropOrphans removes a result that has no call, instead of keeping it as user text.
func DropOrphans() Option { return func(c *config) { c.dropOrphans = true } }

// Placeholders are the texts that rules write into a transcript. An empty field keeps its default, which
// docs/rules.md lists.
type Placeholders = mw.Placeholders

var noPlaceholders = unique.Make(Placeholders{})

// WithPlaceholders replaces the texts that rules write.
func WithPlaceholders(p Placeholders) Option {
	handle := unique.Make(p)
	return func(c *config) { c.placeholders = handle }
}

// WithTarget states what cannot be detected, such as the provider behind a private gateway, or that a model
// reasons. The fields of t that are not empty override what is detected.
func WithTarget(t Target) Option { return func(c *config) { c.target = t } }

// DetectByShape makes a transport repair a history that is posted to an unknown path, if the body fits
// exactly one API. The transport then reads every POST that may hold a history. A body that fits several
// APIs is reported with a [TargetError]; use [WithTarget] to say which is meant.
func DetectByShape() Option { return func(c *config) { c.byShape = true } }

// WithMaxBytes limits the size of a request, and of a line of a session. The
// default is [codec.DefaultMaxBytes], and the most is [codec.MaxBytes].
func WithMaxBytes(n int) Option {
	return func(c *config) {
		if n > 0 {
			c.maxBytes = min(n, codec.MaxBytes)
		}
	}
}

// WithMemory makes new requests wait while the requests in flight use about this many bytes. Transports that
// are given the same Option value share the limit. A request's memory is counted as its body arrives, and
// until the answer starts. A request that has waited a minute fails with [ErrBusy]. Zero, the default, means
// no limit.
func WithMemory(bytes int64) Option {
	budget := httpbody.NewBudget(bytes)
	return func(c *config) { c.memoryBudget = budget }
}

// OnChange hands each change to receive during the run, instead of collecting it
// in the report. That keeps memory flat on a session of any size. Several
// receivers are called in order.
func OnChange(receive func(chain.Change)) Option {
	return func(c *config) {
		switch earlier := c.onChange; {
		case earlier == nil:
			c.onChange = receive
		case receive != nil:
			c.onChange = func(change chain.Change) {
				earlier(change)
				receive(change)
			}
		}
	}
}

// DryRun makes a transport report what it would change, but send the original.
func DryRun() Option { return func(c *config) { c.dryRun = true } }

// OnReport makes a transport call hook, with the request's context, before it sends a request and again
// before each retry. The hook may be called from several goroutines at once. [LogTo] returns a hook that
// logs. Several hooks are called in order.
func OnReport(hook func(context.Context, Report)) Option {
	return func(c *config) { c.onReport.add(hook) }
}

// hooks are the caller's functions for one sort of report. The list is nil if there are none.
type hooks []func(context.Context, Report)

func (h *hooks) add(hook func(context.Context, Report)) {
	if hook != nil {
		*h = append(*h, hook)
	}
}

func (h hooks) call(ctx context.Context, r Report) {
	for _, hook := range h {
		hook(ctx, r)
	}
}
