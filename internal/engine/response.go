package engine

import (
	"bytes"
	"cmp"
	"net/http"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/api/all"
	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/play"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// A response is a reply, ready to send over a socket or in process.
type response struct {
	status int
	header http.Header
	body   []byte
	// delay comes before the headers. chunks, if set, divide the body.
	delay  time.Duration
	chunks []cassettes.Chunk
	ending ending
	// gap keeps chunks apart on a socket. In process they are apart already.
	gap time.Duration
	// turn is the serving that the reply is, if it is a model's turn.
	turn *conversation.Node
}

// An ending is what follows a response's last byte.
type ending uint8

const (
	complete ending = iota
	dropped
	stalled
	interrupted
	killed
)

var framePool = sync.Pool{New: func() any { return new(api.Frames) }}

// encode writes a reply in the request's API.
func (e *Engine) encode(r *judge.Request, played *play.Reply) *response {
	turn, cut := played.Turn, &played.Delivery
	if r.Broken = played.Failed; played.Verbatim != nil {
		return e.replay(played.Verbatim)
	}
	if turn.Error != nil && (cut.Break == "" || !r.Request.Stream) {
		r.Error = turn.Error
		resp := errorResponse(r)
		resp.delay = cut.Delay
		if turn.Error.RetryAfter == 0 {
			// SDKs that know this header skip their backoff; a loop's own is still tested.
			resp.header.Set("Retry-After-Ms", "1")
		}
		return resp
	}
	r.Turn = turn
	reply := api.Reply{
		Request: r.Request, Turn: turn, Store: &e.store, Style: r.Profile.Style, Chunk: cut.Chunk,
		Interleaved: cut.Stream == scenarios.StreamInterleaved || cut.Stream == scenarios.StreamInterleavedChunks && r.Profile.Traits.Chunks,
		Cut:         cut.Break != "" && cut.Break != scenarios.BreakUnfinished, Intact: played.Intact,
	}
	for _, habit := range cut.Habits {
		reply.Habits = append(reply.Habits, api.Habit(habit))
	}
	if keep := r.Codec.Traits().Keep; keep != nil && !played.Failed {
		keep(&reply)
	}
	frames := framePool.Get().(*api.Frames)
	defer framePool.Put(frames)
	api.Encode(r.Codec, frames, &reply)
	body, ends := frames.Buf, frames.Ends
	if cut.Break != "" && !r.Request.Stream {
		body, ends = body[:len(body)/2], nil
	} else if cut.Break == scenarios.BreakUnfinished && len(ends) > 1 {
		ends = ends[:len(ends)-1]
		body = body[:ends[len(ends)-1]]
	}
	resp := &response{
		status: http.StatusOK, header: newHeader(r, frames.ContentType), body: bytes.Clone(body),
		delay: cut.Delay + e.config.Pace.FirstToken, ending: endings[cut.Break],
	}
	resp.divide(cut.Split, ends, turn.OutputTokens, e.config.Pace.TokensPerSecond)
	return resp
}

var endings = map[scenarios.Break]ending{
	scenarios.BreakDrop: dropped, scenarios.BreakStall: stalled, scenarios.BreakInterrupt: interrupted, scenarios.BreakKill: killed,
}

// requestID is constant, like every other part of a reply that no loop depends on.
var requestID = []string{"req_steptwo"}

func newHeader(r *judge.Request, contentType string) http.Header {
	header := http.Header{"Content-Type": {contentType}}
	if name := r.Codec.Traits().RequestIDHeader; name != "" {
		header[name] = requestID
	}
	return header
}

// errorResponse writes the request's error as its provider would.
func errorResponse(r *judge.Request) *response {
	if r.Codec == nil {
		r.Codec = all.Codecs()[0]
	}
	envelope := cmp.Or(r.Route.Envelope, rules.ProfileOf(r.Provider, r.Codec.Traits(), "").Envelope)
	resp := &response{status: r.Error.Status, header: newHeader(r, "application/json")}
	var w jsontree.Writer
	r.Codec.EncodeError(&w, resp.header, r.Error, envelope)
	resp.body = w.Buf
	return resp
}

// replay answers with a recording's own bytes.
func (e *Engine) replay(recorded *cassettes.Interaction) *response {
	from := &recorded.Response
	resp := &response{status: from.Status, header: replayedHeader(from), body: from.Body}
	if from.Broken {
		resp.ending = dropped
	}
	if e.config.Pace.Recorded {
		resp.delay, resp.chunks = from.Duration, from.Chunks
	} else {
		if resp.status >= http.StatusBadRequest {
			// The wait is over already, in a replay.
			resp.header.Del("Retry-After")
			api.SetRetryHeaders(resp.header, &wire.Error{RetryAfter: time.Millisecond})
		}
		resp.divide(e.config.Recut.Split, nil, 0, 0)
	}
	return resp
}

func replayedHeader(from *cassettes.Response) http.Header {
	header := from.Header.Clone()
	if header == nil {
		header = http.Header{}
	}
	// Some recorders redact every header, and SDKs choose a parser by this one.
	if !strings.Contains(header.Get("Content-Type"), "/") && len(from.Body) > 0 {
		header.Set("Content-Type", api.ContentType(from.Body))
	}
	return header
}

// divide cuts the body where a scenario or the pace needs a boundary. Any
// other reply goes in one write, since a flush costs more than all the rest.
func (r *response) divide(split scenarios.Split, ends []int, tokens int, tokensPerSecond float64) {
	var pause time.Duration
	switch {
	case split == scenarios.SplitBytes:
		ends = make([]int, len(r.body))
		for i := range ends {
			ends[i] = i + 1
		}
	case split == scenarios.SplitCharacters:
		// Without a pause the network joins the writes again.
		const mostPauses = 16
		ends, r.gap = nil, 200*time.Microsecond
		for i := 1; i < len(r.body) && len(ends) < mostPauses; i++ {
			if before := r.body[i-1]; before >= utf8.RuneSelf && utf8.RuneStart(before) || before == '\r' && len(ends) < mostPauses/4 {
				ends = append(ends, i)
			}
		}
	case split == "" && tokensPerSecond <= 0:
		return
	}
	if tokensPerSecond > 0 {
		pause = time.Duration(float64(tokens) / tokensPerSecond / float64(len(ends)+1) * float64(time.Second))
	}
	start := 0
	for _, end := range append(ends[:len(ends):len(ends)], len(r.body)) {
		if end > start {
			r.chunks = append(r.chunks, cassettes.Chunk{Size: end - start, After: pause})
			start = end
		}
	}
}
