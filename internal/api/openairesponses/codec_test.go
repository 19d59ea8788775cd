package openairesponses

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/stub/wire"
)

func decode(t *testing.T, body string) *wire.Request {
	t.Helper()
	req, err := api.DecodeRequest(Codec, api.Route{}, []byte(body))
	require.NoError(t, err)
	return req
}

func TestMatch(t *testing.T) {
	for path, want := range map[string]bool{
		"/responses": true, "/gateway/v1/responses/": true,
		"/v1/responses/resp_1": false, "/v1/responses/input_tokens": false, "/v1/responses/compact": true,
	} {
		_, ok := Codec.Match(&url.URL{Path: path})
		assert.Equal(t, want, ok, path)
	}
}

func TestItemKinds(t *testing.T) {
	for _, test := range []struct {
		items string
		kind  wire.Kind
		id    string
	}{
		{`{"type":"custom_tool_call","call_id":"c","name":"f","input":"x"}`, wire.KindCall, "c"},
		{`{"type":"local_shell_call_output","id":"c","output":"x"}`, wire.KindResult, "c"},
		{`{"type":"mcp_approval_request","id":"m"}`, wire.KindCall, "m"},
		{`{"type":"mcp_approval_response","approval_request_id":"m"}`, wire.KindResult, "m"},
		{`{"type":"tool_search_call","call_id":"c","execution":"client"}`, wire.KindCall, "c"},
		{`{"type":"tool_search_call","id":"t","call_id":null,"execution":"server"}`, wire.KindServerCall, "t"},
		{`{"type":"shell_call","call_id":"c"},{"type":"shell_call_output","call_id":"c"}`, wire.KindResult, "c"},
		{`{"type":"shell_call","call_id":"c","environment":{"type":"container_reference"}},
		  {"type":"shell_call_output","call_id":"c"}`, wire.KindServerResult, "c"},
		{`{"id":"rs_1"}`, wire.KindOther, ""},
	} {
		req := decode(t, `{"input":[`+test.items+`]}`)
		part := req.Messages[len(req.Messages)-1].Parts[0]
		assert.Equal(t, []any{test.kind, test.id}, []any{part.Kind, part.ID}, test.items)
		assert.Equal(t, test.kind == wire.KindOther, req.Remote, test.items)
		assert.Empty(t, req.Flaws, test.items)
	}
}

func TestFirstFlaw(t *testing.T) {
	for _, test := range []struct {
		fields     string
		kind       wire.FlawKind
		name, path string
	}{
		{`"input":[{"tool_call_id":"c","role":"tool","content":"x"}]`, wire.UnknownRole, "tool", "/input/0/role"},
		{`"input":[{"role":"assistant","tool_calls":[]}]`, wire.UnknownField, "tool_calls", "/input/0/tool_calls"},
		{`"input":[{"role":"assistant","content":[{"type":"input_text","text":""}]}]`, wire.UnknownType, "input_text", "/input/0/content/0/type"},
		{`"input":[{"type":"function_call","call_id":"","name":"f","arguments":""}]`, wire.EmptyValue, "call_id", "/input/0/call_id"},
		{`"input":[{"type":"function_call_output","call_id":"c","output":{}}]`, wire.WrongType, "output", "/input/0/output"},
		{`"input":[{"type":"reasoning","summary":[],"status":null}]`, wire.UnknownField, "status", "/input/0/status"},
		{`"tools":[{"type":"function","function":{"name":"f"}}]`, wire.MissingField, "name", "/tools/0"},
		{`"tool_choice":"any"`, wire.UnknownType, "any", "/tool_choice"},
	} {
		req := decode(t, `{`+test.fields+`}`)
		require.NotEmpty(t, req.Flaws, test.fields)
		flaw := req.Flaws[0]
		assert.Equal(t, []any{test.kind, test.name, test.path}, []any{flaw.Kind, flaw.Name, req.Path(flaw.At)})
	}
}

func TestNestedTools(t *testing.T) {
	req := decode(t, `{"stream":true,
		"input":[{"type":"additional_tools","tools":[{"type":"function","name":"f"},{"type":"function","name":"h"}]}],
		"tools":[{"type":"function","name":"f"},{"type":"namespace","name":"crm",
			"tools":[{"type":"function","name":"g"}]}]}`)
	var names []string
	for _, tool := range req.Tools {
		names = append(names, tool.Namespace+"."+tool.Name)
	}
	assert.Equal(t, []string{".f", ".", "crm.g", ".h"}, names)

	var out api.Frames
	api.Encode(Codec, &out, &api.Reply{Request: req, Turn: &wire.Turn{Parts: []wire.Part{wire.Call{ID: "c", Name: "g"}.Part()}}})
	turn, err := api.DecodeReply(Codec, out.Buf)
	require.NoError(t, err, "line breaks in echoed tools must not split an event")
	assert.Equal(t, "crm", turn.Parts[0].More().Namespace)
}

func TestStreamQuirks(t *testing.T) {
	const (
		item  = `{"type":"function_call","call_id":"c","name":"f","arguments":"{}"}`
		added = `{"type":"response.output_item.added","item":{"type":"function_call","call_id":"c","name":"f","arguments":""}}`
		delta = `{"type":"response.function_call_arguments.delta","item_id":"another","delta":"{"}`
		done  = `{"type":"response.output_item.done","item":` + item + `}`
		bare  = `{"type":"response.completed","response":{"status":"completed","output":[]}}`
		full  = `{"type":"response.completed","response":{"status":"completed","output":[` + item + `]}}`
	)
	for name, test := range map[string]struct {
		events             []string
		arguments, failure string
		finish             wire.Finish
	}{
		"empty last event": {events: []string{added, done, bare}, arguments: "{}", finish: wire.FinishCalls},
		"only last event":  {events: []string{full, "[DONE]"}, arguments: "{}", finish: wire.FinishCalls},
		"item never done":  {events: []string{added, delta, full}, arguments: "{}", finish: wire.FinishCalls},
		"cut":              {events: []string{added, delta}, arguments: "{"},
		"flat error":       {events: []string{added, `{"type":"error","message":"busy"}`}, failure: "busy"},
	} {
		t.Run(name, func(t *testing.T) {
			var body string
			for _, event := range test.events {
				body += "data: " + event + "\n\n"
			}
			turn, err := api.DecodeReply(Codec, []byte(body))
			require.NoError(t, err)
			assert.Equal(t, []wire.Call{{ID: "c", Name: "f", Arguments: test.arguments}}, turn.Calls())
			assert.Equal(t, test.finish, turn.Finish)
			if test.failure != "" {
				assert.EqualError(t, turn.Error, test.failure)
			}
		})
	}
}

func TestForeignReply(t *testing.T) {
	for _, body := range []string{"", "<html>", `{"choices":[]}`, "data: {}\n\n"} {
		_, err := api.DecodeReply(Codec, []byte(body))
		assert.ErrorIs(t, err, errNoReply, body)
	}
}

func TestAnImageMayCarryACacheMark(t *testing.T) {
	req := decode(t, `{"input":[{"role":"user","content":[{"type":"input_image","image_url":"https://a.test/b.png","prompt_cache_breakpoint":{"mode":"explicit"}}]}]}`)
	assert.Len(t, req.CacheMarks, 1)
}
