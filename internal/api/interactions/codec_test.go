package interactions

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

func decode(t *testing.T, dialect, body string) *wire.Request {
	t.Helper()
	req, err := api.DecodeRequest(Codec, api.Route{Dialect: dialect}, []byte(body))
	require.NoError(t, err)
	return req
}

func flawPaths(req *wire.Request) (paths []string) {
	for _, flaw := range req.Flaws {
		paths = append(paths, req.Path(flaw.At))
	}
	return paths
}

func TestMatch(t *testing.T) {
	for path, want := range map[string]bool{
		"/v1beta/interactions": true, "/proxy/v1/interactions/": true, "/v1beta1/projects/p/locations/global/interactions": true,
		"/api/v10/interactions": false, "/slack/interactions": false, "/v1beta/interactions/v1_a/cancel": false,
	} {
		_, ok := Codec.Match(&url.URL{Path: path})
		assert.Equal(t, want, ok, path)
	}
}

func TestARequestIsWrittenAsItWasRead(t *testing.T) {
	const body = `{"model":"m","previous_interaction_id":"v1_a","system_instruction":"Be brief.","input":[
		{"type":"user_input","content":[{"type":"text","text":"Look."},{"type":"image","mime_type":"image/png","data":"aGk="}]},
		{"type":"thought","signature":"c2ln","summary":[{"type":"text","text":"So."}]},
		{"type":"url_context_call","id":"u","arguments":{"urls":["a"]}},
		{"type":"model_output","content":[{"type":"text","text":"Looking."}]},
		{"type":"function_call","id":"a","name":"f","arguments":{"x":1}},
		{"type":"function_result","call_id":"a","name":"f","result":{"y":2},"is_error":true}],
		"tools":[{"type":"function","name":"f","parameters":{"type":"object"}},{"type":"url_context"}],
		"generation_config":{"max_output_tokens":9,"thinking_level":"low","thinking_summaries":"auto","speech_config":[],
			"tool_choice":{"allowed_tools":{"mode":"any","tools":["f"]}}},
		"response_format":{"type":"text","mime_type":"application/json","schema":{"type":"object"}},"store":true,"background":true,"stream":true}`
	req := decode(t, stepsDialect, body)
	assert.Empty(t, req.Flaws)
	assert.Empty(t, req.Dialect)
	var w jsontree.Writer
	Codec.EncodeRequest(&w, req)
	assert.JSONEq(t, body, string(w.Buf))
}

func TestEachFormOfInput(t *testing.T) {
	for _, input := range []string{`"Hi"`, `{"type":"text","text":"Hi"}`, `[{"type":"text","text":"Hi"}]`, `[{"type":"user_input","content":"Hi"}]`, `[{"role":"user","content":"Hi"}]`} {
		req := decode(t, "", `{"model":"m","input":`+input+`}`)
		assert.Empty(t, req.Flaws, input)
		assert.Equal(t, "Hi", req.Opening(), input)
	}
}

func TestOtherShapesAreFlawsButStillRead(t *testing.T) {
	req := decode(t, "", `{"model":"m","tools":[{"function_declarations":[{"name":"f"},{"name":"g"}]}],"input":[
		{"type":"function_call","id":"a","name":"f","args":{"x":1}},{"type":"function_call_output","call_id":"a","output":"1"}]}`)
	assert.Equal(t, []string{"/tools/0", "/tools/0/function_declarations", "/input/0/args", "/input/0", "/input/1/type"}, flawPaths(req))
	assert.Len(t, req.Tools, 2)
	assert.Equal(t, []wire.Call{{ID: "a", Name: "f", Arguments: `{"x":1}`}}, req.Calls())
	assert.Equal(t, []wire.Result{{CallID: "a", Content: "1"}}, req.Results())
}

