package openaichat

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

func decode(t *testing.T, body string) *wire.Request {
	t.Helper()
	req, err := api.DecodeRequest(Codec, api.Route{}, []byte(body))
	require.NoError(t, err)
	return req
}

func encode(req *wire.Request) string {
	var w jsontree.Writer
	Codec.EncodeRequest(&w, req)
	return string(w.Buf)
}

func TestMatch(t *testing.T) {
	for path, want := range map[string]api.Route{
		"/v1/chat/completions":                      {},
		"/chat/completions/":                        {},
		"/openai/v1/chat/completions":               {},
		"/openai/deployments/mine/chat/completions": {Model: "mine", Provider: wire.ProviderAzure},
		"/v1beta/openai/chat/completions":           {Provider: wire.ProviderGemini},
	} {
		got, ok := Codec.Match(&url.URL{Path: path})
		assert.True(t, ok, path)
		assert.Equal(t, want, got, path)
	}
	for _, path := range []string{"/v1/completions", "/v1/chat/completions/chatcmpl-1"} {
		_, ok := Codec.Match(&url.URL{Path: path})
		assert.False(t, ok, path)
	}
}

func TestFlaws(t *testing.T) {
	history := func(message string) string { return `"messages":[` + message + `]` }
	const hello = `"messages":[{"role":"user","content":"hi"}],`
	for _, c := range []struct {
		members    string
		kind       wire.FlawKind
		name, path string
	}{
		{history(`{"role":"assistant","content":null}`), wire.WrongType, "content", "/messages/0/content"},
		{history(`{"role":"assistant","content":"a","tool_calls":[]}`), wire.EmptyValue, "tool_calls", "/messages/0/tool_calls"},
		{history(`{"role":"assistant","content":"a","reasoning_content":""}`), wire.UnknownField, "reasoning_content", "/messages/0/reasoning_content"},
		{history(`{"role":"assistant","tool_calls":[{"id":"a","type":"function","function":{"name":"f","arguments":{}}}]}`), wire.WrongType, "arguments", "/messages/0/tool_calls/0/function/arguments"},
		{history(`{"role":"assistant","content":[{"type":"thinking","thinking":"a"}]}`), wire.UnknownType, "thinking", "/messages/0/content/0/type"},
		{history(`{"role":"model","content":"a"}`), wire.UnknownRole, "model", "/messages/0/role"},
		{history(`{"role":"tool","content":"a"}`), wire.MissingField, "tool_call_id", "/messages/0"},
		{history(`{"role":"tool","tool_call_id":"a","content":[{"temp":3}]}`), wire.MissingField, "type", "/messages/0/content/0"},
		{history(`{"role":"function","content":"a"}`), wire.MissingField, "name", "/messages/0"},
		{history(`{"role":"user","content":[{"type":"tool_result"}]}`), wire.UnknownType, "tool_result", "/messages/0/content/0/type"},
		{hello + `"tools":[{"type":"function","name":"f"}]`, wire.MissingField, "function", "/tools/0"},
		{hello + `"tool_choice":{"type":"any"}`, wire.UnknownType, "any", "/tool_choice/type"},
		{hello + `"system":"a"`, wire.UnknownField, "system", "/system"},
	} {
		req := decode(t, `{"model":"m",`+c.members+`}`)
		require.NotEmpty(t, req.Flaws, c.members)
		flaw := req.Flaws[0]
		assert.Equal(t, []any{c.kind, c.name, c.path}, []any{flaw.Kind, flaw.Name, req.Path(flaw.At)}, c.members)
	}
}

func TestDialectsAreWrittenAsRead(t *testing.T) {
	for name, members := range map[string]string{
		"legacy": `"messages":[{"role":"assistant","content":null,"function_call":{"name":"f","arguments":"{}"}},
			{"role":"function","name":"f","content":"1"}],"functions":[{"name":"f"}],"function_call":{"name":"f"}`,
		"half migrated": `"messages":[{"role":"function","name":"f","content":"1"}],
			"tools":[{"type":"function","function":{"name":"f"}}],"functions":[{"name":"g"}],"function_call":"auto"`,
		"DeepSeek": `"messages":[{"role":"assistant","content":"a","reasoning_content":""}],"thinking":{"type":"enabled"},"max_tokens":5`,
		"Mistral":  `"messages":[{"role":"assistant","prefix":true,"content":[{"type":"thinking","thinking":[{"type":"text","text":"a"}]}]}]`,
		"OpenRouter": `"messages":[{"role":"assistant","content":"a","reasoning_details":[
			{"type":"reasoning.text","text":"b","signature":"s","format":"unknown","index":0}]}],"reasoning":{"effort":"low"}`,
		"Gemini": `"messages":[{"role":"assistant","content":null,"tool_calls":[{"id":"a","type":"function",
			"function":{"name":"f","arguments":"{}"},"extra_content":{"google":{"thought_signature":"s"}}}]}]`,
		"allowed tools": `"tool_choice":{"type":"allowed_tools","allowed_tools":{"mode":"auto","tools":[{"type":"function","function":{"name":"f"}}]}}`,
	} {
		body := `{"model":"m",` + members + `}`
		assert.JSONEq(t, body, encode(decode(t, body)), name)
	}
}

func TestTwoChoicesShowTheMix(t *testing.T) {
	const choices = `{"tool_choice":"auto","function_call":"auto",`
	assert.False(t, decode(t, choices+`"functions":[{"name":"f"}]}`).Choice.Legacy)
	assert.True(t, decode(t, choices+`"tools":[{"type":"function","function":{"name":"f"}}]}`).Choice.Legacy)
}

func TestResultsLeaveTheirMessageInOrder(t *testing.T) {
	req := &wire.Request{Messages: []wire.Message{{Role: wire.RoleUser, Parts: []wire.Part{
		wire.Result{CallID: "a", Content: "1"}.Part(),
		{Kind: wire.KindText, Text: wire.Plain("and")},
		wire.Result{CallID: "b", Content: "2"}.Part(),
	}}}}
	assert.JSONEq(t, `{"messages":[{"role":"tool","tool_call_id":"a","content":"1"},{"role":"user","content":"and"},
		{"role":"tool","tool_call_id":"b","content":"2"}]}`, encode(req))
}
