package heal

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/internal/lazyregexp"
	"github.com/turnwash/turnwash/provider/internal/apierror"
	"github.com/turnwash/turnwash/provider/internal/recovery"
)

const (
	// statedStatus finds an HTTP status in the text of a stored error, as in "400 {...}" or "status code: 400".
	statedStatus = lazyregexp.Regexp(`(?i)(?:^|(?:status|code|error)\w*"?[:= (]*)\s*([45]\d\d)\b`)
	// statedMessage finds the message of an error in JSON, and secret a key that the message repeats.
	statedMessage = lazyregexp.Regexp(`"message":\s*("(?:[^"\\]|\\.)+")`)
	secret        = lazyregexp.Regexp(`\b(sk-|AIza|Bearer |[Kk]ey=)[\w*.-]{6,}`)
)

// storedError classifies the error that a session ends in, or returns nil. Its status is 200 if the agent stored none.
func storedError(s *session.Summary) *apierror.Error {
	status := s.Status
	if stated := statedStatus.Compiled().FindStringSubmatch(s.Failure); status == 0 && stated != nil {
		status, _ = strconv.Atoi(stated[1])
	}
	if s.Failure == "" && status == 0 {
		return nil
	}
	return apierror.Read(cmp.Or(status, http.StatusOK), []byte(s.Failure))
}

// blamesHistory reports whether the provider refused the history. An error without an HTTP status may come from the
// agent itself, so it counts only if its words name a known fault.
func blamesHistory(e *apierror.Error) bool {
	return e != nil && !e.Final && (e.Kind != apierror.Unknown || e.Status != http.StatusOK && !e.Transient)
}

func isPassing(e *apierror.Error) bool {
	return e.Transient || e.Kind == apierror.RateLimit || e.Kind == apierror.Outage
}

func whyRefused(e *apierror.Error) string {
	switch {
	case recovery.IsTooLong(e):
		return "The provider refused its last request, because the history is too long."
	case e.Kind == apierror.Unknown:
		return "The provider refused its last request, and did not say why."
	}
	return fmt.Sprintf("The provider refused its last request (%s).", e.Kind)
}

// advice says what helps against an error that does not blame the history.
func advice(e *apierror.Error) string {
	switch {
	case e.Kind == apierror.Credentials:
		return "Sign in again, or check the key, its credit and its access to the model."
	case e.Kind == apierror.RateLimit:
		return "Wait for the limit to reset, or switch to another model or plan."
	case e.Kind == apierror.Moderation:
		return "The provider objects to what was said. Take that back, or start a new session."
	case isPassing(e):
		return "Try again later. If it lasts, check the network and the base URL, or resume it behind turnwash run."
	}
	return "Check the agent's model, settings and base URL against the error."
}

// quote returns the start of an error's message on one line, without any key.
func quote(failure string) string {
	const longest, deepest = 300, 3 // a gateway may wrap the provider's error in its own
	for range deepest {
		if stated := statedMessage.Compiled().FindStringSubmatch(failure); stated != nil {
			failure = chain.Value(stated[1]).String()
		}
	}
	failure = secret.Compiled().ReplaceAllString(strings.Join(strings.Fields(failure), " "), "${1}…")
	if len(failure) > longest {
		return strings.ToValidUTF8(failure[:longest], "") + "…"
	}
	return failure
}
