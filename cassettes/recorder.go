package cassettes

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/steptwo/steptwo/internal/used"
	"github.com/steptwo/steptwo/internal/values"
)

// A Recorder is an [http.RoundTripper] that relays requests unchanged and
// records the exchanges. Responses reach the client as they arrive,
// decompressed. It is safe for concurrent use. Set its fields before first use.
//
// Each finished exchange is scrubbed and added to Path+".partial", a cassette
// that outlasts a crash. [Recorder.Close] makes the file at Path of it.
type Recorder struct {
	Path       string            // the file that Close writes; without one, nothing is kept
	Upstream   http.RoundTripper // nil means http.DefaultTransport
	Redactions []Redaction
	Synthetic  bool // label the cassette as generated
	// Values names texts that will be different in a replay, beside the working and
	// home folders. They are read when the first request begins. See [Cassette.Values].
	Values map[string]string

	// Replay, if set, may answer a request in the upstream's place, as from an
	// earlier recording. The exchange is kept with that response's own timing.
	Replay func(Request) *Response

	// OnInteraction, if set, gets a scrubbed copy of each finished exchange,
	// one at a time, before the client sees the body's end or its Close returns.
	OnInteraction func(Interaction)

	// Accept, if set, is called as OnInteraction is, and says whether the reply
	// is one that a recording may end in. By default, a status below 400 is.
	Accept func(Interaction) bool

	// Complete, if set, says whether a stream holds its final event. It is asked
	// when the client leaves and the upstream has not ended the response; false
	// makes the recording Broken. Whole JSON values and streams that end in
	// "data: [DONE]" are complete without it. Its argument is not scrubbed.
	Complete func(Interaction) bool

	notifying sync.Mutex

	mu       sync.Mutex // guards the rest
	scrubber *scrubber  // nil until the recorder is open
	output   *output    // nil without a Path
	begun    int
	relays   map[*relay]bool // those under way
	outcomes outcomes
	err      error // why no more can be recorded
	// closed turns requests away, and ended the responses that come too late.
	closed, ended bool
}

// An exchange is a request under way.
type exchange struct {
	order int // among the requests, by their start
	in    Interaction
	relay *relay // nil until the response's headers arrive
}

// Open fails if Path cannot be written or holds something other than a
// cassette. Call it to learn that early; otherwise the first request does.
func (r *Recorder) Open() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.open()
}

func (r *Recorder) open() error {
	if r.scrubber == nil {
		r.scrubber, r.relays = newScrubber(r.Redactions), map[*relay]bool{}
		for name, text := range r.Values {
			r.err = cmp.Or(r.err, values.Check(name, text))
		}
		if r.Path != "" && r.err == nil {
			used.Note(r.Path)
			r.output, r.err = newOutput(r.Path, r.Synthetic)
		}
	}
	return r.err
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
	if r.Replay != nil {
		if res := r.Replay(x.in.Request); res != nil {
			cancel()
			x.in.Response = *res
			r.finish(x, ending{body: res.Body, chunks: res.Chunks})
			return res.toClient(req), nil
		}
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
			r.outcomes.note(x.order, &x.in, noAnswer)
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
	x.in.Response, x.relay, r.relays[body] = head, body, true
	r.scrubber.learn(&Interaction{Response: head})
	r.mu.Unlock()
	go body.pump(func(end ending) { r.finish(x, end) })
	res.Body = body
	return res, nil
}

func (r *Response) toClient(req *http.Request) *http.Response {
	return &http.Response{
		Status: strconv.Itoa(r.Status) + " " + http.StatusText(r.Status), StatusCode: r.Status, Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: r.Header.Clone(), Body: io.NopCloser(bytes.NewReader(r.Body)), ContentLength: int64(len(r.Body)), Request: req,
	}
}

// begin gives the request its place, and out a body that can be read again.
func (r *Recorder) begin(x *exchange, out *http.Request) error {
	r.mu.Lock()
	err := r.open() // a request that cannot be kept is not worth paying for
	if r.closed {
		err = errors.New("the recorder is closed")
	}
	if r.output != nil && r.begun == 0 {
		// A test may have changed its folder since it opened the recorder.
		r.output.spool.values = newSightings(r.Values)
	}
	x.order = r.begun
	r.begun++
	r.mu.Unlock()
	if out.Body != nil {
		defer out.Body.Close()
	}
	if err != nil {
		return err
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
	x.in.Request = req
	r.scrubber.learn(&x.in)
	return nil
}

func (r *Recorder) finish(x *exchange, end ending) {
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.relays, x.relay)
	}()
	in := x.in
	res := &in.Response
	res.Body, res.Chunks = end.body, end.chunks
	res.Broken = end.err != nil && (end.left == nil || !r.complete(in))
	if res.Broken && errors.Is(end.left, errRecorderClosed) {
		return // cut by us, not by either party
	}
	r.notifying.Lock()
	defer r.notifying.Unlock()
	in = r.keep(x.order, in)

	how, accepted := failure(res), res.Status < http.StatusBadRequest
	if r.Accept != nil {
		accepted = r.Accept(in)
	}
	switch {
	case res.Broken && end.left != nil && !errors.Is(end.left, context.DeadlineExceeded):
		how = "" // the client chose to leave
	case accepted && !res.Broken:
		how = ""
	case how == "":
		how = "an error in its reply"
	}
	r.mu.Lock()
	r.outcomes.note(x.order, &Interaction{Request: x.in.Request, Response: in.Response}, how)
	r.mu.Unlock()
	if r.OnInteraction != nil {
		r.OnInteraction(in)
	}
}

