package engine_test

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// A fixedReply is a provider that gives one answer to everything.
type fixedReply struct {
	status int
	body   string
}

func (f fixedReply) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: f.status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(f.body))}, nil
}

// recordOver records over a good cassette, and says whether that was replaced.
func recordOver(t *testing.T, config stub.RecordConfig, loop func(*chat)) (replaced bool, _ error) {
	config.Path = filepath.Join(t.TempDir(), "cassette.yaml")
	require.NoError(t, recordParallel(t, wire.OpenAIChat).Save(config.Path))
	recording, err := stub.Record(config)
	require.NoError(t, err)
	loop(newChat(t, recording, wire.Anthropic, "Hi"))
	err = recording.Close()
	now, _ := os.ReadFile(config.Path)
	return !strings.Contains(string(now), "Weather, please"), err
}

func TestAProvidersErrorNeverReplacesACassette(t *testing.T) {
	const noCredit = `{"type":"error","error":{"type":"invalid_request_error","message":"Your credit balance is too low"}}`
	for _, reply := range []fixedReply{{400, noCredit}, {404, noCredit}, {200, noCredit}, {200, "event: error\ndata: " + noCredit + "\n\n"}} {
		// An allowed rule excuses only the requests that break it.
		config := stub.RecordConfig{Upstream: reply, Rules: stub.Rules{Allow: []string{"unanswered-call"}}}
		replaced, err := recordOver(t, config, func(c *chat) { c.send() })
		assert.ErrorIs(t, err, cassettes.ErrUpstreamFailed, reply)
		assert.False(t, replaced, reply)
	}
}

func TestARefusalIsRecordedOnPurposeByAllowingItsRule(t *testing.T) {
	config := stub.RecordConfig{Upstream: playing(t, scenarios.Parallel("weather")), Rules: stub.Rules{Allow: []string{"unanswered-call"}}}
	status := 0
	config.OnExchange = func(exchange stub.Exchange) { status = exchange.Status }
	replaced, err := recordOver(t, config, func(c *chat) {
		results := &c.answer(c.ask()).Messages[2]
		results.Parts = results.Parts[:1]
		c.send()
	})
	require.NoError(t, err)
	assert.Equal(t, http.StatusBadRequest, status)
	assert.True(t, replaced)
}

func TestARecordingsTranscriptIsBounded(t *testing.T) {
	recording, err := stub.Record(stub.RecordConfig{Upstream: playing(t, scenarios.Parallel("weather")), Memory: 1})
	require.NoError(t, err)
	newChat(t, recording, wire.OpenAIChat, "Hi").finish()
	require.Len(t, recording.Transcript(), 1)
	assert.Equal(t, 1, recording.Transcript()[0].Index)
	assert.Equal(t, 2, recording.Verdict().Requests)
}
