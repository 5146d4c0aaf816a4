package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/cmd/turnwash/internal/config"
	"github.com/turnwash/turnwash/cmd/turnwash/internal/input"
	"github.com/turnwash/turnwash/provider"
)

// A job sanitizes inputs for one target. Each change goes to onChange as it is made, so the
// reports that the methods return list no changes.
type job struct {
	cmd      *cobra.Command
	target   provider.Target
	opts     []provider.Option
	maxBytes int
	onChange func(chain.Change)
	// noAPI is set if --url has an unknown path. Only a request can make up for that, by its shape.
	noAPI error
}

// bindJob gives cmd the flags for a target and its rules, and makes cmd call run with the job that they describe.
func bindJob(cmd *cobra.Command, run func(job job, args []string) error) {
	var to config.Target
	var rules config.Rules
	to.Register(cmd.Flags())
	rules.Register(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if warning := to.Misspelling(); warning != "" {
			announce(cmd, "warning: "+warning)
		}
		target, noAPI := to.Resolve()
		return run(job{cmd: cmd, target: target, opts: rules.Options(), maxBytes: rules.MaxBytes, noAPI: noAPI}, args)
	}
}

// options returns opts, with the option that calls onChange.
func (j job) options() []provider.Option {
	return append([]provider.Option{provider.OnChange(j.onChange)}, j.opts...)
}

// sanitize writes the sanitized form of a batch, a session or a single request to w.
func (j job) sanitize(w io.Writer, in *input.Input) (provider.Report, error) {
	switch {
	case in.IsBatch(j.maxBytes):
		return j.sanitizeBatch(w, in, func(provider.BatchEntry) {})
	case in.IsSession() && j.noAPI != nil:
		return provider.Report{Target: j.target}, j.noAPI
	case in.IsSession():
		progress, erase := showProgress(j.cmd.ErrOrStderr(), in.Name)
		defer erase()
		report, err := provider.SanitizeSession(j.cmd.Context(), w, in.Session(progress), j.target, j.options()...)
		return report, named(in.Name, err)
	}
	body, err := in.ReadAll(j.maxBytes)
	if err != nil {
		return provider.Report{Target: j.target}, named(in.Name, err)
	}
	return j.sanitizeRequest(w, in.Name, body)
}

func (j job) sanitizeRequest(w io.Writer, name string, body []byte) (provider.Report, error) {
	const largeRequest = 2 << 20 // below this, collecting often would save little memory and slow a screenshot down
	if len(body) >= largeRequest {
		debug.SetGCPercent(20) // most of the heap is an index without pointers, and cheap to collect
	}
	syntaxErr := make(chan error, 1)
	go func() { syntaxErr <- input.CheckSyntax(body) }()
	out, report, err := provider.Sanitize(j.cmd.Context(), nil, body, j.target, j.options()...)
	if err = cmp.Or(err, <-syntaxErr); err != nil {
		return provider.Report{Target: j.target}, named(name, input.WithLineAndColumn(body, err))
	}
	_, err = w.Write(out)
	return report, err
}

// sanitizeBatch writes the sanitized batch to w, and names each malformed entry on standard error.
// It calls after when an entry's changes have gone to onChange.
func (j job) sanitizeBatch(w io.Writer, in *input.Input, after func(provider.BatchEntry)) (provider.Report, error) {
	report, err := provider.SanitizeBatch(j.cmd.Context(), w, in.Text, j.target, func(entry provider.BatchEntry) {
		after(entry)
		if err := entryError(entry); err != nil {
			announce(j.cmd, named(fmt.Sprintf("%s: %v passes untouched", in.Name, entry), err))
		}
	}, j.options()...)
	return report, named(in.Name, err)
}

// entryError returns why an entry of a batch is malformed, or nil. An entry for another
// endpoint, such as embeddings, is skipped too, but is not malformed.
func entryError(entry provider.BatchEntry) error {
	if errors.Is(entry.Skipped, provider.ErrUnrecognized) {
		return nil
	}
	return entry.Skipped
}
