package engine

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/internal/socket"
)

var errTooLarge = fmt.Errorf("the request's body is over the limit of %d MB", MaxRequestSize>>20)

func statusOf(bodyErr error) int {
	if errors.Is(bodyErr, errTooLarge) {
		return http.StatusRequestEntityTooLarge
	}
	return http.StatusBadRequest
}

func readBody(r *http.Request) ([]byte, error) {
	if r.Body == nil {
		return nil, nil
	}
	if r.ContentLength > MaxRequestSize {
		return nil, errTooLarge
	}
	var source io.Reader = r.Body
	if r.Header.Get("Content-Encoding") == "gzip" {
		unzipped, err := gzip.NewReader(source)
		if err != nil {
			return nil, fmt.Errorf("the request's body is not gzip, as its header says: %w", err)
		}
		source = unzipped
	} else if r.ContentLength > 0 {
		body := unzeroed(int(r.ContentLength))
		if n, err := io.ReadFull(source, body); err != nil {
			return body[:n], err
		}
		return body, nil
	}
	body, err := io.ReadAll(io.LimitReader(source, MaxRequestSize+1))
	if len(body) > MaxRequestSize {
		return nil, errTooLarge
	}
	return body, err
}

// unzeroed spares a large body the clearing that make would do first, a fifteenth of a step's time.
func unzeroed(size int) []byte {
	var room strings.Builder
	room.Grow(size)
	room.WriteByte(0)
	return unsafe.Slice(unsafe.StringData(room.String()), size)
}

// ServeHTTP answers a request for any API, under any prefix.
func (e *Engine) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if s := socket.For(r); s != nil {
		s.Serve(w, r, e, e.closed)
		return
	}
	body, err := readBody(r)
	ctx := r.Context()
	if err != nil && (errors.Is(err, io.ErrUnexpectedEOF) || ctx.Err() != nil) && r.Header.Get("Content-Encoding") == "" {
		// The client left before it had asked for anything.
		panic(http.ErrAbortHandler)
	}
	resp := e.answer(r, body, err)
	if err == nil && r.Body != nil {
		// A server that rations memory can now let the next large body in.
		_ = r.Body.Close()
	}
	if e.wait(ctx, resp.delay) != nil || resp.status == 0 {
		e.lose(resp.turn)
		panic(http.ErrAbortHandler)
	}
	maps.Copy(w.Header(), resp.header)
	if resp.chunks == nil && resp.ending == complete {
		w.Header()["Content-Length"] = []string{strconv.Itoa(len(resp.body))}
		w.WriteHeader(resp.status)
		_, _ = w.Write(resp.body)
		return
	}
	w.WriteHeader(resp.status)
	control := http.NewResponseController(w)
	for stream := e.newStream(ctx, resp); control.Flush() == nil; {
		time.Sleep(resp.gap)
		piece, err := stream.next()
		if errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			break
		}
		_, _ = w.Write(piece)
	}
	e.lose(resp.turn)
	panic(http.ErrAbortHandler)
}

// RoundTrip answers a request in process, whatever its host. It never opens a
// connection.
func (e *Engine) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Body != nil {
		defer r.Body.Close()
	}
	ctx := r.Context()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if s := socket.For(r); s != nil {
		return s.Open(r, e, e.closed)
	}
	body, err := readBody(r)
	resp := e.answer(r, body, err)
	if err := e.wait(ctx, resp.delay); err != nil {
		e.lose(resp.turn)
		return nil, err
	}
	if resp.status == 0 {
		return nil, io.ErrUnexpectedEOF
	}
	out := &http.Response{
		Status: strconv.Itoa(resp.status) + " " + http.StatusText(resp.status), StatusCode: resp.status,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, Header: resp.header, ContentLength: -1, Request: r,
	}
	if resp.chunks == nil && resp.ending == complete {
		out.Body, out.ContentLength = &wholeBody{engine: e, turn: resp.turn, Reader: *bytes.NewReader(resp.body)}, int64(len(resp.body))
	} else {
		out.Body = e.newStream(ctx, resp)
	}
	return out, nil
}

// A wholeBody is a reply that needs no pacing.
type wholeBody struct {
	bytes.Reader
	engine *Engine
	turn   *conversation.Node
}

func (b *wholeBody) Close() error {
	if b.Len() > 0 {
		b.engine.lose(b.turn)
	}
	return nil
}

var errClosed = errors.New("steptwo: the stub was closed")

// wait sleeps, unless the client leaves or the stub closes first.
func (e *Engine) wait(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return nil
	}
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-e.closed:
		return errClosed
	}
}

// maxStall is how long a stalled stream waits for its client to give up.
const maxStall = 10 * time.Minute

// A stream hands out a response's body piece by piece, at its pace.
type stream struct {
	engine *Engine
	ctx    context.Context
	cancel context.CancelFunc
	rest   []byte
	chunks []cassettes.Chunk
	ending ending
	turn   *conversation.Node
	// unread is what Read has left of the last piece.
	unread []byte
	// left counts the bytes not yet read. A body may be closed while it is being read.
	left atomic.Int64
}

func (e *Engine) newStream(ctx context.Context, resp *response) *stream {
	st := &stream{engine: e, rest: resp.body, chunks: resp.chunks, ending: resp.ending, turn: resp.turn}
	st.left.Store(int64(len(resp.body)))
	st.ctx, st.cancel = context.WithCancel(ctx)
	return st
}

func (st *stream) next() ([]byte, error) {
	if len(st.rest) == 0 {
		defer st.cancel()
		if st.ending == complete {
			return nil, io.EOF
		}
		if st.ending == stalled {
			if err := st.engine.wait(st.ctx, maxStall); err != nil {
				return nil, err
			}
		} else if st.ending >= interrupted {
			st.engine.interrupt(st.ending == killed)
			st.ending = dropped
			return nil, cmp.Or(st.ctx.Err(), io.ErrUnexpectedEOF)
		}
		return nil, io.ErrUnexpectedEOF
	}
	chunk := cassettes.Chunk{Size: len(st.rest)}
	if len(st.chunks) > 0 {
		chunk, st.chunks = st.chunks[0], st.chunks[1:]
	}
	if err := st.engine.wait(st.ctx, chunk.After); err != nil {
		return nil, err
	}
	piece := st.rest[:min(chunk.Size, len(st.rest))]
	st.rest = st.rest[len(piece):]
	return piece, nil
}

// Read never joins two pieces, so that a client sees every boundary.
func (st *stream) Read(p []byte) (n int, err error) {
	for len(st.unread) == 0 && err == nil {
		st.unread, err = st.next()
	}
	n = copy(p, st.unread)
	st.unread = st.unread[n:]
	st.left.Add(int64(-n))
	return n, err
}

func (st *stream) Close() error {
	st.cancel()
	if st.left.Load() > 0 {
		st.engine.lose(st.turn)
	}
	return nil
}
