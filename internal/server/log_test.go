package server

import (
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/steptwo/steptwo/stub/wire"
)

func TestLogLines(t *testing.T) {
	f := start(t, Config{})
	run := f.create(`{"name":"a\u001b[2J\ntest","tools":["look"],"scenario":{"name":"two","turns":[{"calls":[{},{}]}]}}`)
	f.send("GET /v1/models?key=private", "")
	assert.Eventually(t, func() bool { return f.logged.String() != "" }, patience, tick, "a line does not wait for more")
	f.ask(run.URL, "Look")
	_, _ = forgetful(f.loop(run.URL, wire.Anthropic)).Run(t.Context(), "Look")
	f.stop()
	lines := regexp.MustCompile(`(?m)^\d\d:\d\d:\d\d `).ReplaceAllString(f.logged.String(), "")
	assert.True(t, strings.HasPrefix(lines, `200 GET /v1/models
200 [a\x1b[2J\ntest] openai-chat #1 step 1 of two: calls look, look
200 [a\x1b[2J\ntest] openai-chat #1 step 2 of two: answers
200 [a\x1b[2J\ntest] anthropic #2 step 1 of two: calls look, look
400 [a\x1b[2J\ntest] anthropic #2 step 2
    step 2: unanswered-call (refused): anthropic would answer 400
      turn 1 made 2 calls`), lines)
}

func TestQuietLogsNoRequest(t *testing.T) {
	f := start(t, Config{Quiet: true})
	f.send("POST /v1/messages", "{")
	f.stop()
	assert.Empty(t, f.logged.String())
}

func TestLinesAreWrittenTogether(t *testing.T) {
	var out lockedBuffer
	l := newLogger(&out)
	for range 5000 {
		l.printf("line")
	}
	l.close()
	assert.Equal(t, 5000, strings.Count(out.String(), "\n"))
	assert.Less(t, out.writes, 500)
}

func TestUnreadLogDropsLinesAndSaysSo(t *testing.T) {
	reader, writer := io.Pipe()
	l := newLogger(writer)
	for range 4000 {
		l.printf("%s", strings.Repeat("a", 1000))
	}
	go func() {
		l.close()
		<-l.done
		writer.Close()
	}()
	text, _ := io.ReadAll(reader)
	assert.Less(t, len(text), 3*maxBacklog)
	assert.Contains(t, string(text), "lines left out")
}

func TestLogHoldsNoSecret(t *testing.T) {
	const token = "ghp_" + "B5nC8vM1zK7gF3hJ6kP0qW2eR4tY9uX5iL8o"
	f := start(t, Config{})
	f.send("GET /"+token, "")
	f.send("GET /"+strings.Repeat("a", 95)+"/"+token, "")
	f.stop()
	assert.Contains(t, f.logged.String(), "404 GET /REDACTED\n")
	assert.NotContains(t, f.logged.String(), token[:6])
}
