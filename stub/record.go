package stub

import (
	"fmt"
	"net/http"
	"sync"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/api/all"
	"github.com/steptwo/steptwo/stub/wire"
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
	Rules
	// OnExchange, if set, is called with each judged exchange, already scrubbed.
	OnExchange func(Exchange)
}

// A Recording is an http.RoundTripper that relays requests to a provider,
// records the exchanges, and judges them as they happen.
type Recording struct {
	recorder cassettes.Recorder
	saves    bool

	mu         sync.Mutex
	checker    *Checker
	transcript Transcript
	findings   findings
}

// Record starts a recording. Nothing is written before [Recording.Close].
func Record(config RecordConfig) (*Recording, error) {
	checker, err := NewChecker(config.Rules)
	if err != nil {
		return nil, err
	}
	r := &Recording{checker: checker, saves: config.Path != ""}
	r.recorder = cassettes.Recorder{
		Path: config.Path, Upstream: config.Upstream, Redactions: config.Redactions, Synthetic: config.Synthetic,
		Complete: holdsWholeTurn,
		OnInteraction: func(recorded cassettes.Interaction) {
			exchange := r.judge(recorded)
			if config.OnExchange != nil {
				config.OnExchange(exchange)
			}
		},
	}
	return r, nil
}

func holdsWholeTurn(recorded cassettes.Interaction) bool {
	codec, _ := all.Match(parseURL(recorded.Request.URL), recorded.Request.Body)
	if codec == nil {
		return false
	}
	turn, err := api.DecodeReply(codec, recorded.Response.Body)
	return err == nil && turn.Finish != ""
}

func (r *Recording) judge(recorded cassettes.Interaction) Exchange {
	r.mu.Lock()
	defer r.mu.Unlock()
	exchange, _ := r.checker.Add(recorded)
	for i := range exchange.Findings {
		finding := &exchange.Findings[i]
		// A refusal is excused in a finished cassette, but not on its way to replacing one.
		finding.Fails = finding.Fails || finding.Class == wire.Refused && r.saves
		r.findings.add(*finding)
	}
	r.transcript = append(r.transcript, exchange)
	return exchange
}

// RoundTrip relays a request unchanged, and its reply as it arrives.
func (r *Recording) RoundTrip(req *http.Request) (*http.Response, error) {
	return r.recorder.RoundTrip(req)
}

// Transcript returns the finished exchanges, scrubbed.
func (r *Recording) Transcript() Transcript {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.transcript[:len(r.transcript):len(r.transcript)]
}

// Verdict judges the exchanges so far.
func (r *Recording) Verdict() Verdict {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.findings.conclude(Verdict{Outcome: Pass, Requests: len(r.transcript)})
}

// A RejectedError says that a recording has failing findings, and so was put
// aside instead of becoming the cassette.
type RejectedError struct {
	// Path is where it was written.
	Path string
}

func (e *RejectedError) Error() string {
	return fmt.Sprintf("the recording has failing findings, so it was saved as %s; fix the loop or allow the rule, and record again", e.Path)
}

// Close writes the cassette, as [cassettes.Recorder.Close] does. A recording
// with failing findings would freeze a bug, so it goes to Path+".failed" with a
// [RejectedError], and any cassette at Path stays as it was.
func (r *Recording) Close() error {
	if r.Verdict().Outcome != Fail {
		return r.recorder.Close()
	}
	path, err := r.SetAside()
	if err != nil {
		return err
	}
	return &RejectedError{Path: path}
}

// SetAside ends a recording that must not become the cassette. It writes it to
// Path+".failed", which it returns.
func (r *Recording) SetAside() (string, error) {
	path := r.recorder.Path
	defer func() { r.recorder.Path = path }()
	aside := path + ".failed"
	r.recorder.Path = aside
	return aside, r.recorder.Close()
}
