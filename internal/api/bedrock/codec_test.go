package bedrock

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

func TestAnARNSurvivesTheURL(t *testing.T) {
	const arn = "arn:aws:bedrock:r::foundation-model/m:0"
	u, err := url.Parse(Codec.URL(&wire.Request{Model: arn, Stream: true}))
	require.NoError(t, err)
	assert.Equal(t, "/model/arn%3Aaws%3Abedrock%3Ar%3A%3Afoundation-model%2Fm%3A0/converse-stream", u.EscapedPath())
	route, ok := Codec.Match(u)
	assert.True(t, ok)
	assert.Equal(t, api.Route{Model: arn, Stream: true, Provider: wire.ProviderBedrock}, route)
	for _, path := range []string{"/model/m/count-tokens", "/model/converse", "/model//converse", "/converse"} {
		_, ok := Codec.Match(&url.URL{Path: path})
		assert.False(t, ok, path)
	}
}

func TestBlockFlaws(t *testing.T) {
	for block, want := range map[string]wire.Flaw{
		`{"type":"tool_result","tool_use_id":"a"}`:                         {Kind: wire.UnknownType, Name: "tool_result"},
		`{"functionResponse":{}}`:                                          {Kind: wire.UnknownField, Name: "functionResponse"},
		`{"toolUse":{"toolUseId":"a","name":"f","input":null}}`:            {Kind: wire.WrongType, Name: "input"},
		`{"toolResult":{"toolUseId":"a","content":"x"}}`:                   {Kind: wire.WrongType, Name: "content"},
		`{"toolResult":{"toolUseId":"a","content":[{"json":[1]}]}}`:        {Kind: wire.WrongType, Name: "json"},
		`{"toolResult":{"content":[]}}`:                                    {Kind: wire.MissingField, Name: "toolUseId"},
		`{"toolResult":{"toolUseId":"a","content":[],"status":"failure"}}`: {Kind: wire.UnknownType, Name: "failure"},
	} {
		req, err := api.DecodeRequest(Codec, api.Route{}, []byte(`{"messages":[{"role":"user","content":[`+block+`]}]}`))
		require.NoError(t, err)
		require.Len(t, req.Flaws, 1, block)
		assert.Equal(t, want, wire.Flaw{Kind: req.Flaws[0].Kind, Name: req.Flaws[0].Name}, block)
	}
}

func TestRequestIsWrittenAgain(t *testing.T) {
	const body = `{"inferenceConfig":{"maxTokens":9},
		"additionalModelRequestFields":{"top_k":2,"thinking":{"type":"enabled","budget_tokens":5,"display":"omitted"}},
		"outputConfig":{"textFormat":{"type":"json_schema","structure":{"jsonSchema":{"name":"n","schema":"{}"}}}},
		"messages":[{"role":"user","content":[
			{"toolResult":{"toolUseId":"a","content":[{"json":{"n":1}}],"status":"error"}},
			{"document":{"format":"md","name":"notes","source":{"bytes":"aGk="}}}`
	req, err := api.DecodeRequest(Codec, api.Route{}, []byte(body+`,{"cachePoint":{"type":"default"}}]}]}`))
	require.NoError(t, err)
	assert.Empty(t, req.Flaws)
	assert.Len(t, req.CacheMarks, 1)
	assert.Equal(t, 5, req.Reasoning.Budget)
	assert.Equal(t, []wire.Result{{CallID: "a", Content: `{"n":1}`, IsError: true}}, req.Results())
	assert.Equal(t, "text/markdown", req.Messages[0].Parts[1].More().MediaType)

	var w jsontree.Writer
	Codec.EncodeRequest(&w, req)
	assert.JSONEq(t, body+`]}]}`, string(w.Buf))
}

func TestDecodeStream(t *testing.T) {
	var out api.Frames
	for _, event := range [][2]string{
		{"contentBlockDelta", `{"contentBlockIndex":0,"delta":{"reasoningContent":{"text":"hm"}}}`},
		{"contentBlockDelta", `{"contentBlockIndex":0,"delta":{"text":"so"}}`},
		{"contentBlockStart", `{"contentBlockIndex":1,"start":{"toolResult":{"toolUseId":"s","type":"nova_grounding_result"}}}`},
		{"contentBlockDelta", `{"contentBlockIndex":1,"delta":{"toolResult":[{"text":"x"}]}}`},
		{"contentBlockStop", `{"contentBlockIndex":1}`},
		{"contentBlockStart", `{"contentBlockIndex":2,"start":{"toolUse":{"toolUseId":"a","name":"f"}}}`},
		{"contentBlockDelta", `{"contentBlockIndex":9,"delta":{"toolUse":{"input":"stray"}}}`},
	} {
		out.BeginBinary(api.EventHeaders(event[0])).Raw(event[1])
		out.EndBinary()
	}
	out.FailBinary(&wire.Error{Status: 429, Message: "slow"})

	turn, err := api.DecodeReply(Codec, out.Buf)
	require.NoError(t, err)
	require.Len(t, turn.Parts, 4)
	assert.Equal(t, "so", turn.Text())
	assert.JSONEq(t, `{"toolResult":{"toolUseId":"s","type":"nova_grounding_result","content":[{"text":"x"}]}}`, turn.Parts[2].More().Raw)
	assert.Equal(t, []wire.Call{{ID: "a", Name: "f", Arguments: "{}"}}, turn.Calls())
	assert.Empty(t, turn.Finish)
	assert.Equal(t, &wire.Error{Status: 429, Type: "ThrottlingException", Message: "slow"}, turn.Error)

	_, err = api.DecodeReply(Codec, []byte(`{"choices":[]}`))
	assert.ErrorIs(t, err, errNoReply)
}

func TestErrorClass(t *testing.T) {
	for want, failure := range map[string]wire.Error{
		"ValidationException":         {Status: 422, Type: "invalid_request_error"},
		"ServiceUnavailableException": {Status: 529},
		"ModelNotReadyException":      {Status: 429, Type: "modelNotReadyException"},
	} {
		header := http.Header{}
		Codec.EncodeError(new(jsontree.Writer), header, &failure, api.OwnersEnvelope)
		assert.Regexp(t, "^"+want+":", header.Get("x-amzn-ErrorType"))
	}
}
