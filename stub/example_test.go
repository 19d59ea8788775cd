package stub_test

import (
	"fmt"
	"log"
	"net/http"
	"strings"

	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

func Example() {
	model, err := stub.New(stub.Config{Scenarios: []scenarios.Scenario{scenarios.Single("get_weather")}})
	if err != nil {
		log.Fatal(err)
	}
	defer model.Close()

	// This loop asks once, and never answers the call.
	client := &http.Client{Transport: model}
	resp, err := client.Post("https://api.openai.com/v1/chat/completions", "application/json", strings.NewReader(`{
		"model": "gpt-4.1", "messages": [{"role": "user", "content": "Weather in Paris?"}],
		"tools": [{"type": "function", "function": {"name": "get_weather"}}]}`))
	if err != nil {
		log.Fatal(err)
	}
	resp.Body.Close()

	verdict := model.Verdict()
	fmt.Println(verdict.Outcome, verdict.Findings[0].Rule)
	// Output: fail stalled
}

func ExampleCheckRequest() {
	exchange, err := stub.CheckRequest([]byte(`{"model": "claude-haiku-4-5", "max_tokens": 1024, "messages": [
		{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "toolu_1", "content": "18 C"}]}]}`), wire.Anthropic, stub.Rules{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(exchange.Findings[0])
	// Output:
	// step 1: orphan-result (refused): anthropic would answer 400
	//   the result for toolu_1 has no call before it
	//   at   /messages/0/content/0
	//   fix  add the assistant's turn to the history before its results, and trim only between whole rounds
	//   see  your serialiser, the likely cause
}