// keep scrubs an interaction, spools it and returns it.
func (r *Recorder) keep(order int, in Interaction) Interaction {
	r.mu.Lock()
	defer r.mu.Unlock()
	reply := in
	if !isTokenExchange(&in.Request) {
		reply.Request.Body = nil // begin has learnt from it, and it is most of the work
	}
	r.scrubber.learn(&reply)
	in = r.scrubber.scrub(in)
	if r.output != nil && !r.ended {
		r.err = cmp.Or(r.err, r.output.add(order, in, r.scrubber))
	}
	return in
}

// Removed says what scrubbing has kept out of the recording so far.
func (r *Recorder) Removed() Removed {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.scrubber == nil {
		return nil
	}
	return maps.Clone(r.scrubber.removed)
}

// Notes says, in a sentence each, what the user should know of a [Recorder.Close]
// that succeeded: that the file was left alone, that it is large enough to
// compress, or that an earlier run's Path+".failed" was deleted.
func (r *Recorder) Notes() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.output == nil {
		return nil
	}
	return slices.Clone(r.output.notes)
}

func (r *Recorder) complete(in Interaction) bool {
	body := bytes.TrimSpace(in.Response.Body)
	// The first line of JSON Lines is a whole value too, but ends in a newline.
	lines := contains(in.Response.Header.Get("Content-Type"), "ndjson", "jsonl")
	return bytes.HasSuffix(body, []byte("data: [DONE]")) || !lines && isJSON(body) || r.Complete != nil && r.Complete(in)
}

// Close ends the recording and writes the finished exchanges to Path, in the
// order in which their requests began. Exchanges still under way are left out.
// With nothing to write, the error wraps [ErrEmpty]. The file is compressed if its
// name ends in ".zst" or ".gz", and is left alone if only its timing would change.
//
// The file at Path is kept, and the recording set aside as [Recorder.SetAside]
// does, in two cases. If the recording ends in a failure (no answer, a stream
// that the upstream broke, or a reply that is not accepted) and Path holds a
// cassette that does not, the error wraps [ErrUpstreamFailed]. If Path was
// written since the recorder opened, it wraps [ErrChanged].
//
// After any other error the exchanges remain in the partial file, which the
// error names, and Close may be called again.
func (r *Recorder) Close() error {
	_, err := r.end(func(o *output) (string, error) { return r.Path, o.save(&r.outcomes, r.scrubber) })
	return err
}

// Discard ends the recording and keeps none of it.
func (r *Recorder) Discard() {
	_, _ = r.end(func(o *output) (string, error) {
		o.written = o.path
		return o.path, nil
	})
}

// SetAside ends a recording that must not become the cassette, and returns the
// file that has it. That is Path+".failed", or Path+".2.failed" and so on if
// another recorder wrote that meanwhile, or if it is not a cassette.
func (r *Recorder) SetAside() (string, error) {
	return r.end(func(o *output) (string, error) { return o.setAside(r.scrubber) })
}

// end waits for the exchanges under way, and calls write unless one has succeeded.
func (r *Recorder) end(write func(*output) (string, error)) (string, error) {
	r.mu.Lock()
	r.closed = true
	relays := slices.Collect(maps.Keys(r.relays))
	r.mu.Unlock()
	for _, body := range relays {
		body.leave(errRecorderClosed)
	}
	for _, body := range relays {
		<-body.done
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	r.ended = true
	o := r.output
	switch {
	case o == nil && r.err != nil:
		return "", r.err
	case r.Path == "":
		return "", errors.New("the recorder has no Path")
	case r.err == nil && (o == nil || len(o.spool.entries) == 0):
		return "", fmt.Errorf("%s was not written: %w", r.Path, ErrEmpty)
	}
	return o.finish(r.err, write)
}
