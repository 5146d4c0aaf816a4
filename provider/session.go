package provider

import (
	"context"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/session"
)

// SanitizeSession writes to w the messages of a stored session's active branch,
// one on each line, as the target will accept them. It never writes to the
// session. The zero target means the model that the session used last.
//
// A file, or any reader with ReadAt and Seek, is read by offset from where it
// stands. Other input is spooled to a temporary file.
func SanitizeSession(ctx context.Context, w io.Writer, file io.Reader, target Target, opts ...Option) (Report, error) {
	c := newConfig(opts)
	report := Report{Target: c.target.or(target)}
	err := c.withSession(ctx, file, &report.Target, func(s *session.Session) (err error) {
		c.collect(&report, func(onChange func(chain.Change)) {
			run := codec.Run{Chain: c.preset(report.Target), OnChange: onChange}
			err = s.Rewrite(ctx, w, run, session.View{OtherModel: otherSigner(report.Target)})
		})
		return err
	})
	return report, err
}

// withSession opens a session, completes the target from it, and calls use.
func (c *config) withSession(ctx context.Context, file io.Reader, target *Target, use func(*session.Session) error) (err error) {
	defer recoverRule(&err)
	s, err := session.Open(ctx, file, c.maxBytes)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	if target.Model == "" || target.Provider == "" && target.API == "" {
		last, err := s.LastModel()
		if err != nil {
			return err
		}
		stored := Target{Provider: last.Provider, API: API(last.API), Model: last.ID}
		sameAPI := target.API == "" || target.API.format() == stored.resolvedAPI().format()
		if sameAPI && (target.Provider == "" || canonicalProvider(target.Provider) == canonicalProvider(last.Provider)) {
			*target = target.or(stored)
		}
	}
	target.API = target.resolvedAPI()
	return use(s)
}

// otherSigner returns the test for a model whose signatures the target cannot
// verify. Claude takes those of other Claude models, and a turn that names no
// model gets the benefit of the doubt.
func otherSigner(target Target) func(session.Model) bool {
	return func(m session.Model) bool {
		if m.ID == "" {
			return false
		}
		if target.API.format() != Responses {
			return !strings.Contains(strings.ToLower(m.ID), "claude") || !sameFamily(API(m.API), target.API)
		}
		return target.Model != "" && !madeBy(target, m)
	}
}

// madeBy reports whether a stored model is the target's, through an API whose
// signatures the target's API takes.
func madeBy(target Target, m session.Model) bool {
	return baseModel(m.ID) == baseModel(target.Model) && sameFamily(API(m.API), target.API)
}

func sameFamily(stored, target API) bool {
	anthropicOrConverse := func(a API) bool { return a == AnthropicMessages || a == Converse }
	return !stored.Known() || stored.format() == target.format() || anthropicOrConverse(stored) && anthropicOrConverse(target)
}

// packaging is what clouds and gateways put around a model's id.
var packaging = regexp.MustCompile(`^([a-z-]+\.)?anthropic\.|[-@](\d{8}|\d{4}-\d\d-\d\d)|-v\d(:\d)?$`)

func baseModel(id string) string {
	id = strings.ToLower(id)
	return packaging.ReplaceAllString(id[strings.LastIndexByte(id, '/')+1:], "")
}
