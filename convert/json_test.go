package convert_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/convert"
	"github.com/steptwo/steptwo/internal/golden"
	"github.com/steptwo/steptwo/stub/wire"
)

const (
	citySchema = `{"type":"object","properties":{"city":{"type":"string"}}}`
	chatTool   = `{"type":"function","function":{"name":"f","parameters":` + citySchema + `}}`
	chatRound  = `{"role":"user","content":"Go"},{"role":"assistant","content":"","tool_calls":[{"id":"call_1","type":"function","function":{"name":"f","arguments":"{\"n\":1.10}"}}]},{"role":"tool","tool_call_id":"call_1","content":"ok"}`
	loose      = `{"name":"f","parameters":{"type":"object","properties":{"n":{"type":"integer","minimum":1},"u":{"type":"string","enum":["c"]},"v":{"oneOf":[{"type":"string"},{"type":"number"}]}},"required":["v"]}}`
	thought    = `{"model":"claude-opus-4-5","max_tokens":9000,"thinking":{"type":"enabled","budget_tokens":2000},"tools":[{"name":"f","input_schema":{"type":"object"}}],"messages":[{"role":"user","content":"Go"},{"role":"assistant","content":[{"type":"thinking","thinking":"Hm","signature":"c2ln"},{"type":"tool_use","id":"toolu_1","name":"f","input":{}}]},{"role":"user","content":[{"type":"tool_result","tool_use_id":"toolu_1","is_error":true,"content":[{"type":"text","text":"No"},{"type":"image","source":{"type":"base64","media_type":"image/png","data":"iVBORw0KGgo="}}]}]}]}`
)

func to(name wire.API) convert.Options { return convert.Options{To: name} }

