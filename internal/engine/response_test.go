package engine_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

const geminiHello = `{"contents":[{"parts":[{"text":"Hello"}]}],"generationConfig":{"candidateCount":3}}`

func replyTo(t *testing.T, turn scenarios.Turn, address, body string) *httptest.ResponseRecorder {
	t.Helper()
	reply := httptest.NewRecorder()
	playing(t, scenarios.Scenario{Turns: []scenarios.Turn{turn}}).ServeHTTP(reply, httptest.NewRequest(http.MethodPost, address, strings.NewReader(body)))
	return reply
}

func TestContentTypesAreTheProviders(t *testing.T) {
	turn := scenarios.Turn{Text: "Hi."}
	assert.Equal(t, "application/json; charset=UTF-8", replyTo(t, turn, "/v1beta/models/m:generateContent", geminiHello).Header().Get("Content-Type"))
	assert.Equal(t, "application/json; charset=utf-8", replyTo(t, turn, "/api/chat", `{"stream":false,`+sideChat[1:]).Header().Get("Content-Type"))
}

func TestEachCandidateIsAnswered(t *testing.T) {
	turn := scenarios.Turn{Text: "Hi."}
	assert.Equal(t, "Hi.", sideValue(t, replyTo(t, turn, "/v1beta/models/m:generateContent", geminiHello).Body.String(), "candidates/2/content/parts/0/text"))
	assert.Equal(t, "Hi.", sideValue(t, replyTo(t, turn, "/v1/chat/completions", `{"n":3,`+sideChat[1:]).Body.String(), "choices/2/message/content"))
}

func TestScriptedErrorsWaitOnlyAsScripted(t *testing.T) {
	for wait, want := range map[time.Duration][]string{0: {"", "1"}, 2 * time.Second: {"2", "2000"}} {
		header := replyTo(t, scenarios.Turn{Error: &wire.Error{Status: 429, RetryAfter: wait}}, "/v1/chat/completions", sideChat).Header()
		assert.Equal(t, want, []string{header.Get("Retry-After"), header.Get("Retry-After-Ms")})
	}
}

func TestOpenRoutersErrorCodeIsTheStatus(t *testing.T) {
	reply := replyTo(t, scenarios.Turn{Error: &wire.Error{Status: 429, Message: "Slow down."}}, "https://openrouter.ai/api/v1/chat/completions", sideChat)
	assert.JSONEq(t, `{"error":{"message":"Slow down.","code":429}}`, reply.Body.String())
}

func TestHiddenReasoningIsStillSigned(t *testing.T) {
	body := replyTo(t, scenarios.Turn{Reasoning: "Plan.", Text: "Hi."}, "/v1/messages", `{"model":"claude-sonnet-5","max_tokens":9,"messages":[{"role":"user","content":"Hello"}]}`).Body.String()
	assert.Empty(t, sideValue(t, body, "content/0/thinking"))
	assert.NotEmpty(t, sideValue(t, body, "content/0/signature"))
}
