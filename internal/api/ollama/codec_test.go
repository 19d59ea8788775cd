package ollama

import (
	"strings"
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

func TestStreamsUnlessToldNotTo(t *testing.T) {
	for body, want := range map[string]bool{`{}`: true, `{"stream":null}`: true, `{"stream":false}`: false} {
		assert.Equal(t, want, decode(t, body).Stream, body)
	}
}

func TestLetterCaseAndNullsAreNoFlaws(t *testing.T) {
	req := decode(t, `{"Model":"m","tools":null,"messages":[{"Role":"Assistant","content":null,"tool_calls":[]},
		{"role":"TOOL","tool_name":"f","content":"1"},{"role":"user","images":["iVBORw0KGgoAAAAN"]}]}`)
	assert.Empty(t, req.Flaws)
	assert.Equal(t, wire.RoleAssistant, req.Messages[0].Role)
	assert.Equal(t, []wire.Result{{Name: "f", Content: "1"}}, req.Results())
	assert.Equal(t, "image/png", req.Messages[2].Parts[0].Detail.MediaType)
}

func TestChatShapesAreFlawsButStillRead(t *testing.T) {
	req := decode(t, `{"model":"m","messages":[{"role":"user","content":[{"type":"text","text":"hi"}]},
		{"role":"assistant","tool_calls":[{"type":"function","function":{"name":"f","arguments":"{}"}}]},
		{"role":"tool","name":"f","content":"1"}]}`)
	var paths []string
	for _, flaw := range req.Flaws {
		paths = append(paths, req.Path(flaw.At))
	}
	assert.Equal(t, []string{"/messages/0/content", "/messages/1/tool_calls/0/function/arguments", "/messages/2/name"}, paths)
	assert.Equal(t, "hi", req.Opening())
	assert.Equal(t, []wire.Call{{Name: "f", Arguments: "{}"}}, req.Calls())
	assert.Equal(t, "f", req.Results()[0].Name)
}

func TestSettingsReturnToTheirPlace(t *testing.T) {
	const body = `{"model":"m","keep_alive":"5m","options":{"num_ctx":9,"num_predict":5},"think":"low","format":"json","stream":false}`
	req := decode(t, body)
	assert.Equal(t, "5", req.Setting(wire.MaxTokens).Value)
	var w jsontree.Writer
	Codec.EncodeRequest(&w, req)
	assert.JSONEq(t, body, string(w.Buf))

	w.Buf = nil
	Codec.EncodeRequest(&w, &wire.Request{Settings: []wire.Setting{{Key: wire.StopSequences, Value: `"x"`}}})
	assert.JSONEq(t, `{"options":{"stop":["x"]}}`, string(w.Buf))
}

func TestCallsArriveWhole(t *testing.T) {
	calls := []wire.Call{{ID: "a", Name: "f", Arguments: `{"b":1,"a":2}`}, {ID: "b", Name: "f", Arguments: "{}"}}
	turn := &wire.Turn{Parts: []wire.Part{calls[0].Part(), calls[1].Part()}}
	for interleaved, lines := range map[bool]int{false: 2, true: 3} {
		var out api.Frames
		api.Encode(Codec, &out, &api.Reply{Request: &wire.Request{Stream: true}, Turn: turn, Interleaved: interleaved})
		assert.Equal(t, lines, strings.Count(string(out.Buf), "\n"))
		assert.Contains(t, string(out.Buf), `{"id":"b","function":{"index":1,`)
		got, err := api.DecodeReply(Codec, out.Buf)
		require.NoError(t, err)
		assert.Equal(t, calls, got.Calls())
		assert.Equal(t, wire.FinishCalls, got.Finish)
	}
}

func TestStreamThatFails(t *testing.T) {
	turn, err := api.DecodeReply(Codec, []byte(`{"message":{"content":"a"},"done":false}`+"\r\n"+`{"error":"Gone."}`))
	require.NoError(t, err)
	assert.Equal(t, "a", turn.Text())
	assert.Equal(t, "Gone.", turn.Error.Message)
	assert.Empty(t, turn.Finish)

	_, err = api.DecodeReply(Codec, []byte(`{"choices":[]}`))
	assert.Error(t, err)
}
