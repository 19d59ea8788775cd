package wire_test

import (
	"fmt"

	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// A request reads the same whichever API it was written for.
func ExampleRequest() {
	exchange, err := stub.CheckRequest([]byte(`{"model": "claude-sonnet-4-5", "max_tokens": 100, "messages": [
		{"role": "user", "content": "Weather in Paris?"},
		{"role": "assistant", "content": [{"type": "tool_use", "id": "toolu_1", "name": "get_weather", "input": {"city":"Paris"}}]},
		{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "toolu_1", "content": "18 °C"}]}
	]}`), wire.Anthropic, stub.Rules{})
	if err != nil {
		panic(err)
	}
	req := exchange.Request
	fmt.Println(req.Opening())
	fmt.Println(req.Calls()[0].Name, req.Calls()[0].Arguments)
	fmt.Println(req.Results()[0].Content, "at", req.Path(req.Messages[2].Parts[0].At))
	// Output:
	// Weather in Paris?
	// get_weather {"city":"Paris"}
	// 18 °C at /messages/2/content/0
}
