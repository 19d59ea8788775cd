package openaichat

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

var (
	paris = wire.Call{ID: "a", Name: "dodo", Arguments: `{"city":"Paris"}`}
	tokyo = wire.Call{ID: "b", Name: "dodo", Arguments: `{"city":"Tokyo"}`}
)

func play(t *testing.T, reply api.Reply, calls ...wire.Call) (string, *wire.Turn) {
	t.Helper()
	reply.Turn = &wire.Turn{Finish: wire.FinishCalls, Parts: []wire.Part{{Kind: wire.KindText, Text: wire.Plain("Looking.")}}}
	for _, call := range calls {
		reply.Turn.Parts = append(reply.Turn.Parts, call.Part())
	}
	var out api.Frames
	api.Encode(Codec, &out, &reply)
	turn, err := api.DecodeReply(Codec, out.Buf)
	require.NoError(t, err)
	return string(out.Buf), turn
}

func TestEveryHabitShowsAndIsUndone(t *testing.T) {
	for _, habit := range api.AllHabits() {
		calls := []wire.Call{paris, tokyo}
		if habit == api.IndexNegative {
			calls = calls[:1]
		}
		reply := api.Reply{Request: &wire.Request{Stream: true}, Interleaved: true}
		usual, _ := play(t, reply, calls...)
		reply.Habits = api.Habits{habit}
		body, turn := play(t, reply, calls...)
		assert.NotEqual(t, usual, body, habit)
		assert.Equal(t, calls, turn.Calls(), habit)
		assert.Equal(t, "Looking.", turn.Text(), habit)
		assert.Equal(t, wire.FinishCalls, turn.Finish, habit)
	}
}

func TestLegacyReplyHasOneCallAndNoID(t *testing.T) {
	for _, stream := range []bool{false, true} {
		body, turn := play(t, api.Reply{Request: &wire.Request{Legacy: true, Stream: stream}}, paris, tokyo)
		assert.Contains(t, body, `"finish_reason":"function_call"`)
		assert.NotContains(t, body, "tool_calls")
		assert.Equal(t, []wire.Call{{Name: paris.Name, Arguments: paris.Arguments}}, turn.Calls())
	}
}

func TestSeveralChoices(t *testing.T) {
	for _, stream := range []bool{false, true} {
		req := decode(t, `{"n":3}`)
		req.Stream = stream
		_, turn := play(t, api.Reply{Request: req}, paris)
		assert.Equal(t, [][]wire.Part{turn.Parts, turn.Parts}, turn.Alternatives)
	}
}

func TestCutStreamHasNoFinish(t *testing.T) {
	_, turn := play(t, api.Reply{Request: &wire.Request{Stream: true}, Cut: true}, paris)
	assert.Empty(t, turn.Finish)
	assert.Equal(t, `{"city":`, turn.Calls()[0].Arguments)
}

func TestReplyQuirks(t *testing.T) {
	read := func(body string) *wire.Turn {
		turn, err := api.DecodeReply(Codec, []byte(body))
		require.NoError(t, err)
		return turn
	}
	blank := read(`{"choices":[{"message":{"content":"a","function_call":{"name":"","arguments":""}},"finish_reason":""}]}`)
	assert.Empty(t, blank.Calls())
	assert.Equal(t, wire.FinishStop, blank.Finish)

	const anonymous = `data: {"choices":[{"delta":{"tool_calls":[{"id":"","function":{"name":"f","arguments":"{}"}}]}}]}` + "\n\n"
	assert.Len(t, read(anonymous+anonymous).Calls(), 2)

	repeated := read(`{"choices":[{"message":{"reasoning":"a","reasoning_details":[{"type":"reasoning.text","text":"a","signature":"s"}]}}]}`)
	require.Len(t, repeated.Parts, 1)
	assert.Equal(t, "s", repeated.Parts[0].Signature)

	assert.Equal(t, wire.FinishRefusal, read(`{"choices":[{"message":{"refusal":"No."},"finish_reason":"stop"}]}`).Finish)
	assert.Equal(t, 429, read(`data: {"choices":[],"error":{"code":429,"message":"Slow."}}`).Error.Status)

	for _, body := range []string{"", "<html>", `{"content":[]}`, `data: {"type":"message_start"}`} {
		_, err := api.DecodeReply(Codec, []byte(body))
		assert.Error(t, err, body)
	}
}

func TestEnvelopes(t *testing.T) {
	for _, c := range []struct {
		envelope api.Envelope
		failure  wire.Error
		want     string
	}{
		{api.OwnersEnvelope, wire.Error{Status: 500}, `{"error":{"message":"No.","type":"server_error","param":null,"code":null}}`},
		{api.ShortEnvelope, wire.Error{Status: 400}, `{"error":{"message":"No.","type":"invalid_request_error"}}`},
		{api.GoogleEnvelope, wire.Error{Status: 400}, `[{"error":{"code":400,"message":"No.","status":"INVALID_ARGUMENT"}}]`},
		{api.FlatEnvelope, wire.Error{Status: 400, Type: "t", Code: "3230"}, `{"object":"error","message":"No.","type":"t","param":null,"code":"3230","raw_status_code":400}`},
		{api.FlatEnvelope, wire.Error{Status: 422, Type: "t", Param: "messages[1].x"}, `{"detail":[{"type":"t","loc":["body","messages",1,"x"],"msg":"No."}]}`},
	} {
		var w jsontree.Writer
		c.failure.Message = "No."
		Codec.EncodeError(&w, http.Header{}, &c.failure, c.envelope)
		assert.JSONEq(t, c.want, string(w.Buf))
	}
}
