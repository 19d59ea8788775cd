// Package cassettes reads, records and scrubs HTTP recordings.
//
// [Load] reads the files of go-vcr, vcrpy, Ruby VCR, R vcr, ExVCR, nock, WireMock
// and httprr, HAR, and logs of exchanges.
// A [Recorder] writes go-vcr files that hold no credential. The package knows
// HTTP only: it neither interprets nor replays what it reads.
package cassettes

import (
	"errors"
	"net/http"
	"time"
)

// ErrNotCassette is wrapped by the error for a file of some other kind, such as
// a bare request body. That error says what the file looks like. A damaged or
// empty cassette gives a different one.
var ErrNotCassette = errors.New("not a cassette")

// MaxFileSize is the most bytes in a file, compressed or not.
const MaxFileSize = 1 << 30

const (
	// maxAliasSize is the most bytes that a file's YAML aliases may stand for.
	maxAliasSize = 64 << 20
	// maxDepth is the deepest nesting of a cassette's own YAML or JSON.
	maxDepth = 1000
)

// A Cassette is a sequence of recorded HTTP exchanges.
type Cassette struct {
	Name      string // the path that it was read from
	Format    string // "go-vcr", "vcrpy", "vcr" (Ruby and R), "exvcr", "nock", "wiremock", "httprr", "har" or "log"
	Synthetic bool   // generated, not recorded from a real provider
	// Values holds, by name, what was particular to the recording and stands in its
	// bodies: the folders "cwd" and "home", and any that the user named. See [Cassette.With].
	Values       map[string]string
	Interactions []Interaction
}

// An Interaction is one request and its response.
type Interaction struct {
	Line     int // where it starts in the file, from 1; 0 if it is from no file
	Request  Request
	Response Response
}

// A Request is what the client sent. Its body is decoded, like a Response's.
type Request struct {
	Method string
	URL    string
	Header http.Header
	Body   []byte
}

// A Response is what the server answered.
type Response struct {
	Status int         // 0 if no answer came; Broken is then set
	Header http.Header // without Content-Encoding, Transfer-Encoding and Content-Length
	Body   []byte      // free of content and transfer encodings
	// Chunks says how Body arrived, if that was kept. The sizes add up to len(Body).
	Chunks   []Chunk
	Duration time.Duration // from the request's start to the response's headers
	Broken   bool          // the stream broke where Body ends
}

// A Chunk is a run of a response's body that arrived at once.
type Chunk struct {
	Size  int
	After time.Duration // since the previous chunk, or since the headers for the first
}

// chunksCover reports whether the chunks describe exactly the body.
func (r *Response) chunksCover() bool {
	left := len(r.Body)
	for _, c := range r.Chunks {
		if c.Size <= 0 || c.Size > left {
			return false
		}
		left -= c.Size
	}
	return left == 0
}

// edit replaces the body, and keeps its chunks in step. change is given the
// offsets at which they end, and moves them.
func (r *Response) edit(change func(ends []int) []byte) {
	var ends []int
	if r.chunksCover() {
		end := 0
		for _, c := range r.Chunks {
			end += c.Size
			ends = append(ends, end)
		}
	}
	old := r.Chunks
	r.Body, r.Chunks = change(ends), nil
	var next Chunk
	start := 0
	for i, end := range ends {
		next.After += old[i].After // an emptied chunk passes its delay on
		if next.Size = end - start; next.Size > 0 {
			r.Chunks = append(r.Chunks, next)
			next, start = Chunk{}, end
		}
	}
}

func validStatus(status int) bool { return status == 0 || 100 <= status && status <= 999 }