var conversions = []struct {
	name    string
	options convert.Options
	in      string
}{
	{"legacy definitions and choice", to(wire.OpenAIChat), `{"functions":[{"name":"f","parameters":` + citySchema + `}],"function_call":{"name":"f"}}`},
	{"a demanded single call", to(wire.Anthropic), `{"tools":[` + chatTool + `],"tool_choice":"required","parallel_tool_calls":false}`},
	{"a choice that Ollama lacks", to(wire.Ollama), `{"tools":[` + chatTool + `],"tool_choice":"required","parallel_tool_calls":false}`},
	{"a ban that Bedrock lacks", to(wire.Bedrock), `{"tools":[` + chatTool + `],"tool_choice":"none"}`},
	{"MCP in its envelope", to(wire.Anthropic), `{"jsonrpc":"2.0","id":1,"result":{"tools":[{"name":"f","title":"f","inputSchema":` + citySchema + `,"annotations":{"readOnlyHint":true}}]}}`},
	{"MCP to Gemini", to(wire.Gemini), `[{"name":"f","inputSchema":` + citySchema + `}]`},
	{"one tool with extras", to(wire.OpenAIResponses), `{"name":"f","input_schema":` + citySchema + `,"input_examples":[{"city":"f"}]}`},
	{"Gemini's dialect", to(wire.Anthropic), `[{"function_declarations":[{"name":"f","parameters":{"type":"OBJECT","properties":{"a":{"type":"STRING","nullable":true}}}}]},{"googleSearch":{}}]`},
	{"a bare Gemini declaration", to(wire.OpenAIChat), `{"name":"f","parameters":{"type":"OBJECT","properties":{"a":{"type":"STRING"}}}}`},
	{"a name that is refused", to(wire.Bedrock), `[{"name":"files.read","description":"Reads"}]`},
	{"strict for OpenAI", convert.Options{To: wire.OpenAIChat, StrictSchemas: true}, loose},
	{"strict for Anthropic", convert.Options{To: wire.Anthropic, StrictSchemas: true}, loose},
	{"a map cannot be strict", convert.Options{To: wire.OpenAIResponses, StrictSchemas: true}, `{"name":"f","parameters":{"type":"object","properties":{"m":{"type":"object"}}}}`},
	{"strict that does not carry", to(wire.OpenAIChat), `[{"name":"f","strict":true,"input_schema":{"type":"object","properties":{"a":{"type":"string"}},"additionalProperties":false}}]`},
	{"a transcript gets no model", to(wire.Anthropic), `[` + chatRound + `]`},
	{"system text needs an object", to(wire.Anthropic), `[{"role":"system","content":"A"},{"role":"user","content":"Go"},{"role":"developer","content":"B"}]`},
	{"a whole request", to(wire.Anthropic), `{"model":"gpt-4o","seed":1,"user":"u","stop":"x","messages":[` + chatRound + `]}`},
	{"Chat to Responses keeps shared fields", to(wire.OpenAIResponses), `{"model":"gpt-4o","max_tokens":50,"user":"u","logit_bias":{"1":1},"messages":[` + chatRound + `]}`},
	{"Bedrock needs tools", to(wire.Bedrock), `{"model":"gpt-4o","messages":[` + chatRound + `]}`},
	{"Mistral's ids", convert.Options{Provider: wire.ProviderMistral}, `{"model":"mistral-small","messages":[` + chatRound + `]}`},
	{"a stored record", to(wire.Anthropic), `{"id":7,"messages":[{"role":"user","content":"Go","name":"ann","at":1},{"role":"assistant","content":"Hi","id":"m2"}],"metadata":{"k":1.0},"note":null}`},
	{"fields that look like the API's", to(wire.Anthropic), `{"model":"gpt-4o","messages":[{"role":"user","content":"Go","model":"m","status":"seen","id":5},` + chatRound + `]}`},
	{"a framework's roles", to(wire.OpenAIChat), `[{"role":"human","content":"Go"},{"role":"ai","content":"Hi"}]`},
	{"a list of records", to(wire.Gemini), `[{"id":1,"messages":[` + chatRound + `]}]`},
	{"legacy turns keep all else", to(wire.OpenAIChat), `{"model":"gpt-4","messages":[{"role":"user","content":[{"type":"image_url","image_url":{"url":"https://example.com/a.png","detail":"low"}}]},{"role":"assistant","content":null,"function_call":{"name":"f","arguments":"{}"},"at":2},{"role":"function","name":"f","content":"1"},{"role":"assistant","function_call":{"name":"f","arguments":"{}"}},{"role":"function","name":"f","content":"2"}],"functions":[{"name":"f"}],"user":"u"}`},
	{"Claude's signatures hold on Bedrock", to(wire.Bedrock), thought},
	{"a failure with an image, to Chat", to(wire.OpenAIChat), thought},
	{"reasoning for Ollama", to(wire.Ollama), thought},
	{"a model that takes no budget", convert.Options{To: wire.Anthropic, Model: "claude-opus-4-7"}, `{"contents":[{"parts":[{"text":"Go"}]}],"generationConfig":{"temperature":0.2,"thinkingConfig":{"thinkingBudget":2048}}}`},
	{"small losses", to(wire.OpenAIChat), `{"system":[{"type":"text","text":"A","cache_control":{"type":"ephemeral"}}],"messages":[{"role":"user","content":[{"type":"document","title":"Plan","source":{"type":"base64","media_type":"application/pdf","data":"JVBERg=="}}]},{"role":"assistant","content":[{"type":"server_tool_use","id":"srvtoolu_1","name":"web_search","input":{}},{"type":"web_search_tool_result","tool_use_id":"srvtoolu_1","content":[]},{"type":"text","text":"So","citations":[{"type":"page_location","cited_text":"x"}]}]}]}`},
	{"a URL that Ollama cannot fetch", to(wire.Ollama), `[{"role":"user","content":[{"type":"image_url","image_url":{"url":"https://example.com/a.png","detail":"low"}}]}]`},
	{"items are regrouped", to(wire.Bedrock), `[{"role":"user","content":"Go"},{"type":"function_call","call_id":"a","name":"f","arguments":"{\"x\":"},{"type":"custom_tool_call","call_id":"b","name":"sh","input":"ls"},{"role":"user","content":"Quick"},{"type":"custom_tool_call_output","call_id":"b","output":"2"},{"type":"function_call_output","call_id":"a","output":"1"}]`},
	{"a missing result is not invented", to(wire.Anthropic), `[{"role":"user","content":"Go"},{"role":"assistant","tool_calls":[{"function":{"name":"f","arguments":{}}}]},{"role":"user","content":"Well?"}]`},
}

