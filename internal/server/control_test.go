package server

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/internal/engine"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/stub/wire"
)

const parallelRun = `{"scenario":"parallel","tools":["look"]}`

func TestPlainServerChecksAndAnswers(t *testing.T) {
	f := start(t, Config{})
	assert.Equal(t, http.StatusOK, f.control("GET health", "").Status)
	f.send("GET /favicon.ico", "")
	assert.Equal(t, []string{"no-request"}, f.control("GET report", "").rules())

	assert.Equal(t, "OK.", f.ask(f.url, "Hello"))
	assert.Equal(t, "pass", f.control("GET report", "").Outcome)
	assert.Equal(t, http.StatusBadRequest, f.status("POST /v1/messages", "{"))
	assert.Len(t, f.control("GET transcript", "").Exchanges, 3)
	assert.Equal(t, []string{"malformed-request"}, f.control("POST reset", "").rules())
	assert.Zero(t, f.control("GET report", "").Requests)
}

func TestEachWayToSayWhatARunPlays(t *testing.T) {
	f := start(t, Config{})
	for body, want := range map[string]string{
		``: "OK.",
		`{"scenario":{"turns":[{"calls":[{"name":"look"}]},{"text":"Object."}]}}`:                                 "Object.",
		`{"scenario_text":"turns:\r\n  - text: Text.\r\n"}`:                                                       "Text.",
		"\ufeff" + `{"scenario_text":"turns: [{text: Marked.}]"}`:                                                 "Marked.",
		`{"scenario_text":"turns: [{calls: [{}]}, {text: A.}]","tools":[{"name":"look","samples":[{"at":"x"}]}]}`: "A.",
		`{"cassette":` + synthetic("Hello", "Inline.") + `}`:                                                      "Inline.",
		`{"cassette_text":` + quote(synthetic("Hello", "Quoted.")) + `}`:                                          "Quoted.",
	} {
		run := f.create(body)
		assert.Equal(t, run.URL+"/v1", run.Env["OPENAI_BASE_URL"])
		assert.Equal(t, want, f.ask(run.URL, "Hello"))
		assert.Equal(t, "pass", f.control("GET runs/"+run.ID, "").Outcome, body)
		assert.Equal(t, "/v1/chat/completions", f.control("GET runs/"+run.ID+"/transcript", "").Exchanges[0].Path)
	}
	assert.Equal(t, 7, strings.Count(string(f.control("GET runs", "").Runs), `"outcome":"pass"`))
	assert.Equal(t, "pass", f.control("GET report", "").Outcome, "the unused shared stub does not count")
}

func TestBadRunRequestsNameTheCause(t *testing.T) {
	f := start(t, Config{})
	for body, want := range map[string]string{
		`{`:                     "unexpected EOF",
		`[]`:                    "the body has the wrong type",
		`{"scenaro":"single"}`:  "/scenaro is not a field",
		`{"tool":"look"}`:       "tools, ",
		`{"allow":"stalled"}`:   "/allow has the wrong type",
		`{"scenario":7}`:        "scenario must be a name or an object",
		`{"scenario":"nope"}`:   `no scenario is named "nope"`,
		`{"prompts":"typed"}`:   "choose stdin or rerun",
		`{"context_window":-1}`: "cannot be negative",
		`{"tools":["look"]}`:    "none is given",
		`{"scenario":"single","scenario_text":"x"}`: "not both",
		`{"scenario_text":"turns:\n- txet: a"}`:     "scenario:2:3",
		`{"cassette":"/etc/passwd"}`:                "no cassette is named",
		`{"cassette":{}}`:                           "cassette",
		`{"provider":"nonesuch"}`:                   "unknown provider",
		`{"allow":["stalld"]}`:                      "stalld",
		strings.Repeat(" ", maxControlBody+1):       "over the limit",
	} {
		refused := f.control("POST runs", body)
		assert.Contains(t, []int{400, 413}, refused.Status)
		assert.Contains(t, refused.Message, want)
	}
	assert.Zero(t, f.control("GET report", "").counts().Held)
}

func TestRunsHaveTheirOwnRules(t *testing.T) {
	f := start(t, Config{Stub: engine.Config{Rules: judge.Rules{Allow: []string{"stalled"}}}})
	advised := strings.Replace(hello, `"messages"`, `"tools":[{"type":"function","function":{"name":"look","parameters":{"type":"object","additionalProperties":true}}}],"messages"`, 1)
	for body, want := range map[string]string{parallelRun: "pass", `{"strict":true}`: "fail", `{"strict":true,"allow":["bad-schema"]}`: "pass"} {
		run := f.create(body)
		f.send("POST "+run.URL+"/v1/chat/completions", advised)
		assert.Equal(t, want, f.control("GET runs/"+run.ID, "").Outcome, body)
	}
	named, guest := f.create(`{"provider":"mistral"}`), f.create("")
	f.ask(named.URL, "Hello")
	f.send("POST "+guest.Env["DEEPSEEK_BASE_URL"]+"/chat/completions", hello)
	assert.Equal(t, "mistral", f.control("GET runs/"+named.ID+"/transcript", "").Exchanges[0].Provider)
	assert.Equal(t, "deepseek", f.control("GET runs/"+guest.ID+"/transcript", "").Exchanges[0].Provider)
}

