package stub

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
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
	// Memory is about the most bytes that the transcript keeps; 0 means
	// DefaultMemory. Past it the oldest exchanges go. The cassette has them all.
	Memory int
	// OnExchange, if set, is called with each judged exchange, already scrubbed.
	OnExchange func(Exchange)
}

// A Recording is an http.RoundTripper that relays requests to a provider,
// records the exchanges, and judges them as they happen.
type Recording struct {
	recorder cassettes.Recorder
	saves    bool

	mu      sync.Mutex
	checker *Checker
	// unexcused allows no rule, and so sees the refusals that the user expects.
	// It is nil if there can be none.
	unexcused  *Checker
	transcript transcript
	findings   findings
}

// Record starts a recording. It fails if Path cannot be written, or holds
// something other than a cassette. That file stays as it is until
// [Recording.Close]; meanwhile exchanges go to Path+".partial".
func Record(config RecordConfig) (*Recording, error) {
	checker, err := NewChecker(config.Rules)
	if err != nil {
		return nil, err
	}
	r := &Recording{checker: checker, saves: config.Path != ""}
	if r.saves && len(config.Allow) > 0 {
		if r.unexcused, err = NewChecker(Rules{Provider: config.Provider}); err != nil {
			return nil, err
		}
	}
	r.transcript.maxBytes = cmp.Or(config.Memory, DefaultMemory)
	r.recorder = cassettes.Recorder{
		Path: config.Path, Upstream: config.Upstream, Redactions: config.Redactions, Synthetic: config.Synthetic,
		Complete: holdsWholeTurn,
		Accept: func(recorded cassettes.Interaction) bool {
			exchange, expected := r.judge(recorded)
			if config.OnExchange != nil {
				config.OnExchange(exchange)
			}
			return expected || !endsInError(&exchange)
		},
	}
	if err := r.recorder.Open(); err != nil {
		return nil, err
	}
	return r, nil
}

// endsInError counts errors under status 200 too, as in a stream that has begun.
func endsInError(e *Exchange) bool {
	spoke := e.Turn != nil && (len(e.Turn.Parts) > 0 || e.Turn.Finish != "")
	return e.Status >= http.StatusBadRequest || e.Turn != nil && e.Turn.Error != nil || e.API != "" && !spoke && api.IsError(e.Reply)
}

func holdsWholeTurn(recorded cassettes.Interaction) bool {
	codec, _ := all.Match(parseURL(recorded.Request.URL), recorded.Request.Body)
	if codec == nil {
		return false
	}
	turn, err := api.DecodeReply(codec, recorded.Response.Body)
	return err == nil && turn.Finish != ""
}

// judge also says whether the reply is the refusal that an allowed rule foretells.
func (r *Recording) judge(recorded cassettes.Interaction) (_ Exchange, expected bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	exchange, _ := r.checker.Add(recorded)
	for i := range exchange.Findings {
		finding := &exchange.Findings[i]
		// A refusal is excused in a finished cassette, but not on its way to replacing one.
		finding.Fails = finding.Fails || finding.Class == wire.Refused && r.saves
		r.findings.add(*finding)
	}
	r.transcript.add(&exchange)
	if r.unexcused != nil {
		plain, _ := r.unexcused.Add(recorded)
		expected = slices.ContainsFunc(plain.Findings, func(f wire.Finding) bool {
			return f.Refusal != nil && f.Refusal.Status == plain.Status && slices.Contains(r.checker.policy.Allow, f.Rule)
		})
	}
	return exchange, expected
}

// RoundTrip relays a request unchanged, and its reply as it arrives.
func (r *Recording) RoundTrip(req *http.Request) (*http.Response, error) {
	return r.recorder.RoundTrip(req)
}

// Transcript returns the finished exchanges, scrubbed, as far back as
// [RecordConfig.Memory] allows.
func (r *Recording) Transcript() Transcript {
	r.mu.Lock()
	defer r.mu.Unlock()
	exchanges := make(Transcript, len(r.transcript.exchanges))
	for i, exchange := range r.transcript.exchanges {
		exchanges[i] = *exchange
	}
	return exchanges
}

// Verdict judges the exchanges so far.
func (r *Recording) Verdict() Verdict {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.findings.conclude(Verdict{Outcome: Pass, Requests: r.transcript.count})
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

// SetAside ends a recording that must not become the cassette, as
// [cassettes.Recorder.SetAside] does.
func (r *Recording) SetAside() (string, error) { return r.recorder.SetAside() }