func TestAClientGetsTheSchemaThatItKnows(t *testing.T) {
	const turns, text = `[{"role":"user","content":"Hi"}]`, `"Hi"`
	for _, c := range []struct{ header, value, input, want string }{
		{"Accept", "*/*", text, ""},
		{"Accept", "*/*", turns, outputsDialect},
		{"Api-Revision", "2026-05-07", text, outputsDialect},
		{"Api-Revision", "2026-05-20", turns, ""},
		{"User-Agent", "google-genai-sdk/1.68.0 gl-python/3.12.1", text, outputsDialect},
		{"User-Agent", "google-genai-sdk/2.32.0 gl-node/v22.1.0", text, ""},
		{"User-Agent", "google-genai-sdk/1.79.1 gl-go/go1.26", text, ""},
	} {
		req := decode(t, negotiate(http.Header{c.header: {c.value}}), `{"model":"m","input":`+c.input+`}`)
		assert.Equal(t, c.want, req.Dialect, c)
		assert.Equal(t, c.value == "2026-05-20", len(req.Flaws) > 0, "turns are a flaw only where steps were asked for: %v", c)
	}
}

func TestBothSchemasCarryATurn(t *testing.T) {
	turn := &wire.Turn{ID: "v1_a", Finish: wire.FinishCalls, Parts: []wire.Part{
		{Kind: wire.KindReasoning, Text: wire.Plain("Plan."), Signature: "c2ln"},
		{Kind: wire.KindServerCall, ID: "s", Text: wire.Plain("tides")},
		{Kind: wire.KindText, Text: wire.Plain("Checking.")},
		{Kind: wire.KindMedia, Detail: &wire.Detail{MediaType: "image/png", Data: "aGk="}},
		wire.Call{ID: "a", Name: "f", Arguments: `{"x":1}`}.Part(),
	}}
	for dialect, marks := range map[string][2]string{"": {`"steps":[`, "event: step.delta"}, outputsDialect: {`"outputs":[`, "event: content.delta"}} {
		for i, stream := range []bool{false, true} {
			var out api.Frames
			api.Encode(Codec, &out, &api.Reply{Request: &wire.Request{Dialect: dialect, Stream: stream}, Turn: turn})
			assert.Contains(t, string(out.Buf), marks[i])
			back, err := api.DecodeReply(Codec, out.Buf)
			require.NoError(t, err)
			require.Len(t, back.Parts, len(turn.Parts))
			assert.Equal(t, "c2ln", back.Parts[0].Signature)
			assert.Equal(t, "Plan.", back.Parts[0].Text.String())
			assert.JSONEq(t, `{"type":"google_search_call","id":"s","arguments":{"queries":["tides"]}}`, back.Parts[1].Detail.Raw)
			assert.Equal(t, "aGk=", back.Parts[3].Detail.Data)
			assert.Equal(t, turn.Calls(), back.Calls())
		}
	}
}

func TestAStreamWithBlankSignaturesThatFails(t *testing.T) {
	turn, err := api.DecodeReply(Codec, []byte(`data: {"event_type":"step.start","index":0,"step":{"type":"thought"}}

data: {"event_type":"step.delta","index":0,"delta":{"type":"thought_signature","signature":"c2ln"}}

data: {"event_type":"step.delta","index":0,"delta":{"type":"thought_signature","signature":""}}

data: {"event_type":"step.start","index":1,"step":{"type":"function_call","id":"a","name":"f","signature":"b3du","arguments":{}}}

data: {"event_type":"error","error":{"code":"rate_limit_exceeded","message":"Wait."}}`))
	require.NoError(t, err)
	assert.Equal(t, "c2ln", turn.Parts[0].Signature)
	assert.Empty(t, turn.Parts[1].Signature, "no loop is asked for a field that its SDK lacks")
	assert.Equal(t, &wire.Error{Status: 429, Message: "Wait.", Code: "rate_limit_exceeded"}, turn.Error)
	assert.Empty(t, turn.Finish)

	_, err = api.DecodeReply(Codec, []byte(`{"object":"response","status":"completed","output":[]}`))
	assert.Error(t, err)
}

func TestAnEffortPastTheHighestLevelBecomesThat(t *testing.T) {
	var w jsontree.Writer
	Codec.EncodeRequest(&w, &wire.Request{Reasoning: wire.Reasoning{Effort: "xhigh"}})
	assert.Contains(t, string(w.Buf), `"thinking_level":"high"`)
}
