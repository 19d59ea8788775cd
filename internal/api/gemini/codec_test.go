package gemini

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

func TestMatch(t *testing.T) {
	for address, want := range map[string]api.Route{
		"/v1/models/m:generateContent":                            {Model: "m"},
		"/gw/v1alpha/models/m:streamGenerateContent?alt=sse":      {Model: "m", Stream: true},
		"/v1beta/tunedModels/m:streamGenerateContent?%24alt=json": {Model: "m", Stream: true, Dialect: "json-array", Envelope: api.GoogleEnvelope},
		"/v1/publishers/google/models/m:generateContent":          {Model: "m", Provider: wire.ProviderVertex},
		"/v1/projects/p/locations/l/endpoints/7:generateContent":  {Model: "7", Provider: wire.ProviderVertex},
		"/v1beta/models/m:countTokens":                            {},
	} {
		u, err := url.Parse(address)
		require.NoError(t, err)
		route, ok := Codec.Match(u)
		assert.Equal(t, want, route, address)
		assert.Equal(t, want != api.Route{}, ok, address)
	}
}

func TestProtoSpellings(t *testing.T) {
	req := decode(t, `{"safety_settings":null,"system_instruction":{"parts":{"text":"Be brief."}},
		"contents":{"parts":{"text":null,"function_call":{"name":"f"},"thought_signature":"-_8"}},
		"tools":{"code_execution":null,"function_declarations":{"name":"f","parameters_json_schema":{}}},
		"tool_config":{"function_calling_config":{"mode":2}}}`)
	assert.Empty(t, req.Flaws)
	var w jsontree.Writer
	Codec.EncodeRequest(&w, req)
	assert.JSONEq(t, `{"systemInstruction":{"parts":[{"text":"Be brief."}]},
		"contents":[{"role":"user","parts":[{"functionCall":{"name":"f","args":{}},"thoughtSignature":"+/8="}]}],
		"tools":[{"functionDeclarations":[{"name":"f","parametersJsonSchema":{}}]}],
		"toolConfig":{"functionCallingConfig":{"mode":"ANY"}}}`, string(w.Buf))
}

func TestResultWrappings(t *testing.T) {
	for response, want := range map[string]wire.Result{
		`{ "output" : "a\"b" }`:  {Content: `a"b`},
		`{"output":[1]}`:         {Content: `[1]`},
		`{"error":"no"}`:         {Content: "no", IsError: true},
		`{"error":{"code":1}}`:   {Content: `{"code":1}`, IsError: true},
		`{"error":null}`:         {Content: `{"error":null}`},
		`{"output":{"a":1}}`:     {Content: `{"output":{"a":1}}`},
		`{"output":"a","b":"c"}`: {Content: `{"output":"a","b":"c"}`},
		`{}`:                     {Content: `{}`},
	} {
		want.Name = "f"
		req := decode(t, `{"contents":[{"parts":[{"functionResponse":{"name":"f","response":`+response+`}}]}]}`)
		assert.Equal(t, []wire.Result{want}, req.Results(), response)
		var w jsontree.Writer
		Codec.EncodeRequest(&w, req)
		assert.Contains(t, string(w.Buf), `"response":`+jsontree.OneLine("\n"+response)+"}")
	}
}

func TestFlaws(t *testing.T) {
	for _, test := range []struct {
		content    string
		kind       wire.FlawKind
		name, path string
	}{
		{`{"role":"tool","parts":[{"text":"a"}]}`, wire.UnknownRole, "tool", "/role"},
		{`{"parts":[]}`, wire.EmptyValue, "parts", "/parts"},
		{`{"parts":[{}]}`, wire.MissingField, "data", "/parts/0"},
		{`{"parts":[{"toolUse":{}}]}`, wire.UnknownField, "toolUse", "/parts/0/toolUse"},
		{`{"parts":[{"functionCall":{"name":"f","args":"{}"}}]}`, wire.WrongType, "args", "/parts/0/functionCall/args"},
		{`{"parts":[{"functionResponse":{"name":""}}]}`, wire.EmptyValue, "name", "/parts/0/functionResponse/name"},
		{`{"parts":[{"functionResponse":{"name":"f","response":[]}}]}`, wire.WrongType, "response", "/parts/0/functionResponse/response"},
	} {
		req := decode(t, `{"contents":[`+test.content+`]}`)
		require.Len(t, req.Flaws, 1, test.content)
		flaw := req.Flaws[0]
		assert.Equal(t, []any{test.kind, test.name, "/contents/0" + test.path}, []any{flaw.Kind, flaw.Name, req.Path(flaw.At)})
	}
}

func TestPartialArguments(t *testing.T) {
	var body string
	for _, call := range []string{
		`{"name":"f","willContinue":true}`,
		`{"partialArgs":[{"jsonPath":"$.to.city","stringValue":"Os","willContinue":true}],"willContinue":true}`,
		`{"partialArgs":[{"jsonPath":"$.to.city","stringValue":"lo"},{"jsonPath":"$['a b'][0]","numberValue":1.50}],"willContinue":true}`,
		`{}`,
		`{"name":"g"}`,
	} {
		body += `data: {"candidates":[{"content":{"parts":[{"functionCall":` + call + "}]}}]}\r\n\r\n"
	}
	turn, err := api.DecodeReply(Codec, []byte(body))
	require.NoError(t, err)
	assert.Equal(t, []wire.Call{{Name: "f", Arguments: `{"to":{"city":"Oslo"},"a b":[1.50]}`}, {Name: "g", Arguments: "{}"}}, turn.Calls())
}

func TestStreamEndings(t *testing.T) {
	for _, dialect := range []string{"", arrayDialect} {
		for _, test := range []struct {
			cut     bool
			failure *wire.Error
			calls   int
			finish  wire.Finish
		}{
			{calls: 2, finish: wire.FinishCalls},
			{cut: true, calls: 1},
			{failure: &wire.Error{Status: 503, Message: "busy", Type: "UNAVAILABLE", Code: "503"}, calls: 1},
		} {
			call := wire.Call{Name: "f", Arguments: "{}"}.Part()
			var out api.Frames
			api.Encode(Codec, &out, &api.Reply{
				Request: &wire.Request{Stream: true, Dialect: dialect}, Cut: test.cut,
				Turn: &wire.Turn{Parts: []wire.Part{call, call}, Error: test.failure},
			})
			turn, err := api.DecodeReply(Codec, out.Buf)
			require.NoError(t, err)
			assert.Len(t, turn.Calls(), test.calls)
			assert.Equal(t, test.finish, turn.Finish)
			assert.Equal(t, test.failure, turn.Error)
			assert.Equal(t, dialect != "" && !test.cut, jsontree.Valid(string(out.Buf)))
		}
	}
}

func TestForeignReply(t *testing.T) {
	for _, body := range []string{"", "<html>", `{"choices":[]}`, "[]", "data: {}\n\n"} {
		_, err := api.DecodeReply(Codec, []byte(body))
		assert.ErrorIs(t, err, errNoReply, body)
	}
}
