package sdktest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/genai"
	"google.golang.org/genai/interactions/models/apierrors"
	"google.golang.org/genai/interactions/models/interactions"
	"google.golang.org/genai/interactions/models/operations"
	"google.golang.org/genai/interactions/retry"

	"github.com/turnwash/turnwash/provider"
	"github.com/turnwash/turnwash/provider/providertest"
)

func userInput(text string) interactions.Step {
	return interactions.NewStep(interactions.UserInputStep{Content: []interactions.Content{interactions.NewContent(interactions.TextContent{Text: text})}})
}

// interact sends a history, and returns the steps of the reply.
func interact(ctx context.Context, s setup, history []interactions.Step, opts ...operations.Option) ([]interactions.Step, error) {
	config := &genai.ClientConfig{Backend: genai.BackendGeminiAPI, APIKey: dummyKey, HTTPOptions: genai.HTTPOptions{BaseURL: s.baseURL}}
	if s.turnwash {
		config.HTTPClient = &http.Client{Transport: provider.NewTransport(nil, s.options...)}
	}
	sdk, err := genai.NewClient(ctx, config)
	if err != nil {
		return nil, err
	}
	body := operations.NewCreateInteractionRequestBody(interactions.CreateModelInteraction{
		Model: "gemini-3.8-flash", Input: new(interactions.NewInteractionsInput(history)), Store: new(false), Stream: &s.stream,
	})
	response, err := sdk.Interactions.Create(ctx, operations.CreateInteractionRequest{Body: body}, opts...)
	if refusal, ok := errors.AsType[*apierrors.CreateInteractionClientError](err); ok {
		return nil, fmt.Errorf("status %d: %w", refusal.HTTPMeta.Response.StatusCode, err) // the SDK's error omits the status
	}
	if err != nil {
		return nil, err
	}
	if !s.stream {
		return response.Interaction.Steps, nil
	}
	stream := response.InteractionSSEStreamEvent
	defer stream.Close()
	var reply streamedSteps
	for stream.Next() {
		if err := reply.add(&stream.Value().Data); err != nil {
			return nil, err
		}
	}
	return reply.steps, stream.Err()
}

// streamedSteps assembles a reply's steps from the events of a stream. The SDK has no function for that.
type streamedSteps struct {
	steps     []interactions.Step
	arguments string
}

func (s *streamedSteps) add(event *interactions.InteractionSSEEvent) error {
	switch {
	case event.ErrorEvent != nil:
		return fmt.Errorf("%s: %s", *event.ErrorEvent.Error.Code, *event.ErrorEvent.Error.Message)
	case event.StepStart != nil:
		s.steps, s.arguments = append(s.steps, event.StepStart.Step), ""
	case event.StepStop != nil && s.arguments != "":
		return json.Unmarshal([]byte(s.arguments), &s.steps[len(s.steps)-1].FunctionCallStep.Arguments)
	case event.StepDelta != nil:
		switch step, delta := s.steps[event.StepDelta.Index], event.StepDelta.Delta; {
		case delta.TextDelta != nil:
			step.ModelOutputStep.Content = append(step.ModelOutputStep.Content, interactions.NewContent(interactions.TextContent{Text: delta.TextDelta.Text}))
		case delta.ThoughtSignatureDelta != nil:
			step.ThoughtStep.Signature = delta.ThoughtSignatureDelta.Signature
		case delta.ArgumentsDelta != nil:
			s.arguments += *delta.ArgumentsDelta.Arguments
		}
	}
	return nil
}

func textOfSteps(steps []interactions.Step) string {
	var text strings.Builder
	for _, step := range steps {
		for _, content := range step.ModelOutputStep.GetContent() {
			text.WriteString(content.TextContent.GetText())
		}
	}
	return text.String()
}

func sendInteractions(ctx context.Context, s setup) (string, error) {
	call := interactions.NewStep(interactions.FunctionCallStep{ID: callID, Name: toolName, Arguments: map[string]any{}})
	reply, err := interact(ctx, s, []interactions.Step{userInput(question), call, userInput(followUp)})
	return textOfSteps(reply), err
}

func interactionsLoop(t *testing.T, s setup) loopStep {
	s.turnwash = false
	history := []interactions.Step{userInput(question)}
	return func(ctx context.Context) (got providertest.Answer, _ error) {
		reply, err := interact(ctx, s, history, operations.WithRetries(retry.Config{Strategy: "none"}))
		if err != nil {
			return got, err
		}
		got.Text, history = textOfSteps(reply), append(history, reply...)
		for _, step := range reply {
			if call := step.FunctionCallStep; call != nil {
				arguments, err := json.Marshal(call.Arguments)
				require.NoError(t, err)
				got.Calls = append(got.Calls, providertest.Call{Name: call.Name, Arguments: string(arguments)})
				history = append(history, interactions.NewStep(interactions.FunctionResultStep{
					CallID: call.ID, Name: &call.Name, Result: interactions.FunctionResultStepResultUnion{Str: new(loopResult)},
				}))
			}
		}
		return got, nil
	}
}

func interactionsFeatures(*testing.T) (features []string) {
	for _, request := range []reflect.Type{reflect.TypeFor[interactions.CreateModelInteraction](), reflect.TypeFor[interactions.CreateAgentInteraction]()} {
		for name := range members(request) {
			features = append(features, name)
		}
	}
	for path, union := range map[string]reflect.Type{
		"input":                         reflect.TypeFor[interactions.Step](),
		"input[user_input].content":     reflect.TypeFor[interactions.Content](),
		"input[function_result].result": reflect.TypeFor[interactions.FunctionResultSubcontent](),
		"input[thought].summary":        reflect.TypeFor[interactions.ThoughtSummaryContent](),
	} {
		for variant := range union.Fields() {
			if variant.Tag.Get("union") == "member" {
				features = append(features, path+"["+members(variant.Type.Elem())["type"].Tag.Get("const")+"]")
			}
		}
	}
	return features
}
