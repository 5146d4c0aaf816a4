package provider

import (
	"context"
	"errors"
	"io"

	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/provider/internal/catalog"
)

// SanitizeSession repairs the active branch of a stored session for the target, and writes its messages to
// w, one on each line. It never writes to the session. The zero target means the model that the session used
// last.
//
// A file, or any reader with ReadAt and Seek, is read in place, starting at its current offset. Other input
// is first copied to a temporary file.
func SanitizeSession(ctx context.Context, w io.Writer, file io.Reader, target Target, opts ...Option) (Report, error) {
	c := newConfig(opts)
	report := Report{Target: c.target.or(target)}
	err := c.withSession(ctx, file, &report.Target, func(s *session.Session) error {
		report.Remarks = s.Remarks()
		view := session.View{OtherModel: catalog.OtherSigner(string(report.Target.API), report.Target.Model)}
		return s.Rewrite(ctx, w, codec.Run{Chain: c.preset(report.Target), OnChange: c.listener(&report)}, view)
	})
	return report, err
}

// withSession opens a session, fills in what target leaves empty from the session's last model, and calls
// use.
func (c *config) withSession(
	ctx context.Context, file io.Reader, target *Target, use func(*session.Session) error,
) (err error) {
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
		sameAPI := target.API == "" || target.API.format() == stored.usualAPI().format()
		sameProvider := catalog.CanonicalProvider(target.Provider) == catalog.CanonicalProvider(last.Provider)
		if sameAPI && (target.Provider == "" || sameProvider) {
			*target = target.or(stored)
		}
	}
	target.API = API(shortName(string(target.usualAPI())))
	target.Provider, target.Model = shortName(target.Provider), shortName(target.Model)
	return use(s)
}
