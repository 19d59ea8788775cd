package server

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/internal/secret"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

const (
	// A line is written at once, and those that follow within logPause together.
	logPause = 25 * time.Millisecond
	// Past maxBacklog lines are counted and dropped, so that a reader that has
	// stopped cannot stop the server.
	maxBacklog = 1 << 20
)

// A logger scrubs and writes lines in the background, and never blocks its callers.
type logger struct {
	mu      sync.Mutex
	backlog []byte
	dropped int

	wake, closing, done chan struct{}
	closeOnce           sync.Once
}

func newLogger(out io.Writer) *logger {
	l := &logger{wake: make(chan struct{}, 1), closing: make(chan struct{}), done: make(chan struct{})}
	if out == nil {
		out = io.Discard
	}
	go l.drain(out)
	return l
}

// Write queues whole lines.
func (l *logger) Write(lines []byte) (int, error) {
	l.mu.Lock()
	idle := len(l.backlog) == 0
	if len(l.backlog) < maxBacklog {
		l.backlog = append(l.backlog, lines...)
	} else {
		l.dropped++
	}
	l.mu.Unlock()
	if idle {
		select {
		case l.wake <- struct{}{}:
		default:
		}
	}
	return len(lines), nil
}

func (l *logger) drain(out io.Writer) {
	defer close(l.done)
	var lines []byte
	for open := true; open; {
		select {
		case <-l.wake:
		case <-l.closing:
			open = false
		}
		l.mu.Lock()
		lines, l.backlog = l.backlog, lines[:0]
		if l.dropped > 0 {
			lines = fmt.Appendf(lines, "%s left out, because the log was not being read\n", rules.Count(l.dropped, "line"))
			l.dropped = 0
		}
		l.mu.Unlock()
		if len(lines) > 0 {
			// Scrubbing here keeps it off the path of a request.
			_, _ = io.WriteString(out, secret.Scrub(string(lines)))
		}
		select {
		case <-time.After(logPause):
		case <-l.closing:
		}
	}
}

// close writes what is left, unless that takes long.
func (l *logger) close() {
	l.closeOnce.Do(func() {
		close(l.closing)
		select {
		case <-l.done:
		case <-time.After(time.Second):
		}
	})
}

// printf logs one line, safe for a terminal.
func (l *logger) printf(format string, args ...any) {
	_, _ = l.Write(append(append(appendClock(nil), phrase.Printable(fmt.Sprintf(format, args...))...), '\n'))
}

func appendClock(line []byte) []byte {
	hour, minute, second := time.Now().Clock()
	for _, n := range [...]int{hour, minute, second} {
		line = append(line, byte('0'+n/10), byte('0'+n%10), ':')
	}
	line[len(line)-1] = ' '
	return line
}

func (s *Server) logExchange(run string, exchange *stub.Exchange) {
	if !s.config.Quiet {
		var room [256]byte
		_, _ = s.log.Write(appendExchange(appendClock(room[:0]), run, exchange))
	}
}

// appendExchange describes an exchange in one line, with its findings under it.
func appendExchange(line []byte, run string, e *stub.Exchange) []byte {
	line = append(strconv.AppendInt(line, int64(e.Status), 10), ' ')
	if run != "" {
		line = append(appendText(append(line, '['), run), "] "...)
	}
	if e.Request == nil {
		line = appendText(append(appendText(line, e.Method), ' '), e.Path)
	} else {
		line = append(line, e.Request.API...)
		if e.Conversation > 0 {
			line = strconv.AppendInt(append(line, " #"...), int64(e.Conversation), 10)
		}
		line = strconv.AppendInt(append(line, " step "...), int64(e.Step), 10)
	}
	if e.Script != "" {
		line = appendText(append(line, " of "...), e.Script)
	}
	line = appendReply(line, e)
	for _, finding := range e.Findings {
		line = append(append(line, "\n    "...), strings.ReplaceAll(finding.String(), "\n", "\n    ")...)
	}
	return append(line, '\n')
}

func appendReply(line []byte, e *stub.Exchange) []byte {
	if e.Error != nil && len(e.Findings) == 0 {
		return appendText(append(line, ": "...), e.Error.Message)
	} else if e.Turn == nil {
		return line
	}
	const mostCalls = 4
	calls := 0
	for i := range e.Turn.Parts {
		if part := &e.Turn.Parts[i]; part.Kind == wire.KindCall {
			if calls++; calls == 1 {
				line = appendText(append(line, ": calls "...), part.Name)
			} else if calls <= mostCalls {
				line = appendText(append(line, ", "...), part.Name)
			}
		}
	}
	if calls > mostCalls {
		line = fmt.Appendf(line, " and %d more", calls-mostCalls)
	} else if calls == 0 {
		line = append(line, ": answers"...)
	}
	if e.Broken {
		line = append(line, ", and breaks off"...)
	}
	return line
}

// appendText adds a client's text, short and safe for a terminal.
func appendText(line []byte, text string) []byte {
	const most = 120
	if len(text) > most { // a part of a secret would not be recognised later
		text = phrase.Shorten(secret.Scrub(text), most)
	}
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return append(line, phrase.Printable(strings.ToValidUTF8(text, "?"))...)
		}
	}
	return append(line, text...)
}
