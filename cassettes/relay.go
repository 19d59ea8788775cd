package cassettes

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/steptwo/steptwo/internal/textfile"
)

// lingering is how long the upstream may take to end a response after the
// client has left. SDKs close at the final event, just before the end arrives.
const lingering = 250 * time.Millisecond

var errRecorderClosed = errors.New("the recorder was closed")

// A relay is the response body that the client reads. A goroutine fills it from
// the upstream, so the recorded timing is the server's and not the client's.
type relay struct {
	client   context.Context
	upstream io.ReadCloser
	codings  []string
	cancel   func()        // aborts the upstream request
	done     chan struct{} // closed once the exchange is recorded

	mu      sync.Mutex
	changed sync.Cond
	ending
	read   int // bytes handed to the client
	ended  bool
	linger *time.Timer
}

// An ending is what a relay received, and why it stopped.
type ending struct {
	body   []byte
	chunks []Chunk
	err    error // nil if the upstream ended the response
	left   error // why the client left, if it did so first
}

// newRelay takes over the response's body, and its decompression.
func newRelay(client context.Context, res *http.Response, cancel func()) *relay {
	b := &relay{client: client, upstream: res.Body, codings: codings(res.Header), cancel: cancel, done: make(chan struct{})}
	b.changed.L = &b.mu
	if b.upstream == nil {
		b.upstream = http.NoBody
	}
	// Servers misuse the header, as for "utf-8".
	if slices.ContainsFunc(b.codings, func(name string) bool { return decompressors[name] == nil }) {
		b.codings = nil
	}
	if len(b.codings) > 0 {
		dropFraming(res.Header)
		res.ContentLength, res.Uncompressed = -1, true
	}
	return b
}

// pump copies the upstream's body, and calls record before the client sees its end.
func (b *relay) pump(record func(ending)) {
	defer close(b.done)
	detach := context.AfterFunc(b.client, func() { b.leave(b.client.Err()) })
	err := b.fill()
	detach()
	b.cancel()
	_ = b.upstream.Close()

	b.mu.Lock()
	b.err = err
	end := b.ending
	b.mu.Unlock()
	defer b.end() // even if a callback stops the goroutine, as t.Fatal does
	record(end)
}

func (b *relay) end() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.linger != nil {
		b.linger.Stop()
	}
	b.ended = true
	b.changed.Broadcast()
}

func (b *relay) fill() error {
	last := time.Now()
	var source io.Reader = b.upstream
	limit := MaxFileSize
	for _, coding := range b.codings {
		buffered := bufio.NewReader(source)
		_, err := buffered.Peek(1)
		if errors.Is(err, io.EOF) { // an empty body has no header to read
			return nil
		} else if err != nil {
			return err
		}
		if source, err = decompressors[coding](buffered); err != nil {
			return err
		}
		limit = textfile.MaxDecompressedSize
	}
	buffer := make([]byte, 32<<10)
	for total := 0; total <= limit; {
		n, err := source.Read(buffer)
		if n > 0 {
			now := time.Now()
			b.mu.Lock()
			b.body = append(b.body, buffer[:n]...)
			b.chunks = append(b.chunks, Chunk{n, now.Sub(last).Round(time.Microsecond)})
			b.changed.Broadcast()
			b.mu.Unlock()
			last, total = now, total+n
		}
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
	}
	return fmt.Errorf("the response is larger than the limit of %d MB", limit>>20)
}

// leave notes that nobody reads any more, and gives the upstream a moment to end.
func (b *relay) leave(why error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.left != nil || b.ended {
		return
	}
	b.left = cmp.Or(b.client.Err(), why)
	b.linger = time.AfterFunc(lingering, func() {
		b.cancel()
		_ = b.upstream.Close() // for transports that ignore the context
	})
	b.changed.Broadcast()
}

func (b *relay) Read(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for {
		// A client still reading when the recorder closes gets the lingering too.
		gone := b.left != nil && !errors.Is(b.left, errRecorderClosed)
		switch {
		case gone:
			return 0, b.left
		case b.read < len(b.body) || len(p) == 0:
			n := copy(p, b.body[b.read:])
			b.read += n
			return n, nil
		case b.ended && b.err != nil:
			return 0, b.err
		case b.ended:
			return 0, io.EOF
		}
		b.changed.Wait()
	}
}

// Close returns once the exchange is recorded.
func (b *relay) Close() error {
	b.leave(http.ErrBodyReadAfterClose)
	<-b.done
	return nil
}
