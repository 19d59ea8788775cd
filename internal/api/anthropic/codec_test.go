package anthropic

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

func TestMatch(t *testing.T) {
	const models = "/v1/projects/p/locations/l/publishers/anthropic/models/"
	for path, want := range map[string]*api.Route{
		"/v1/messages?beta=true":             {},
		"/gateway/anthropic/messages":        {},
		models + "claude@1:streamRawPredict": {Model: "claude@1", Stream: true, Dialect: "vertex", Provider: "vertex"},
		"/model/arn%3Aaws%3Ax%2Fy/invoke":    nil,
		models + "count-tokens:rawPredict":   nil,
		"/model/amazon.titan-embed/invoke":   nil,
		"/model/anthropic.claude/converse":   nil,
		"/v1/threads/t/messages":             nil,
		"/v1/messages/count_tokens":          nil,
	} {
		u, err := url.Parse(path)
		require.NoError(t, err)
		route, ok := Codec.Match(u)
		if assert.Equal(t, want != nil, ok, path) && ok {
			assert.Equal(t, *want, route, path)
		}
	}
}

func decode(t *testing.T, body string) *wire.Request {
	t.Helper()
	req, err := api.DecodeRequest(Codec, api.Route{}, []byte(body))
	require.NoError(t, err)
	return req
}

func TestFlaws(t *testing.T) {
	type flaw struct {
		Kind       wire.FlawKind
		Name, Path string
	}
	const user = `"messages":[{"role":"user","content":"hi"}]`
	for members, want := range map[string][]flaw{
		`"messages":[{"role":"system","content":[],"output_config":{}}],"tools":null`: nil,
		`"messages":[{"role":"user","content":[]}]`:                                   {{wire.EmptyValue, "content", "/messages/0/content"}},
		`"messages":[{"role":"tool","content":"x"}]`:                                  {{wire.UnknownRole, "tool", "/messages/0/role"}},
		`"messages":[{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"f","input":"{}"}]}]`: {
			{wire.WrongType, "input", "/messages/0/content/0/input"},
		},
		`"messages":[{"role":"assistant","content":[{"type":"thinking","thinking":""}]}]`: {
			{wire.MissingField, "signature", "/messages/0/content/0"},
		},
		user + `,"tool_choice":"auto"`:              {{wire.WrongType, "tool_choice", "/tool_choice"}},
		user + `,"tool_choice":{"type":"required"}`: {{wire.UnknownType, "required", "/tool_choice/type"}},
		user + `,"tools":[{"name":"f","parameters":{}}]`: {
			{wire.UnknownField, "parameters", "/tools/0/parameters"}, {wire.MissingField, "input_schema", "/tools/0"},
		},
	} {
		req := decode(t, `{"model":"m","max_tokens":1,`+members+`}`)
		var got []flaw
		for _, f := range req.Flaws {
			got = append(got, flaw{f.Kind, f.Name, req.Path(f.At)})
		}
		assert.Equal(t, want, got, members)
	}
}

func TestMisnamedIDAndCacheMarksAreRead(t *testing.T) {
	req := decode(t, `{"cache_control":{},"system":[{"type":"text","text":"s","cache_control":null}],"messages":[{"role":"user",
		"content":[{"type":"tool_result","tool_call_id":"a","content":[{"type":"text","text":"x","cache_control":{}}]}]}]}`)
	assert.Equal(t, []wire.Result{{CallID: "a", Content: "x"}}, req.Results())
	require.Len(t, req.CacheMarks, 2)
	assert.Equal(t, "/messages/0/content/0/content/0/cache_control", req.Path(req.CacheMarks[1]))
}

