package engine_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/internal/api/all"
	"github.com/steptwo/steptwo/internal/engine"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

const (
	chatURL      = "http://localhost/v1/chat/completions"
	streamedChat = `{"model":"gpt-4.1","stream":true,"messages":[{"role":"user","content":"Hi"}]}`
)

func TestBadRequestsNameThePlaceAndCause(t *testing.T) {
	for _, test := range []struct {
		url, body, rule, says string
		status                int
	}{
		{chatURL, "{\n\"messages\": [}", "malformed-request", "line 2, column 14 (in /messages", http.StatusBadRequest},
		{chatURL, "[]", "malformed-request", "a JSON array, not an object", http.StatusBadRequest},
		{chatURL, "", "malformed-request", "it is empty", http.StatusBadRequest},
		{"http://localhost/v1/chat/complete?key=secret", "{}", "unknown-path", "POST /v1/chat/complete", http.StatusNotFound},
	} {
		s := playing(t, scenarios.Single("weather"))
		status, reply := post(t, s, test.url, []byte(test.body))
		assert.Equal(t, test.status, status)
		assert.Contains(t, string(reply), test.says)
		assert.NotContains(t, string(reply), "secret")
		expect(t, s.Verdict(rules.Ending{}), test.rule)
	}
}

func TestBodiesPastTheLimitAreRefused(t *testing.T) {
	zipped := func(body io.Reader) *http.Request {
		var compressed bytes.Buffer
		w, _ := gzip.NewWriterLevel(&compressed, gzip.BestSpeed)
		_, err := io.Copy(w, body)
		require.NoError(t, err)
		require.NoError(t, w.Close())
		req := httptest.NewRequest(http.MethodPost, chatURL, &compressed)
		req.Header.Set("Content-Encoding", "gzip")
		return req
	}
	claimed := httptest.NewRequest(http.MethodPost, chatURL, strings.NewReader("{}"))
	claimed.ContentLength = engine.MaxRequestSize + 1
	s := playing(t)
	for req, want := range map[*http.Request]int{
		claimed: http.StatusRequestEntityTooLarge,
		zipped(bytes.NewReader(make([]byte, engine.MaxRequestSize+1))): http.StatusRequestEntityTooLarge,
		zipped(strings.NewReader(streamedChat)):                        http.StatusOK,
	} {
		w := httptest.NewRecorder()
		s.ServeHTTP(w, req)
		assert.Equal(t, want, w.Code)
	}
}

// both runs a test in process and over a socket.
func both(t *testing.T, turn scenarios.Turn, test func(*testing.T, *http.Response, context.CancelFunc)) {
	for _, way := range []string{"in process", "socket"} {
		t.Run(way, func(t *testing.T) {
			s := playing(t, scenarios.Scenario{Turns: []scenarios.Turn{turn}})
			client, url := &http.Client{Transport: s}, chatURL
			if way == "socket" {
				server := httptest.NewServer(s)
				defer server.Close()
				client, url = server.Client(), server.URL+"/v1/chat/completions"
			}
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(streamedChat))
			require.NoError(t, err)
			resp, err := client.Do(req)
			require.NoError(t, err)
			defer resp.Body.Close()
			test(t, resp, cancel)
		})
	}
}

func TestStreamsBreakAsScripted(t *testing.T) {
	for how, wantErr := range map[scenarios.Break]error{scenarios.BreakEnd: nil, scenarios.BreakDrop: io.ErrUnexpectedEOF} {
		both(t, scenarios.Turn{Text: "first half, LAST", Break: how}, func(t *testing.T, resp *http.Response, _ context.CancelFunc) {
			body, err := io.ReadAll(resp.Body)
			assert.ErrorIs(t, err, wantErr)
			assert.Contains(t, string(body), `"content":"fi`)
			assert.NotContains(t, string(body), "[DONE]")
		})
	}
	both(t, scenarios.Turn{Text: "Hello.", Break: scenarios.BreakStall}, func(t *testing.T, resp *http.Response, cancel context.CancelFunc) {
		_, err := resp.Body.Read(make([]byte, 1))
		require.NoError(t, err)
		cancel()
		_, err = io.ReadAll(resp.Body)
		assert.ErrorIs(t, err, context.Canceled)
	})
}

func TestAWriteCanEndInsideACharacter(t *testing.T) {
	s := playing(t, scenarios.Scenario{Turns: []scenarios.Turn{{Text: "東京", Split: scenarios.SplitCharacters}}})
	resp, err := s.RoundTrip(httptest.NewRequest(http.MethodPost, chatURL, strings.NewReader(streamedChat)))
	require.NoError(t, err)
	defer resp.Body.Close()
	piece := make([]byte, 1<<16)
	n, err := resp.Body.Read(piece)
	require.NoError(t, err)
	assert.False(t, utf8.Valid(piece[:n]))
}

// Whatever follows a first turn gets a turn, or an error with a failing finding.
func FuzzStepTwo(f *testing.F) {
	script := scenarios.Parallel("weather")
	script.Turns[0].Text, script.Turns[0].Reasoning = "Checking.", "Plan."
	for i, in := range wire.APIs() {
		c := newChat(f, playing(f, script), in, "Hi")
		var w jsontree.Writer
		all.For(in).EncodeRequest(&w, &c.answer(c.ask()).Request)
		f.Add(uint8(i), w.Buf)
	}
	f.Fuzz(func(t *testing.T, which uint8, body []byte) {
		s := playing(t, script)
		c := newChat(t, s, wire.APIs()[int(which)%len(wire.APIs())], "Hi")
		c.ask()
		if status, reply := post(t, s, all.For(c.API).URL(&c.Request), body); status != http.StatusOK {
			require.True(t, s.Transcript()[1].Failed(), "%d %s", status, reply)
		}
		require.NotEmpty(t, s.Verdict(rules.Ending{}).String())
	})
}

func TestEachKeyOfARequestIsRemembered(t *testing.T) {
	s := playing(t)
	req := httptest.NewRequest(http.MethodGet, "/v1/models?key=made-up-in-query", nil)
	req.Header.Set("Authorization", "bearer made-up-for-gateway")
	req.Header.Set("X-Api-Key", "made-up-for-provider")
	s.ServeHTTP(httptest.NewRecorder(), req)
	assert.Equal(t, []string{"made-up-in-query", "made-up-for-gateway", "made-up-for-provider"}, s.Keys())
}
