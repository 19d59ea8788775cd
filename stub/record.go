package stub

import (
	"net/http"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/engine"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/rules"
)

// RecordConfig says where a [Recording] gets its replies and puts its cassette.
type RecordConfig struct {
	// Path is empty for a recording that only judges, and is never closed.
	Path string
	// Upstream reaches the provider; nil means http.DefaultTransport.
	Upstream http.RoundTripper
	// Redactions add to the built-in scrubbing.
	Redactions []cassettes.Redaction
	// Synthetic labels the cassette as generated, not from a real provider.
	Synthetic bool
	// Values names texts that will be different in a replay: see [Config.Values].
	Values map[string]string
	// Extend replays the requests that the cassette at Path holds, and relays only the rest.
	Extend bool
	Rules
	// Memory is as in [Config]. The cassette has every exchange, whatever it is.
	Memory int
	// OnExchange, if set, is called with each judged exchange, already scrubbed.
	OnExchange func(Exchange)
}

// A Recording is an http.RoundTripper that relays requests to a provider,
// records the exchanges, and judges them as they happen.
type Recording struct{ recording *engine.Recording }

// Record starts a recording. It fails if Path cannot be written, or holds
// something other than a cassette. That file stays as it is until
// [Recording.Close]; meanwhile exchanges go to Path+".partial".
func Record(c RecordConfig) (*Recording, error) {
	mode := engine.Overwrite
	if c.Extend {
		mode = engine.Extend
	}
	recording, err := engine.Record(
		engine.Config{Rules: judge.Rules(c.Rules), Memory: c.Memory, OnExchange: c.OnExchange, Values: c.Values},
		&cassettes.Recorder{Path: c.Path, Upstream: c.Upstream, Redactions: c.Redactions, Synthetic: c.Synthetic}, mode)
	if err != nil {
		return nil, err
	}
	return &Recording{recording}, nil
}

// RoundTrip relays a request unchanged, and its reply as it arrives.
func (r *Recording) RoundTrip(req *http.Request) (*http.Response, error) {
	return r.recording.RoundTrip(req)
}

// Transcript returns the finished exchanges, scrubbed.
func (r *Recording) Transcript() Transcript { return r.recording.Engine.Transcript() }

// Verdict judges the exchanges so far.
func (r *Recording) Verdict() Verdict { return r.recording.Engine.Verdict(rules.Ending{}) }

// A RejectedError says that a recording has failing findings, and so was put
// aside, at its Path, instead of becoming the cassette.
type RejectedError = engine.RejectedError

// Close writes the cassette, as [cassettes.Recorder.Close] does. A recording
// with failing findings would freeze a bug, so it goes to Path+".failed" with a
// [RejectedError], and any cassette at Path stays as it was.
func (r *Recording) Close() error { return r.recording.Close() }

// SetAside ends a recording that must not become the cassette, as
// [cassettes.Recorder.SetAside] does.
func (r *Recording) SetAside() (string, error) { return r.recording.SetAside() }
