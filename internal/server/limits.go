package server

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/steptwo/steptwo/internal/engine"
)

const (
	maxHeaderSize = 64 << 10
	// Bodies over smallBody share bodyBudget, and wait their turn for it.
	// One that is larger still is judged alone. A body of very short messages
	// takes ten times its size once decoded.
	smallBody  = 64 << 10
	bodyBudget = 16 << 20
	// Up to trustedBody, a Content-Length is believed before any of it has come.
	trustedBody = 1 << 20
	// expansion is how much larger than itself a body can become: the limit of
	// gzip, and about that of short texts turned into vectors.
	expansion = 1024
	// yamlExpansion is the same for a scenario or cassette, while it is parsed.
	yamlExpansion = 16
)

// weightOf estimates the memory that a request will take.
func weightOf(r *http.Request) int64 {
	if r.ContentLength < 0 {
		return bodyBudget
	}
	return weigh(r, r.ContentLength)
}

func weigh(r *http.Request, size int64) int64 {
	size = min(size, bodyBudget)
	switch {
	case len(r.Header["Content-Encoding"]) > 0 || wantsVectors(r):
		size *= expansion
	case strings.HasPrefix(r.URL.Path, controlPrefix):
		size *= yamlExpansion
	}
	return min(size, bodyBudget)
}

// wantsVectors matches "embeddings", ":embedContent" and ":batchEmbedContents" alike.
func wantsVectors(r *http.Request) bool { return strings.Contains(r.URL.Path, "mbed") }

// admitBody waits until there is memory for a large body.
func (s *Server) admitBody(w http.ResponseWriter, r *http.Request) (release func(), err error) {
	if r.ContentLength > engine.MaxRequestSize {
		// It will be refused unread.
		return func() {}, nil
	}
	body := &watchedBody{source: r.Body, control: http.NewResponseController(w), timeout: s.config.Timeout}
	body.deadline, r.Body = time.Now().Add(body.timeout), body
	weight := weightOf(r)
	if r.ContentLength < 0 || r.ContentLength > trustedBody {
		// A client that only promises a large body must not hold up those that have one.
		start := bytes.NewBuffer(make([]byte, 0, bytes.MinRead+min(smallBody, max(0, r.ContentLength))))
		if _, err := start.ReadFrom(io.LimitReader(body, smallBody)); err != nil {
			return nil, err
		}
		r.Body = struct {
			io.Reader
			io.Closer
		}{io.MultiReader(start, body), body}
		if body.ended {
			weight = weigh(r, body.size)
		}
	}
	if weight <= smallBody {
		return func() {}, nil
	}
	if err := s.bodies.Acquire(r.Context(), weight); err != nil {
		return nil, err
	}
	body.deadline = time.Now().Add(body.timeout)
	release = sync.OnceFunc(func() { s.bodies.Release(weight) })
	if !wantsVectors(r) {
		// A slow reply does not need its request any more.
		body.onClose = release
	}
	return release, nil
}

// A watchedBody gives up on a client that pauses for long, since others wait.
type watchedBody struct {
	source   io.Reader
	control  *http.ResponseController
	timeout  time.Duration
	deadline time.Time
	size     int64
	ended    bool
	onClose  func()
}

// Close leaves the connection's own body for net/http to close.
func (b *watchedBody) Close() error {
	if b.onClose != nil {
		b.onClose()
	}
	return nil
}

func (b *watchedBody) Read(p []byte) (int, error) {
	if b.ended {
		// A deadline from now on would cut a slow reply short.
		return 0, io.EOF
	}
	_ = b.control.SetReadDeadline(time.Now().Add(min(b.timeout/6, time.Until(b.deadline))))
	n, err := b.source.Read(p)
	b.size += int64(n)
	b.ended = errors.Is(err, io.EOF)
	return n, err
}

// An impatientListener's connections give up on a client that does not read.
// http.Server's WriteTimeout would also end a reply that is slow on purpose.
type impatientListener struct {
	net.Listener
	timeout time.Duration
}

func (l impatientListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if tcp, ok := conn.(*net.TCPConn); ok {
		return &impatientConn{TCPConn: tcp, timeout: l.timeout}, nil
	}
	return conn, err
}

type impatientConn struct {
	*net.TCPConn
	timeout time.Duration
}

func (c *impatientConn) Write(p []byte) (int, error) {
	_ = c.SetWriteDeadline(time.Now().Add(c.timeout))
	return c.TCPConn.Write(p)
}
