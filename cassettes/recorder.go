package cassettes

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"
)

// ErrUpstreamFailed is wrapped by the error from [Recorder.Close] when a run
// ended in a failure and so did not replace a good cassette.
var ErrUpstreamFailed = errors.New("the upstream failed")

// A Recorder is an [http.RoundTripper] that relays requests unchanged and
// records the exchanges. Responses reach the client as they arrive,
// decompressed. It is safe for concurrent use. Set its fields before first use.
type Recorder struct {
	Path       string            // the file that Close writes
	Upstream   http.RoundTripper // nil means http.DefaultTransport
	Redactions []Redaction
	Synthetic  bool // label the cassette as generated

	// OnInteraction, if set, gets a scrubbed copy of each finished exchange,
	// one at a time, before the client sees the body's end or its Close returns.
	OnInteraction func(Interaction)

	// Complete, if set, says whether a stream holds its final event. It is asked
	// when the client leaves and the upstream has not ended the response; false
	// makes the recording Broken. Whole JSON values and streams that end in
	// "data: [DONE]" are complete without it. Its argument is not scrubbed.
	Complete func(Interaction) bool

	mu        sync.Mutex // guards the next three, and exchanges' outcomes
	exchanges []*exchange
	scrubber  *scrubber
	closed    bool
	notifying sync.Mutex
}

// An exchange is one request's place in the recording.
type exchange struct {
	in       Interaction
	relay    *relay // nil until the response's headers arrive
	recorded bool
	failure  string // how the upstream failed, if it did
}

// RoundTrip implements [http.RoundTripper].
func (r *Recorder) RoundTrip(req *http.Request) (*http.Response, error) {
	// The upstream outlives the client's context by a moment: see relay.leave.
	ctx, cancel := context.WithCancel(context.WithoutCancel(req.Context()))
	out := req.Clone(ctx)
	x := &exchange{}
	if err := r.begin(x, out); err != nil {
		cancel()
		return nil, err
	}
	upstream := r.Upstream
	if upstream == nil {
		upstream = http.DefaultTransport
	}
	start := time.Now()
	detach := context.AfterFunc(req.Context(), cancel)
	var res *http.Response
	err := req.Context().Err()
	if err == nil {
		res, err = upstream.RoundTrip(out)
	}
	detach()
	if err != nil {
		cancel()
		if !errors.Is(req.Context().Err(), context.Canceled) {
			r.mu.Lock()
			x.failure = "no answer"
			r.mu.Unlock()
		}
		if cause := req.Context().Err(); cause != nil {
			err = cause
		}
		return nil, err
	}
	res.Request = req
	if res.StatusCode == http.StatusSwitchingProtocols { // no longer HTTP
		context.AfterFunc(req.Context(), cancel)
		return res, nil
	}
	head := Response{Status: res.StatusCode, Header: canonical(res.Header), Duration: time.Since(start).Round(time.Microsecond)}
	dropFraming(head.Header)
	body := newRelay(req.Context(), res, cancel)
	r.mu.Lock()
	x.in.Response, x.relay = head, body
	r.scrubber.learn(&Interaction{Response: head})
	r.mu.Unlock()
	go body.pump(func(end ending) { r.finish(x, end) })
	res.Body = body
	return res, nil
}

