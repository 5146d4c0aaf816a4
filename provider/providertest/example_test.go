package providertest_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"strings"

	"github.com/turnwash/turnwash/provider/providertest"
)

func ExampleCheck() {
	body := `{"input":[{"type":"function_call","call_id":"call_1","name":"ls","arguments":"{}"}]}`
	fmt.Println(providertest.Check("https://api.openai.com/v1/responses", []byte(body)))
	// Output: responses/unanswered-call: No tool output found for function call call_1.
}

func ExampleServer_Transport() {
	server := providertest.NewServer()
	defer server.Close()

	// The request never leaves loopback, and the server acts as Mistral.
	client := &http.Client{Transport: server.Transport()}
	body := `{"messages":[{"role":"user","content":"Hi"},{"role":"assistant","content":"Hello"}]}`
	resp, err := client.Post("https://api.mistral.ai/v1/chat/completions", "application/json", strings.NewReader(body))
	if err != nil {
		log.Print(err)
		return
	}
	defer resp.Body.Close()

	fmt.Println(resp.Status)
	fmt.Println(server.Requests()[0].Err)
	// Output:
	// 400 Bad Request
	// mistral/last-role: Expected last role User or Tool (or Assistant with prefix True) for serving but got assistant
}

func ExampleServer_Script() {
	server := providertest.NewServer()
	defer server.Close()
	server.Script(
		providertest.Answer{Calls: []providertest.Call{{Name: "weather", Arguments: `{"city":"Oslo"}`}}},
		providertest.Answer{Refusal: &providertest.Refusal{Status: http.StatusTooManyRequests, Message: "Slow down."}},
		providertest.Answer{Text: "It is raining."},
	)

	// A small agent loop, which runs tools and retries until the model has finished.
	type message struct {
		Role       string `json:"role"`
		Content    string `json:"content"`
		ToolCallID string `json:"tool_call_id,omitempty"`
		ToolCalls  []struct {
			ID       string            `json:"id"`
			Function map[string]string `json:"function"`
		} `json:"tool_calls,omitempty"`
	}
	history := []message{{Role: "user", Content: "Do I need a coat?"}}
	for {
		body, err := json.Marshal(map[string][]message{"messages": history})
		if err != nil {
			log.Print(err)
			return
		}
		resp, err := http.Post(server.URL+"/v1/chat/completions", "application/json", bytes.NewReader(body))
		if err != nil {
			log.Print(err)
			return
		}
		var completion struct{ Choices []struct{ Message message } }
		err = json.NewDecoder(resp.Body).Decode(&completion)
		resp.Body.Close()
		if resp.StatusCode == http.StatusTooManyRequests {
			fmt.Println("retry after", resp.Status)
			continue
		}
		if err != nil || resp.StatusCode != http.StatusOK {
			log.Print(resp.Status, err)
			return
		}

		reply := completion.Choices[0].Message
		if len(reply.ToolCalls) == 0 {
			fmt.Println(reply.Content)
			return
		}
		history = append(history, reply)
		for _, call := range reply.ToolCalls {
			fmt.Println("run", call.Function["name"], call.Function["arguments"])
			history = append(history, message{Role: "tool", ToolCallID: call.ID, Content: "rain"})
		}
	}
	// Output:
	// run weather {"city":"Oslo"}
	// retry after 429 Too Many Requests
	// It is raining.
}
