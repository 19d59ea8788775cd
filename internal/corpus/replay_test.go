package corpus

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// replay sends a recording's own requests, edited, and returns how many
// replies were not the recorded bytes.
func replay(t *testing.T, rec *recording, edit func([]byte) []byte) (wrong int, verdict stub.Verdict) {
	s, err := stub.New(stub.Config{Cassettes: []*cassettes.Cassette{rec.cassette}})
	require.NoError(t, err)
	for _, recorded := range rec.cassette.Interactions {
		req, err := http.NewRequestWithContext(t.Context(), recorded.Request.Method, recorded.Request.URL, bytes.NewReader(edit(recorded.Request.Body)))
		require.NoError(t, err)
		resp, err := s.RoundTrip(req)
		require.NoError(t, err, rec.name)
		body, _ := io.ReadAll(resp.Body)
		if resp.StatusCode != recorded.Response.Status || !bytes.Equal(body, recorded.Response.Body) {
			wrong++
			t.Logf("%s: got %d %.300s", rec.name, resp.StatusCode, body)
		}
	}
	return wrong, s.Verdict()
}

func isToolLoop(rec *recording) bool {
	for _, r := range rec.rows {
		if r.accepted() && r["has_results"] == "1" {
			return true
		}
	}
	return false
}

func TestCorpusReplaysByteForByte(t *testing.T) {
	loops := 0
	for _, rec := range traffic(t) {
		wrong, verdict := replay(t, rec, func(body []byte) []byte { return body })
		assert.Zero(t, wrong, rec.name)
		if isToolLoop(rec) {
			loops++
		}
		// Replay may find no more than check does.
		if !slices.ContainsFunc(rec.exchanges, func(e stub.Exchange) bool { return e.Failed() }) {
			assert.Equal(t, stub.Pass, verdict.Outcome, "%s\n%s", rec.name, verdict)
		}
	}
	t.Logf("%d recordings replayed, %d of them tool loops", len(traffic(t)), loops)
}

// With a byte added no request is a recorded one, so each is matched by structure.
func TestCorpusReplaysByStructure(t *testing.T) {
	loops, right := 0, 0
	for _, rec := range traffic(t) {
		if !isToolLoop(rec) || slices.ContainsFunc(rec.exchanges, func(e stub.Exchange) bool { return e.Status != http.StatusOK }) {
			continue
		}
		loops++
		wrong, verdict := replay(t, rec, func(body []byte) []byte { return append([]byte(" "), body...) })
		if wrong == 0 {
			right++
		}
		for _, finding := range verdict.Findings {
			assert.NotEqual(t, wire.Refused, finding.Class, "%s\n%s", rec.name, finding)
		}
	}
	t.Logf("%d of %d tool loops", right, loops)
	assert.Equal(t, loops, right)
}
