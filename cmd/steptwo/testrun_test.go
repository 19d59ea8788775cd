package main

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAdviceIsInTheClientsSpelling(t *testing.T) {
	const tools = `"tools":[{"type":"function","function":{"name":"pay","parameters":{"type":"object","properties":{}}}},{"type":"function","function":{"name":"finish"}},{"type":"custom","custom":{"name":"sql","format":{"type":"grammar"}}}]`
	for _, c := range []struct{ options, python, node string }{
		{`{"scenario":"single","tools":"pay"}`, `add the option may="pause=pay"`, `add the option may: "pause=pay"`},
		{`{"scenario":"single","tools":"finish"}`, `add the option final_tools=["finish"]`, `add the option finalTools: ["finish"]`},
		{`{"scenario":"single","tools":"sql"}`, `as in tools={"sql": "TEXT"}`, `as in tools: {"sql": "TEXT"}`},
		{`{"scenario":"single"}`, "with the option tools", "with the option tools"},
		{`{"scenario":"tool-error","tools":"pay"}`, "they are in steptwo.tools", "they are in run.tools"},
		{`{"scenario":"follow-up","tools":"pay"}`, "iterate over steptwo.prompts", "iterate over run.prompts"},
		{`{"scenario":"interrupted-stream","tools":"pay"}`, "use `steptwo run --prompts rerun`", "use `steptwo run --prompts rerun`"},
	} {
		for python, want := range map[bool]string{true: c.python, false: c.node} {
			t.Chdir(t.TempDir())
			w := &worker{plans: map[string]*testPlan{}}
			_, err := w.do(&message{Do: "begin", Options: []byte(c.options)})
			require.NoError(t, err)
			body := `{"model":"gpt-5.2","messages":[{"role":"user","content":"Go."}],` + tools + "}"
			w.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "http://127.0.0.1/v1/chat/completions", strings.NewReader(body)))
			text := w.test.Load().finish(&message{Python: python})["text"]
			assert.Contains(t, text, want, c.options)
			assert.NotContains(t, text, "in Go", c.options)
		}
	}
}