// begin gives the request its place, and out a body that can be read again.
func (r *Recorder) begin(x *exchange, out *http.Request) error {
	r.mu.Lock()
	closed := r.closed
	if !closed {
		r.exchanges = append(r.exchanges, x)
	}
	r.mu.Unlock()
	if out.Body != nil {
		defer out.Body.Close()
	}
	if closed {
		return errors.New("the recorder is closed")
	}
	req := Request{Method: out.Method, URL: out.URL.String(), Header: canonical(out.Header)}
	if req.Method == "" {
		req.Method = http.MethodGet
	}
	if out.Body != nil && out.Body != http.NoBody {
		body, err := io.ReadAll(io.LimitReader(out.Body, MaxFileSize+1))
		if len(body) > MaxFileSize {
			err = errTooLarge
		}
		if err == nil {
			// Compressed, it could not be scrubbed.
			req.Body, err = newInflater(len(body)).decodeBody(req.Header, body)
		}
		if err != nil {
			return fmt.Errorf("reading the request's body: %w", err)
		}
		out.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		out.Body, _ = out.GetBody()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.scrubber == nil {
		r.scrubber = newScrubber(r.Redactions)
		r.scrubber.learnEnvironment(os.Environ())
	}
	x.in.Request = req
	r.scrubber.learn(&x.in)
	return nil
}

func (r *Recorder) finish(x *exchange, end ending) {
	in := x.in
	res := &in.Response
	res.Body, res.Chunks = end.body, end.chunks
	res.Broken = end.err != nil && (end.left == nil || !r.complete(in))
	if res.Broken && errors.Is(end.left, errRecorderClosed) {
		return // cut by us, not by either party
	}
	r.notifying.Lock()
	defer r.notifying.Unlock()
	r.mu.Lock()
	x.in, x.recorded = in, true
	if end.left == nil || errors.Is(end.left, context.DeadlineExceeded) || !res.Broken {
		x.failure = failure(res)
	}
	r.scrubber.learn(&in)
	if r.OnInteraction != nil {
		in = r.scrubber.scrub(in)
	}
	r.mu.Unlock()
	if r.OnInteraction != nil {
		r.OnInteraction(in)
	}
}

func (r *Recorder) complete(in Interaction) bool {
	body := bytes.TrimSpace(in.Response.Body)
	// The first line of JSON Lines is a whole value too, but ends in a newline.
	lines := contains(in.Response.Header.Get("Content-Type"), "ndjson", "jsonl")
	return bytes.HasSuffix(body, []byte("data: [DONE]")) || !lines && isJSON(body) || r.Complete != nil && r.Complete(in)
}

// failure says how a response shows that the service, not the request, failed.
func failure(res *Response) string {
	switch status := res.Status; {
	case res.Broken:
		return "a broken response"
	case status >= 500 || slices.Contains([]int{401, 402, 403, 408, 429}, status):
		return fmt.Sprintf("status %d", status)
	}
	return ""
}

// Close ends the recording and writes the finished exchanges to Path, in the
// order in which their requests began. Exchanges still under way are left out.
//
// With nothing to write, the error wraps [ErrEmpty]. If an endpoint's last
// exchange failed (no answer, a stream that the upstream broke, or status 401,
// 402, 403, 408, 429 or 5xx) and Path holds a cassette without such an ending,
// that cassette is kept, the recording goes to Path+".failed", and the error
// wraps [ErrUpstreamFailed]. Close may be called again to retry a failed write.
func (r *Recorder) Close() error {
	r.mu.Lock()
	r.closed = true
	var relays []*relay
	for _, x := range r.exchanges {
		if x.relay != nil {
			relays = append(relays, x.relay)
		}
	}
	r.mu.Unlock()
	for _, body := range relays {
		body.leave(errRecorderClosed)
	}
	for _, body := range relays {
		<-body.done
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	c := &Cassette{Synthetic: r.Synthetic}
	outcomes := lastOutcomes{}
	for _, x := range r.exchanges {
		if x.recorded {
			c.Interactions = append(c.Interactions, x.in)
		}
		if x.recorded || x.failure != "" {
			outcomes.note(&x.in.Request, x.failure)
		}
	}
	how := outcomes.failure()
	if how == "" && !slices.ContainsFunc(c.Interactions, func(in Interaction) bool { return !in.Response.Broken }) {
		how = "no complete response"
	}
	if how == "" || len(c.Interactions) == 0 || !holdsGoodCassette(r.Path) {
		return c.save(r.Path, r.scrubber)
	}
	aside := r.Path + ".failed"
	if err := c.save(aside, r.scrubber); err != nil {
		return errors.Join(fmt.Errorf("%s was kept: %w with %s", r.Path, ErrUpstreamFailed, how), err)
	}
	return fmt.Errorf("%s was kept: %w with %s; this run is in %s", r.Path, ErrUpstreamFailed, how, aside)
}

// lastOutcomes holds each endpoint's latest failure, or "" after a success.
type lastOutcomes map[string]string

func (o lastOutcomes) note(req *Request, failure string) {
	_, _, endpoint, _ := splitURL(req.URL)
	o[req.Method+" "+endpoint] = failure
}

func (o lastOutcomes) failure() (worst string) {
	for _, how := range o {
		worst = max(worst, how)
	}
	return worst
}

func holdsGoodCassette(path string) bool {
	old, err := Load(path)
	if err != nil {
		return false
	}
	outcomes := lastOutcomes{}
	for _, in := range old.Interactions {
		outcomes.note(&in.Request, failure(&in.Response))
	}
	return len(outcomes) > 0 && outcomes.failure() == ""
}
