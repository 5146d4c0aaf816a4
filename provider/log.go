package provider

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"
)

// LogTo returns a hook for [OnReport], [OnRecovered] and [OnRefusal]. It logs at level Info each request in
// which a fault was mended or a budget cut something, with a count for each rule. It logs at level Warn each
// request that was sent unrepaired or was refused. All others are logged at level Debug.
//
// A client sends the same old damage again on every turn of a conversation, so a request also drops to level
// Debug if the hook has logged all its faults and cuts before. To know that, the hook keeps a bounded number
// of hashes, so create it once and reuse it.
func LogTo(logger *slog.Logger) func(context.Context, Report) {
	var logged loggedChanges
	return func(ctx context.Context, r Report) {
		level, message := r.logLine()
		if !logger.Enabled(ctx, level) {
			return
		}
		// The changes of a retry are remembered too, because later turns repeat them.
		isRepeat := level == slog.LevelInfo && !logged.note(ctx, &r) && r.Retry == "" && !r.Recovered
		if isRepeat {
			level = slog.LevelDebug
		}
		if !logger.Enabled(ctx, level) {
			return
		}
		attrs := []slog.Attr{
			slog.String("provider", r.Target.Provider), slog.String("api", string(r.Target.API)),
			slog.String("model", r.Target.Model),
		}
		add := func(wanted bool, more ...slog.Attr) {
			if wanted {
				attrs = append(attrs, more...)
			}
		}
		if r.Skipped != nil {
			attrs = append(attrs, slog.String("reason", r.Skipped.Error()))
		}
		if skipped := r.SkippedEntries; len(skipped) > 0 {
			attrs = append(attrs, slog.Int("skipped_entries", len(skipped)),
				slog.String("first_skipped", skipped[0].String()+": "+skipped[0].SkipReason))
		}
		add(r.Retry != "", slog.String("fault", r.Retry))
		add(r.Steps != nil, slog.String("steps", strings.Join(r.Steps, ",")))
		add(r.Retry != "" && r.Refusal == nil, slog.Int("attempts", r.Attempt))
		if refused := r.Refusal; refused != nil {
			const advice = "no form of the history passed; look at the request's tools and settings, or allow more steps"
			attrs = append(attrs, slog.Int("status", refused.Status), slog.String("kind", refused.Kind),
				slog.Int("attempts", refused.Attempts))
			add(refused.Message >= 0, slog.Int("message", refused.Message), slog.Int("block", refused.Block))
			add(refused.Exhausted, slog.String("advice", advice))
		}
		cut, faults, counts := r.Cut(), r.Faults(), make(map[string]int)
		add(cut > 0, slog.Int("cut_bytes", cut))
		add(r.OverLimit > 0, slog.Int("limit", r.OverLimit))
		for _, change := range r.Changes {
			counts[change.Rule]++
		}
		var rules []slog.Attr
		for _, rule := range slices.Sorted(maps.Keys(counts)) {
			rules = append(rules, slog.Int(rule, counts[rule]))
		}
		attrs = append(attrs, slog.GroupAttrs("changes", rules...))
		add(r.Changed(), slog.Int("faults", faults), slog.Int("tidying", len(r.Changes)-faults))
		add(isRepeat, slog.Bool("repeated", true))
		logger.LogAttrs(ctx, level, message, attrs...)
	}
}

// logLine returns the level and the message with which to log a report.
func (r Report) logLine() (slog.Level, string) {
	switch {
	case r.Refusal != nil:
		return slog.LevelWarn, "request refused"
	case errors.Is(r.Skipped, ErrUnrecognized):
		return slog.LevelDebug, "request passed through"
	case r.NotSent:
		return slog.LevelWarn, "request not sent"
	case r.Skipped != nil:
		return slog.LevelWarn, "request sent untouched"
	case len(r.SkippedEntries) > 0:
		return slog.LevelWarn, "batch has entries that were sent untouched"
	case r.Recovered:
		return slog.LevelInfo, "request recovered"
	case r.Retry != "":
		return slog.LevelInfo, "request retried"
	case r.OverLimit > 0:
		return slog.LevelWarn, "request is too large"
	case !r.Changed():
		return slog.LevelDebug, "request is sound"
	case r.Faults() == 0 && r.Cut() == 0 && r.DryRun:
		return slog.LevelDebug, "request would be tidied"
	case r.Faults() == 0 && r.Cut() == 0:
		return slog.LevelDebug, "request tidied"
	case r.DryRun:
		return slog.LevelInfo, "request would be repaired"
	default:
		return slog.LevelInfo, "request repaired"
	}
}