func TestFinishTellsHowTheLoopEnded(t *testing.T) {
	f := start(t, Config{})
	crashed := f.create("")
	f.ask(crashed.URL, "Hello")
	assert.Equal(t, http.StatusBadRequest, f.control("POST runs/"+crashed.ID+"/finish", `{"error":7}`).Status)
	assert.Contains(t, f.control("POST runs/"+crashed.ID+"/finish", `{"error":"TypeError: x"}`).Text, "TypeError: x")

	silent := f.create(`{"scenario":{"turns":[{"error":{"status":500}},{"text":"Late."}]}}`)
	f.send("POST "+silent.URL+"/v1/chat/completions", hello)
	assert.Equal(t, "pass", f.control("POST runs/"+silent.ID+"/finish", "").Outcome)
	assert.Equal(t, "fail", f.control("POST runs/"+silent.ID+"/finish", `{"error":null}`).Outcome)
	assert.Equal(t, []string{"loop-failed", "silent-failure"}, f.control("GET report", "").rules())
}

func TestDeletedRunStaysInTheVerdict(t *testing.T) {
	f := start(t, Config{})
	run := f.create(`{"name":"forgetful","scenario":"parallel","tools":["look"]}`)
	_, err := forgetful(f.loop(run.URL, wire.Anthropic)).Run(t.Context(), "Look")
	require.Error(t, err)
	assert.Equal(t, []string{"unanswered-call"}, f.control("DELETE runs/"+run.ID, "").rules())

	assert.Contains(t, f.ask(run.URL, "Look"), "it was deleted, reset, or evicted")
	for _, request := range []string{"GET runs/%s", "DELETE runs/%s", "POST runs/%s/finish", "GET runs/%s/transcript"} {
		assert.Equal(t, http.StatusGone, f.control(fmt.Sprintf(request, run.ID), "").Status)
	}
	report := f.control("GET report", "")
	assert.Equal(t, "fail", report.Outcome)
	assert.Equal(t, "forgetful", report.Findings[0].Run)
}

func TestKnownFailureFailsOnlyByPassing(t *testing.T) {
	f := start(t, Config{})
	failing := f.create(`{"known_failure":true}`)
	assert.Equal(t, []string{"no-request"}, f.control("GET report", "").rules())
	f.send("POST "+failing.URL+"/v1/messages", "{")
	assert.Equal(t, "pass", f.control("GET report", "").Outcome)
	assert.Equal(t, "fail", f.control("DELETE runs/"+failing.ID, "").Outcome)
	assert.Equal(t, "pass", f.control("GET report", "").Outcome)

	fixed := f.create(`{"name":"fixed","known_failure":true}`)
	f.ask(fixed.URL, "Hello")
	f.control("DELETE runs/"+fixed.ID, "")
	report := f.control("GET report", "")
	assert.Equal(t, "fail", report.Outcome)
	assert.Equal(t, "run fixed was meant to fail, but it passed", report.Reason)
}

func TestOnlySkippedRunsFail(t *testing.T) {
	f := start(t, Config{})
	run := f.create(`{"scenario":{"needs":{"stream":true},"turns":[{"text":"A"}]}}`)
	f.ask(run.URL, "Hello")
	assert.Equal(t, "skip", f.control("GET runs/"+run.ID, "").Outcome)
	assert.Equal(t, "fail", f.control("GET report", "").Outcome)
}

func TestEvictionForgetsNoFailure(t *testing.T) {
	f := start(t, Config{MaxRuns: 3})
	waiting := f.create("")
	const many = maxFailures + 20
	for i := range many {
		run := f.create("")
		if i == many-10 {
			f.send("POST "+run.URL+"/nowhere", "{}")
		} else {
			f.send("POST "+run.URL+"/v1/messages", "{")
		}
		f.control("POST runs/"+run.ID+"/finish", "")
	}
	assert.Equal(t, "OK.", f.ask(waiting.URL, "Hello"), "finished runs go first")
	report := f.control("GET report", "")
	assert.Equal(t, runCounts{Passed: 1, Failed: many, Held: 3, Evicted: many - 2}, report.counts())
	assert.Equal(t, []string{"malformed-request", "unknown-path"}, report.rules())
}

func TestRunInUseIsNotEvicted(t *testing.T) {
	f := start(t, Config{MaxRuns: 1})
	first := f.create("")
	assert.Equal(t, http.StatusServiceUnavailable, f.control("POST runs", "").Status)

	runs := f.state.Load().runs
	runs.mu.Lock()
	runs.grace = 0
	runs.mu.Unlock()
	f.ask(f.create("").URL, "Hello")
	assert.Equal(t, http.StatusGone, f.status("POST "+first.URL+"/v1/chat/completions", hello))
	assert.Equal(t, []string{"no-request"}, f.control("GET report", "").rules())
}

func TestPageFollowsChanges(t *testing.T) {
	f := start(t, Config{})
	resp, page := f.send("GET /_steptwo", "")
	assert.Contains(t, page, "page.json")
	assert.NotEmpty(t, resp.Header.Get("Content-Security-Policy"))
	resp, _ = f.send("GET /_steptwo/page.json", "")
	version := resp.Header.Get("ETag")
	assert.Equal(t, http.StatusNotModified, f.status("GET /_steptwo/page.json", "", "If-None-Match", version))
	f.ask(f.url, "A rare prompt")
	_, data := f.send("GET /_steptwo/page.json", "", "If-None-Match", version)
	assert.Contains(t, data, "A rare prompt")
}

func FuzzCreateRun(f *testing.F) {
	for _, seed := range []string{parallelRun, `{"scenario":{"turns":[{"calls":[{}]}]},"tools":[{"name":"a","samples":[{}]},null]}`, `{"cassette":` + synthetic("a", "b") + `}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		s, err := New(Config{})
		require.NoError(t, err)
		defer s.Close()
		w := httptest.NewRecorder()
		s.ServeHTTP(w, httptest.NewRequest(http.MethodPost, "http://localhost/_steptwo/runs", strings.NewReader(body)))
		assert.Contains(t, []int{http.StatusCreated, http.StatusBadRequest}, w.Code)
	})
}
