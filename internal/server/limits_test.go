package server

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/internal/engine"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

func (f *fixture) dial(sent string) net.Conn {
	conn, err := net.Dial("tcp", strings.TrimPrefix(f.url, "http://"))
	require.NoError(f.t, err)
	f.t.Cleanup(func() { conn.Close() })
	require.NoError(f.t, conn.SetDeadline(time.Now().Add(patience)))
	_, err = io.WriteString(conn, sent)
	require.NoError(f.t, err)
	return conn
}

func head(length int) string {
	return fmt.Sprintf("POST /v1/chat/completions HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n", length)
}

func padded(size int) string { return strings.Replace(hello, "Hello", strings.Repeat("a", size), 1) }

func liveHeap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func (f *fixture) budgetIsFree() bool {
	free := f.bodies.TryAcquire(bodyBudget)
	if free {
		f.bodies.Release(bodyBudget)
	}
	return free
}

func TestLyingLengthCostsNothing(t *testing.T) {
	f, before := start(t, Config{}), liveHeap()
	for range 20 {
		f.dial(head(engine.MaxRequestSize) + "{")
	}
	assert.Equal(t, http.StatusOK, f.status("POST /v1/chat/completions", padded(2<<20)))
	assert.Less(t, liveHeap()-before, 16<<20)
	assert.Eventually(t, f.budgetIsFree, patience, tick)

	reply, _ := io.ReadAll(f.dial(head(engine.MaxRequestSize + 1)))
	assert.Contains(t, string(reply), "413")
}

func TestLargeBodiesAreNotKept(t *testing.T) {
	f, before := start(t, Config{}), liveHeap()
	var all sync.WaitGroup
	for i := range 40 {
		all.Go(func() {
			body := io.Reader(strings.NewReader(padded(2<<20 + i)))
			if i%2 == 0 {
				// Hiding the length makes the request chunked.
				body = io.MultiReader(body)
			}
			resp, err := f.client.Post(f.url+"/v1/chat/completions", "application/json", body)
			if assert.NoError(t, err) {
				assert.Equal(t, http.StatusOK, resp.StatusCode)
				resp.Body.Close()
			}
		})
	}
	all.Wait()
	assert.Eventually(t, f.budgetIsFree, patience, tick)
	f.stop()
	assert.Less(t, liveHeap()-before, 16<<20)
}

func TestClientsThatLeaveMidStreamLeaveNothing(t *testing.T) {
	sockets := func() (n int) {
		entries, err := os.ReadDir("/proc/self/fd")
		if err != nil {
			t.Skip("descriptors are counted in /proc")
		}
		return len(entries)
	}
	stalled := scenarios.Scenario{Turns: []scenarios.Turn{{Text: "Mild and dry.", Break: scenarios.BreakStall}, {Text: "Mild."}}}
	f := start(t, Config{Stub: engine.Config{Scenarios: []scenarios.Scenario{stalled}}})
	goroutines, descriptors := runtime.NumGoroutine(), sockets()
	for i := range 50 {
		body := fmt.Sprintf(`{"model":"m","max_tokens":9,"stream":true,"messages":[{"role":"user","content":"Hi %d"}]}`, i)
		conn := f.dial(head(len(body)) + body)
		status := make([]byte, len("HTTP/1.1 200"))
		_, err := io.ReadFull(conn, status)
		require.NoError(t, err)
		require.Equal(t, "HTTP/1.1 200", string(status))
		require.NoError(t, conn.Close())
	}
	assert.Eventually(t, func() bool { return runtime.NumGoroutine() <= goroutines+2 && sockets() <= descriptors }, patience, tick)
}

func TestSlowClientsAreCutOffAndLeaveNothing(t *testing.T) {
	before := runtime.NumGoroutine()
	long := scenarios.Text(strings.Repeat("a", 24<<20))
	f := start(t, Config{Timeout: 300 * time.Millisecond, Stub: engine.Config{Scenarios: []scenarios.Scenario{long}}})
	running := runtime.NumGoroutine()
	deaf := f.dial(head(len(hello)) + hello)
	for _, conn := range []net.Conn{f.dial(""), f.dial("POST /v1/mess"), f.dial(head(100) + "{"), f.dial(head(8<<20) + padded(1<<17))} {
		_, err := io.ReadAll(conn)
		assert.NotErrorIs(t, err, os.ErrDeadlineExceeded)
	}
	// Eventually itself takes up to two goroutines.
	assert.Eventually(t, func() bool { return runtime.NumGoroutine() <= running+2 && f.Results()[0].Verdict.Requests > 0 }, patience, tick)
	time.Sleep(2 * f.config.Timeout)
	received, _ := io.Copy(io.Discard, deaf)
	assert.Less(t, received, int64(24<<20))
	assert.True(t, f.budgetIsFree())
	assert.Empty(t, f.control("GET report", "").Findings)
	f.stop()
	assert.Eventually(t, func() bool { return runtime.NumGoroutine() <= before+1 }, patience, tick)
}

func TestPacedReplyOutlastsTheTimeout(t *testing.T) {
	t.Parallel()
	pace := stub.Pace{FirstToken: 800 * time.Millisecond, TokensPerSecond: 100}
	f := start(t, Config{Timeout: 600 * time.Millisecond, Stub: engine.Config{Pace: pace}})
	loop := f.loop(f.create("").URL, wire.Anthropic)
	loop.Stream, loop.MaxAttempts = true, 1
	answer, err := loop.Run(t.Context(), strings.Repeat("a", 2*smallBody))
	assert.NoError(t, err)
	assert.Equal(t, "OK.", answer)
}

func TestWaitingReplyHoldsNoBudget(t *testing.T) {
	f := start(t, Config{Stub: engine.Config{Pace: stub.Pace{FirstToken: time.Hour}}})
	body := padded(2 * trustedBody)
	defer f.dial(head(len(body)) + body).Close()
	assert.Eventually(t, func() bool { return f.control("GET report", "").Requests == 1 && f.budgetIsFree() }, patience, tick)
}

func TestStoppingDrainsForABoundedTime(t *testing.T) {
	t.Parallel()
	f := start(t, Config{Timeout: 6 * time.Second})
	slow := f.create(`{"scenario":{"turns":[{"text":"Slow.","delay":"200ms"}]}}`)
	stuck := f.create(`{"scenario":{"turns":[{"text":"Never.","delay":"1m"}]}}`)
	answers := make(chan string, 2)
	for _, run := range []reply{slow, stuck} {
		go func() { answers <- f.ask(run.URL, "Hello") }()
	}
	require.Eventually(t, func() bool { return f.control("GET report", "").Requests == 2 }, patience, tick)
	f.stop()
	assert.Equal(t, "Slow.", <-answers)
	assert.Contains(t, <-answers, "error")
}

func BenchmarkRequest(b *testing.B) {
	for _, quiet := range []bool{false, true} {
		b.Run(fmt.Sprint("quiet=", quiet), func(b *testing.B) {
			s, err := New(Config{Quiet: quiet})
			require.NoError(b, err)
			defer s.Close()
			body := strings.NewReader("")
			req, text := httptest.NewRequest(http.MethodPost, "http://127.0.0.1:7222/v1/chat/completions", body), padded(2000)
			req.ContentLength = int64(len(text))
			for b.Loop() {
				body.Reset(text)
				s.ServeHTTP(httptest.NewRecorder(), req)
			}
		})
	}
}
