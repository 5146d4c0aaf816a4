package providertest_test

import (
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