func TestConversions(t *testing.T) {
	var got strings.Builder
	for _, test := range conversions {
		converted, notes, err := convert.JSON([]byte(test.in), test.options)
		require.NoError(t, err, test.name)
		fmt.Fprintf(&got, "# %s\n%s\n%s\n", test.name, converted, noteLines(notes))
		again, _, err := convert.JSON(converted, test.options)
		require.NoError(t, err, test.name)
		assert.Equal(t, string(converted), string(again), "%s, converted twice", test.name)
	}
	golden.Equal(t, "testdata/conversions.golden", got.String())
}

func TestOwnAPIIsLeftAlone(t *testing.T) {
	in := "{\n\t\"model\": \"claude-opus-4-5\", \"max_tokens\": 5,\n\t\"messages\": [{\"role\": \"user\", \"content\": [{\"type\": \"text\", \"text\": \"Hi\", \"cache_control\": {\"type\": \"ephemeral\"}}]}]\n}"
	converted, notes, err := convert.JSON([]byte(in), to(wire.Anthropic))
	require.NoError(t, err)
	assert.Equal(t, in, string(converted))
	assert.Empty(t, notes)
}

func TestWhatCannotBeConverted(t *testing.T) {
	for in, want := range map[string]string{
		`{"model":"m","previous_response_id":"resp_1","input":"Hi"}`:                                                  "held by the provider: previous_response_id names resp_1",
		`{"cachedContent":"c","contents":[{"parts":[{"text":"a"}]}]}`:                                                 "held by the provider",
		`{"messages":[{"role":"user","content":"a"}],"contents":[{"parts":[{"text":"a"}]},{"parts":[{"text":"b"}]}]}`: "fit it equally well",
		`{"role":"user","content":"Hi"}`:                                                                              "one message",
		`[{"role":"user","content":"a"},7]`:                                                                           "at /1: found a JSON number",
		`[{"role":"user","content":"a"},{}]`:                                                                          "at /1: this message has no role",
		`[{"role":"observation","content":"a"}]`:                                                                      `at /0/role: no API has the role "observation"`,
		`{"name":"package","version":"1"}`:                                                                            "found no tool definitions",
		`[{"messages":[]}]`:                                                                                           "at /0: found no tool definitions",
	} {
		_, _, err := convert.JSON([]byte(in), to(wire.Anthropic))
		assert.ErrorContains(t, err, want, in)
	}
	_, _, err := convert.JSON([]byte(loose), convert.Options{To: wire.Gemini, Provider: wire.ProviderMistral})
	assert.EqualError(t, err, "mistral is not known to serve gemini: its usual API is openai-chat")
}

func TestReasoningStaysOnWhereItIsNotTheCause(t *testing.T) {
	const forced = `{"model":"gpt-4o","messages":[{"role":"user","content":"Hi"}],"tool_choice":"required","tools":[{"type":"function","function":{"name":"f"}}]}`
	out, notes, err := convert.JSON([]byte(forced), convert.Options{To: wire.Anthropic, Model: "claude-opus-5-5"})
	require.NoError(t, err)
	assert.NotContains(t, string(out), "thinking")
	assert.Contains(t, noteLines(notes), "cannot be forced")
}

func TestCallWithNoNameIsNoted(t *testing.T) {
	nameless := "[" + strings.Replace(chatRound, `"name":"f"`, `"name":""`, 1) + "]"
	for _, target := range []wire.API{wire.OpenAIChat, wire.OpenAIResponses, wire.Anthropic, wire.Gemini, wire.Bedrock, wire.Ollama} {
		_, notes, err := convert.JSON([]byte(nameless), to(target))
		require.NoError(t, err)
		assert.Contains(t, noteLines(notes), "a call with no name", target)
	}
}
