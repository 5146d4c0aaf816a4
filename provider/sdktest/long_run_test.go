package sdktest

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"image"
	"image/png"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider"
	"github.com/turnwash/turnwash/provider/providertest"
)

func screenshot(t *testing.T, turn int) string {
	t.Helper()
	picture := image.NewGray(image.Rect(0, 0, 64, 48))
	_, err := rand.NewChaCha8([32]byte{byte(turn), byte(turn >> 8)}).Read(picture.Pix)
	require.NoError(t, err)
	var file bytes.Buffer
	require.NoError(t, png.Encode(&file, picture))
	return base64.StdEncoding.EncodeToString(file.Bytes())
}

// An agent takes screenshots until it outgrows a limit on bytes, and then reads files
// until it outgrows one on tokens. Neither limit is known beforehand.
func TestALongRunIsNeverStuck(t *testing.T) {
	const turns = 300
	fake := providertest.NewServer()
	defer fake.Close()
	fake.SetLimits(providertest.Limits{Bytes: 360_000, Tokens: 85_000})
	fake.ScriptFunc(func(int, providertest.Request) providertest.Answer {
		return providertest.Answer{Text: "Looking.", Calls: []providertest.Call{{Name: "look"}}}
	})
	retried := make(map[string]int)
	client := anthropic.NewClient(option.WithBaseURL(fake.URL), option.WithAPIKey(dummyKey), option.WithMaxRetries(0),
		option.WithMiddleware(provider.Middleware(provider.WithRecovery(), provider.WithFit(),
			provider.OnRecovered(func(_ context.Context, r provider.Report) { retried[strings.Join(r.Steps, ",")]++ }))))

	history := []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock("Tidy the desktop."))}
	var previous []json.RawMessage
	withRetry, samePrefix := 0, 0
	for turn := range turns {
		before := len(fake.Requests())
		reply, err := client.Messages.New(t.Context(), anthropic.MessageNewParams{Model: claude, MaxTokens: 64, Messages: history})
		require.NoError(t, err, "turn %d", turn)
		requests := fake.Requests()
		if len(requests) > before+1 {
			withRetry++
		}
		var sent struct{ Messages []json.RawMessage }
		require.NoError(t, json.Unmarshal(requests[len(requests)-1].Body, &sent))
		if len(sent.Messages) >= len(previous) && slices.EqualFunc(previous, sent.Messages[:len(previous)], slices.Equal) {
			samePrefix++
		}
		previous = sent.Messages

		result := anthropic.NewToolResultBlock(reply.Content[1].ID, strings.Repeat("a line of a file\n", 1+turn/150*100), false)
		if turn < 150 || turn%3 == 0 {
			result.OfToolResult.Content = append(result.OfToolResult.Content, anthropic.ToolResultBlockParamContentUnion{
				OfImage: anthropic.NewImageBlockBase64("image/png", screenshot(t, turn)).OfImage,
			})
		}
		history = append(history, reply.ToParam(), anthropic.NewUserMessage(result))
	}
	t.Logf("%d turns needed a retry (%v), and %d kept the prefix", withRetry, retried, samePrefix)
	assert.Positive(t, retried["fewer-bytes"])
	assert.Positive(t, retried["fewer-bytes,cut"])
	assert.LessOrEqual(t, withRetry, turns*3/100, "each new limit takes two refused turns to learn")
	assert.GreaterOrEqual(t, samePrefix, turns*90/100)
}
