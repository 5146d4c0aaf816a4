package sdktest

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider"
	"github.com/turnwash/turnwash/provider/providertest"
)

func TestAnthropicBatch(t *testing.T) {
	refused := make(chan []string, 1)
	baseURL := serve(t, func(w http.ResponseWriter, req *http.Request) {
		var batch struct {
			Requests []struct {
				ID     string `json:"custom_id"`
				Params json.RawMessage
			}
		}
		assert.NoError(t, json.NewDecoder(req.Body).Decode(&batch))
		assert.Len(t, batch.Requests, 2)
		var ids []string
		for _, entry := range batch.Requests {
			if providertest.Check("http://"+req.Host+"/v1/messages", entry.Params) != nil {
				ids = append(ids, entry.ID)
			}
		}
		refused <- ids
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"id":"msgbatch_1","type":"message_batch","processing_status":"in_progress"}`)
	})
	entry := func(id string, messages []anthropic.MessageParam) anthropic.MessageBatchNewParamsRequest {
		params := anthropic.MessageBatchNewParamsRequestParams{Model: claude, MaxTokens: 64, Messages: messages}
		return anthropic.MessageBatchNewParamsRequest{CustomID: id, Params: params}
	}
	params := anthropic.MessageBatchNewParams{Requests: []anthropic.MessageBatchNewParamsRequest{
		entry("sound", lostResultForClaude()[:1]), entry("lost", lostResultForClaude()),
	}}
	sdk := anthropic.NewClient(option.WithoutEnvironmentDefaults(), option.WithAPIKey(dummyKey), option.WithBaseURL(baseURL))

	_, err := sdk.Messages.Batches.New(t.Context(), params)
	require.NoError(t, err)
	assert.Equal(t, []string{"lost"}, <-refused)

	var report provider.Report
	keepReport := provider.OnReport(func(_ context.Context, r provider.Report) { report = r })
	repair := provider.Middleware(keepReport)
	batch, err := sdk.Messages.Batches.New(t.Context(), params, option.WithMiddleware(repair))
	require.NoError(t, err)
	assert.Equal(t, "msgbatch_1", batch.ID)
	assert.Empty(t, <-refused)
	require.NotEmpty(t, report.Changes)
	for _, change := range report.Changes {
		assert.Equal(t, "lost", change.CustomID)
	}
}
