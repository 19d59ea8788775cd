package engine_test

import (
	"bytes"
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/api/all"
	"github.com/steptwo/steptwo/internal/engine"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

const citySchema = `{"type":"object","properties":{"city":{"type":"string"}},"required":["city"]}`

// A chat is a conversation that a test takes forward one request at a time.
type chat struct {
	wire.Request
	t  testing.TB
	to http.RoundTripper
}

func newChat(t testing.TB, to http.RoundTripper, in wire.API, prompt string) *chat {
	c := &chat{t: t, to: to, Request: wire.Request{
		API: in, Model: all.For(in).Traits().Model, Settings: []wire.Setting{{Key: wire.MaxTokens, Value: "4096"}},
		Tools: []wire.Tool{{Name: "weather", Schema: citySchema}, {Name: "erase_disk", Schema: citySchema}},
	}}
	return c.say(prompt)
}

func (c *chat) say(text string) *chat {
	c.Messages = append(c.Messages, wire.Message{Role: wire.RoleUser, Parts: []wire.Part{{Kind: wire.KindText, Text: wire.Plain(text)}}})
	return c
}

func post(t testing.TB, to http.RoundTripper, url string, body []byte) (status int, reply []byte) {
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, bytes.NewReader(body))
	require.NoError(t, err)
	resp, err := to.RoundTrip(req)
	require.NoError(t, err)
	defer resp.Body.Close()
	reply, _ = io.ReadAll(resp.Body)
	return resp.StatusCode, reply
}

func (c *chat) send() (status int, reply []byte) {
	var w jsontree.Writer
	all.For(c.API).EncodeRequest(&w, &c.Request)
	return post(c.t, c.to, all.For(c.API).URL(&c.Request), w.Buf)
}

func (c *chat) ask() *wire.Turn {
	status, reply := c.send()
	require.Equal(c.t, http.StatusOK, status, "%s", reply)
	turn, err := api.DecodeReply(all.For(c.API), reply)
	require.NoError(c.t, err)
	return turn
}

// answer adds a turn to the history, with a result for each call.
func (c *chat) answer(turn *wire.Turn) *chat {
	c.Messages = append(c.Messages, wire.Message{Role: wire.RoleAssistant, Parts: turn.Parts})
	results := wire.Message{Role: wire.RoleUser}
	for _, call := range turn.Calls() {
		result := wire.Result{CallID: call.ID, Name: call.Name, Content: "mild for " + call.Arguments}.Part()
		result.Legacy = c.Legacy
		results.Parts = append(results.Parts, result)
	}
	if len(results.Parts) > 0 {
		c.Messages = append(c.Messages, results)
	}
	return c
}

// finish runs the loop to its end, and returns every turn.
func (c *chat) finish() (turns []*wire.Turn) {
	for {
		turn := c.ask()
		if turns = append(turns, turn); len(c.answer(turn).Messages) > 100 || len(turn.Calls()) == 0 {
			return turns
		}
	}
}

func start(t testing.TB, config engine.Config) *engine.Engine {
	s, err := engine.New(config)
	require.NoError(t, err)
	t.Cleanup(s.Close)
	return s
}

func playing(t testing.TB, scripts ...scenarios.Scenario) *engine.Engine {
	return start(t, engine.Config{Scenarios: scripts})
}

// expect requires that a verdict has findings of exactly these rules, and
// fails if and only if one of them does.
func expect(t testing.TB, verdict stub.Verdict, ids ...string) {
	t.Helper()
	var found []string
	outcome := stub.Pass
	for _, finding := range verdict.Findings {
		if found = append(found, finding.Rule); finding.Fails {
			outcome = stub.Fail
		}
	}
	require.Equal(t, ids, found, "%s", verdict)
	require.Equal(t, outcome, verdict.Outcome, "%s", verdict)
}

func onEveryAPI(t *testing.T, test func(*testing.T, wire.API)) {
	for _, in := range wire.APIs() {
		t.Run(string(in), func(t *testing.T) {
			t.Parallel()
			test(t, in)
		})
	}
}

func returned(err error) rules.Ending { return rules.Ending{Returned: true, Err: err} }