func TestEncodeRequestFromAnotherAPI(t *testing.T) {
	system := wire.Message{Role: wire.RoleSystem, Parts: []wire.Part{{Kind: wire.KindText, Text: wire.Plain("s")}}}
	var w jsontree.Writer
	Codec.EncodeRequest(&w, &wire.Request{
		Model: "m", Dialect: "bedrock", Stream: true, SingleCall: true,
		Tools:     []wire.Tool{{Name: "f"}},
		Reasoning: wire.Reasoning{Mode: wire.ReasoningOn, Effort: "minimal"},
		Settings:  []wire.Setting{{Key: wire.StopSequences, Name: "stop", Value: `"x"`}, {Key: wire.Seed, Name: "seed", Value: "1"}},
		Messages: []wire.Message{
			system,
			{Role: wire.RoleAssistant, Parts: []wire.Part{wire.Call{ID: "a", Name: "f", Arguments: `{"cut`}.Part()}},
			{Role: wire.RoleTool, Parts: []wire.Part{wire.Result{CallID: "a", Content: "no", IsError: true}.Part()}},
			system,
		},
	})
	assert.JSONEq(t, `{"anthropic_version":"bedrock-2023-05-31","stop_sequences":["x"],"system":"s",
		"thinking":{"type":"adaptive"},"output_config":{"effort":"low"},
		"tools":[{"name":"f","input_schema":{"type":"object","properties":{}}}],
		"tool_choice":{"type":"auto","disable_parallel_tool_use":true},
		"messages":[{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"f","input":"{\"cut"}]},
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":"no","is_error":true}]},
			{"role":"system","content":"s"}]}`, string(w.Buf))
}

func TestDecodeStream(t *testing.T) {
	const stream = `data: {"type":"content_block_start","index":3,"content_block":{"type":"server_tool_use","id":"s","name":"web_search","input":{}}}

data: {"type":"content_block_delta","index":3,"delta":{"type":"input_json_delta","partial_json":"{\"query\":\"q\"}"}}

data: {"type":"content_block_stop","index":3}

data: {"type":"content_block_start","index":4,"content_block":{"type":"tool_use","id":"a","name":"f","input":{}}}

data: {"type":"content_block_delta","index":4,"delta":{"type":"input_json_delta","partial_json":""}}

data: {"type":"message_delta","delta":{"stop_reason":"pause_turn"}}

`
	for ending, want := range map[string]wire.Turn{
		``:                              {},
		`data: {"type":"message_stop"}`: {Finish: wire.FinishPause},
		`data: {"type":"error","error":{"type":"overloaded_error","message":"m"}}`: {
			Error: &wire.Error{Status: 529, Type: "overloaded_error", Message: "m"},
		},
	} {
		turn, err := api.DecodeReply(Codec, []byte(stream+ending))
		require.NoError(t, err)
		assert.Equal(t, want, wire.Turn{Finish: turn.Finish, Error: turn.Error})
		assert.Equal(t, []wire.Call{{ID: "a", Name: "f", Arguments: "{}"}}, turn.Calls())
		assert.JSONEq(t, `{"type":"server_tool_use","id":"s","name":"web_search","input":{"query":"q"}}`, turn.Parts[0].More().Raw)
	}
	for _, body := range []string{"", "<html>", `{"choices":[]}`, `data: {"choices":[]}`} {
		_, err := api.DecodeReply(Codec, []byte(body))
		assert.ErrorIs(t, err, errNoReply, body)
	}
}

func TestErrorEnvelopes(t *testing.T) {
	for _, test := range []struct {
		envelope api.Envelope
		status   int
		want     string
	}{
		{api.OwnersEnvelope, 529, `{"type":"error","error":{"type":"overloaded_error","message":"m"},"request_id":"req_1"}`},
		{api.GoogleEnvelope, 400, `{"type":"error","error":{"type":"invalid_request_error","message":"m"},"request_id":"req_1"}`},
		{api.GoogleEnvelope, 429, `[{"error":{"code":429,"message":"m","status":"RESOURCE_EXHAUSTED"}}]`},
		{api.AmazonEnvelope, 400, `{"message":"m"}`},
	} {
		var w jsontree.Writer
		Codec.EncodeError(&w, http.Header{"Request-Id": {"req_1"}}, &wire.Error{Status: test.status, Message: "m"}, test.envelope)
		assert.JSONEq(t, test.want, string(w.Buf))
	}
}
