package provider_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider"
)

func TestWhatIsNotAboutTheHistoryIsPassedOn(t *testing.T) {
	const body = `{"model":"gpt-5.2","reasoning":{"effort":"low"},"input":[` + ask +
		`,{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"SEALED"},{"role":"assistant","content":"r"},` + ask + `]}`
	for message, status := range map[string]int{
		"The parameter `reasoning` specified in the request is not valid": http.StatusBadRequest,
		"'reasoning' cannot return reasoning details here":                http.StatusBadRequest,
		"input[1] must not be used: flagged":                              http.StatusBadRequest,
		"input[1] must wait":                                              http.StatusServiceUnavailable,
	} {
		p := newPicky("SEALED", status, message, provider.WithRecovery(), provider.WithFit())
		assert.Equal(t, message, p.ask(t, responsesURL, body))
		assert.Len(t, p.got, 1, message)
	}
}

func TestTooManyMessagesAreCutOnlyWithFit(t *testing.T) {
	const (
		reply   = `,{"role":"assistant","content":"r"},`
		message = "Invalid 'messages': array too long. Expected an array with maximum length 40, but got an array with length 63 instead."
	)
	body := chatWith("house", "", ask+`,{"role":"assistant","content":"OLD"},`+ask+strings.Repeat(reply+ask, 30))
	p := newPicky("OLD", http.StatusBadRequest, message, provider.WithRecovery())
	assert.Equal(t, message, p.ask(t, gatewayURL, body))
	assert.Len(t, p.got, 1)

	p = newPicky("OLD", http.StatusBadRequest, message, provider.WithFit())
	require.Equal(t, "accepted", p.ask(t, gatewayURL, body))
	assert.InDelta(t, 32, strings.Count(p.got[1], `"role"`), 8)
}
