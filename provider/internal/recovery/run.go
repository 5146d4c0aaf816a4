package recovery

import (
	"cmp"
	"maps"
	"sync/atomic"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/turnwash/turnwash/chain"
	api "github.com/turnwash/turnwash/provider/internal/apierror"
)

// The limits of one search.
const (
	plainAttempts, lossyAttempts = 8, 16
	maxTime                      = time.Minute
	maxBytes                     = 256 << 20
	// pause is how long the SDKs wait before their first retry. A provider may ask for up to maxPause.
	pause, maxPause = 500 * time.Millisecond, 10 * time.Second
	// crashesToRefuse is how often one history must get a bare 500 before that counts as a refusal.
	crashesToRefuse = 3
)

// A progress is how far the search of one history has come. With it, the caller's next try goes on where a
// rate limit or a timeout has ended this one.
type progress struct {
	expires time.Time
	crashes int
	refused map[uint64]*Attempt // by the fingerprint of the body, with only what a search reads of the refusal
}

// A Sender makes and sends the attempts of a search.
type Sender interface {
	// Prepare fills in the Body, Rules and Used of an attempt, and reports whether it could.
	Prepare(*Attempt) bool
	// Send sends the attempt that was prepared last, and fills in its Failure and Error. It calls accepted
	// once the response has output. The attempt before it had this error.
	Send(previous *api.Error, accepted func())
}

// Run tries other forms after first was refused, until the response is no refusal of the history. It reports
// whether the last attempt's response is such a one, and if not, whether there is nothing left to try.
func (s *Search) Run(first *Attempt, sender Sender) (answered, exhausted bool) {
	if !s.Begin(first) {
		return false, false
	}
	var p progress
	edit(s.Store, &s.Store.searches, s.history.whole(), func(old *progress) {
		if time.Now().Before(old.expires) {
			p = *old
		}
	})
	p.refused = maps.Collect(maps.All(p.refused))
	var isCured atomic.Bool
	defer func() {
		if p.expires = time.Now().Add(shortLifetime); isCured.Load() {
			p = progress{}
		}
		edit(s.Store, &s.Store.searches, s.history.whole(), func(old *progress) { *old = p })
	}()
	if !s.isRefusal(first, &p) {
		return false, false
	}
	s.isConfirmed = len(p.refused) > 0 || first.Error.Bare || first.Failure.Lasting
	usual := plainAttempts
	if s.Cost > Shape {
		usual = lossyAttempts
	}
	limit, began, latest, size := cmp.Or(s.Policy.Attempts, usual), time.Now(), first, len(first.Body)
	sent, forms := 1, map[uint64]bool{xxhash.Sum64(first.Body): true}
	for a := range s.Attempts(first) {
		if !sender.Prepare(a) {
			continue
		}
		form := xxhash.Sum64(a.Body)
		if forms[form] && !a.Repeats {
			continue
		}
		if forms[form] = true; p.refused[form] != nil {
			a.Error, a.remedies = p.refused[form].Error, p.refused[form].remedies
			continue
		}
		if size += len(a.Body); sent >= limit || size > maxBytes || time.Since(began) > maxTime {
			if 1+len(p.refused) < max(limit, usual) { // the caller's next try goes on from here
				return false, sent >= limit && latest != first && !latest.Repeats
			}
			break
		}
		if latest.Failure.Release(); a.Repeats && !s.wait(cmp.Or(first.Failure.RetryAfter, pause)) {
			return false, false
		}
		sender.Send(latest.Error, func() {
			isCured.Store(true)
			s.accepted(a)
		})
		if sent, latest = sent+1, a; a.Error == nil || !s.isRefusal(a, &p) {
			return true, false
		}
		p.refused[form] = &Attempt{Error: a.Error, remedies: a.remedies}
	}
	if exhausted = len(p.refused) > 0 && s.Context.Err() == nil; exhausted && s.failure.Fault != s.fault {
		s.failed()
	}
	return false, exhausted || s.failure.Fault == s.fault
}

// Begin reads the history unless that has been done, and reports whether a search can follow the failure of
// first. It cannot if the history is empty, or if nothing could mend that failure.
func (s *Search) Begin(first *Attempt) bool {
	if !s.mayBeMended(first) && !first.Error.Bare {
		return false
	}
	if s.history == nil {
		s.always = true
		s.walk(s.Body, chain.New(chain.Rule{Middleware: s.Wrap}), func(*chain.Turn) {})
	}
	return s.history != nil
}

// mayBeMended reports whether a step, or a remedy of the caller, could mend an attempt's failure. The remedies are
// not asked if its code says that it is a safety stop.
func (s *Search) mayBeMended(a *Attempt) bool {
	if !a.Error.SafetyStop && !a.matched {
		a.remedies, a.matched = s.Remedies(a.Failure), true
	}
	return !a.Error.Final || a.remedies != nil || s.settings(a) != nil
}

// isRefusal reports whether an attempt's failure allows another attempt. A bare 500 is an outage, until one
// history keeps getting it: a self-hosted server answers so when a chat template throws.
func (s *Search) isRefusal(a *Attempt, p *progress) bool {
	if a.Error.Bare {
		if p.crashes++; p.crashes >= crashesToRefuse || s.suspicion.Crashes {
			a.Error.Final, a.Error.Kind = false, api.Unknown
		}
	}
	return s.mayBeMended(a)
}

// wait reports false if the request's context ends first, or if the wait is too long to hold the caller up.
func (s *Search) wait(d time.Duration) bool {
	if d > maxPause {
		return false
	}
	select {
	case <-time.After(d):
		return true
	case <-s.Context.Done():
		return false
	}
}
