package engine_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// checked judges a recording of requests and replies, given by turns. Nothing is sent.
func checked(t *testing.T, url string, bodies ...string) stub.Transcript {
	t.Helper()
	var cassette cassettes.Cassette
	for i := 0; i < len(bodies); i += 2 {
		cassette.Interactions = append(cassette.Interactions, cassettes.Interaction{
			Request:  cassettes.Request{Method: http.MethodPost, URL: url, Body: []byte(bodies[i])},
			Response: cassettes.Response{Status: http.StatusOK, Body: []byte(bodies[i+1])},
		})
	}
	transcript, err := stub.Check(&cassette, stub.Rules{})
	require.NoError(t, err)
	require.Len(t, transcript, len(bodies)/2, url)
	return transcript
}

func TestARecordedURLNamesItsProvider(t *testing.T) {
	for _, test := range []struct {
		url, model string
		want       wire.Provider
	}{
		{"<API_BASE>/chat/completions", "gpt-4o", wire.ProviderGeneric},
		{"${BASE}/chat/completions", "gpt-4o", wire.ProviderGeneric},
		{"https://{{HOST}}/v1/chat/completions", "gpt-4o", wire.ProviderGeneric},
		{"https://[FILTERED]/v1/chat/completions", "gpt-4o", wire.ProviderGeneric},
		{"https://REDACTED/v1/chat/completions", "gpt-4o", wire.ProviderGeneric},
		{"https://[REDACTED].openai.azure.com/openai/v1/chat/completions", "gpt-4o", wire.ProviderAzure},
		{"https://x.openai.azure.com/openai/v1/chat/completions", "Kimi-K2.5", wire.ProviderGeneric},
		{"http://localhost:8000/v1/chat/completions", "Qwen/Qwen3-8B", wire.ProviderGeneric},
		{"http://[::1]:8000/v1/chat/completions", "test-model", wire.ProviderOpenAI},
		{"https://api.openai.com/v1/chat/completions", "qwen3", wire.ProviderOpenAI},
	} {
		request := `{"model":"` + test.model + `","messages":[{"role":"user","content":"Hi"}]}`
		reply := `{"choices":[{"message":{"role":"assistant","content":"Hello."},"finish_reason":"stop"}]}`
		assert.Equal(t, test.want, checked(t, test.url, request, reply)[0].Provider, test.url)
	}
}

func TestAPublishersScrubbingIsNotTheLoopsFault(t *testing.T) {
	const (
		opening = `{"model":"claude-sonnet-4-5","max_tokens":2048,"messages":[{"role":"user","content":"Hi"}`
		turn    = `[{"type":"thinking","thinking":"Plan.","signature":"c2lnbmVk"},` +
			`{"type":"tool_use","id":"t1","name":"f","input":{"n":1}},{"type":"tool_use","id":"t2","name":"f","input":{"n":2}}]`
		results = `[{"type":"tool_result","tool_use_id":"t1","content":"ok"},{"type":"tool_result","tool_use_id":"t2","content":"ok"}]`
		reply   = `{"type":"message","role":"assistant","stop_reason":"tool_use","content":` + turn + `}`
		second  = opening + `,{"role":"assistant","content":` + turn + `},{"role":"user","content":` + results + `}]}`
		final   = `{"type":"message","role":"assistant","stop_reason":"end_turn","content":[{"type":"text","text":"Done."}]}`
	)
	equal, dotted, unsigned := []string{"t1", "id", "t2", "id"}, []string{"t1", "id.1"}, []string{"c2lnbmVk", ""}
	for _, test := range []struct {
		name               string
		inReply, inRequest []string
		want               string
	}{
		{"equal ids", equal, equal, ""},
		{"ids that only the loop made equal", nil, equal, "bad-call-id"},
		{"an id of another form", dotted, dotted, ""},
		{"an id that only the loop wrote so", nil, dotted, "bad-call-id"},
		{"emptied signatures", unsigned, unsigned, ""},
		{"a signature that only the loop emptied", nil, unsigned, "reasoning-dropped"},
		{"a signature redacted in the reply", []string{"c2lnbmVk", "REDACTED"}, nil, ""},
		{"a signature shortened in the request", nil, []string{"c2lnbmVk", "c2ln..."}, ""},
		{"a signature that the loop cut", nil, []string{"c2lnbmVk", "c2ln"}, "bad-signature"},
	} {
		transcript := checked(t, "https://api.anthropic.com/v1/messages",
			opening+"]}", strings.NewReplacer(test.inReply...).Replace(reply), strings.NewReplacer(test.inRequest...).Replace(second), final)
		var found []string
		for _, finding := range transcript[1].Findings {
			found = append(found, finding.Rule)
		}
		assert.Equal(t, test.want, strings.Join(found, " "), test.name)
	}
}
