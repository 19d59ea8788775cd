// Package stub is a model server that plays scripted or recorded turns to an
// agent loop, remembers what it said, and judges each request that comes back.
//
// A [Stub] is both an http.Handler and an in-process http.RoundTripper. [Check]
// judges recordings by the same rules, and [Record] makes them. For go test,
// package harness is simpler.
package stub

import (
	"net/http"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/engine"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/play"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// What a run leaves, and how it is judged.
type (
	Exchange   = wire.Exchange
	Transcript = wire.Transcript
	Verdict    = wire.Verdict
	Outcome    = wire.Outcome
)

// The outcomes. Skip means that no scenario applied to the loop.
const (
	Pass = wire.Pass
	Fail = wire.Fail
	Skip = wire.Skip
)

// Rules says by which rules requests are judged.
type Rules struct {
	// Provider is whose refusals apply. The default is the host in a request's
	// URL, where that is a real one, and otherwise the API's owner.
	Provider wire.Provider
	// Allow lists the ids of rules that are not checked.
	Allow []string
	// Strict makes advice fail.
	Strict bool
	// May declares what the loop does by design: "trim", "edit", "decline" or
	// "pause". The last three may be narrowed to a tool, as in "edit=search".
	May []string
	// FinalTools are those whose calls need no result. One is called when a
	// request forces it, and in place of a script's closing text.
	FinalTools []scenarios.Tool
	// MinCache, from 0 to 1, is the least share of its input that a conversation
	// must read from the prompt cache after its first step. A prompt that is too
	// short to be cached is not held to it.
	MinCache float64
}

// Recut streams recorded turns in other pieces than they came in: in another
// order (Stream), in deltas of so many characters (Chunk), or in other writes (Split).
type Recut = play.Recut

// Pace slows replies down: to the speed at which they were recorded (Recorded),
// or by a wait (FirstToken) and a rate (TokensPerSecond).
type Pace = engine.Pace

// Config says what a stub plays and how. With nothing to play, it checks each
// request and answers in text.
type Config struct {
	Scenarios []scenarios.Scenario
	Cassettes []*cassettes.Cassette
	// Values gives, by name, the texts that replace those which the cassettes
	// were recorded with. The working and home folders need not be given.
	Values map[string]string
	Rules
	Recut Recut
	Pace  Pace
	// ContextWindow is the model's window in tokens. A larger request gets its
	// provider's error. With 0, none is too large.
	ContextWindow int
	// Memory is about the most bytes kept, beside conversations under way; 0
	// means 128 MB. Past it the transcript loses its oldest exchanges.
	Memory int
	// OnExchange, if set, is called with each exchange before its reply is
	// sent. Calls may be concurrent.
	OnExchange func(Exchange)
}

// A Stub plays a model. It is safe for concurrent use.
type Stub struct{ engine *engine.Engine }

// New returns a stub, or an error that says what is wrong with the configuration.
func New(c Config) (*Stub, error) {
	e, err := engine.New(engine.Config{
		Scenarios: c.Scenarios, Cassettes: c.Cassettes, Rules: judge.Rules(c.Rules), Recut: c.Recut, Pace: c.Pace, Memory: c.Memory, OnExchange: c.OnExchange,
		ContextWindow: c.ContextWindow, Values: c.Values,
	})
	if err != nil {
		return nil, err
	}
	return &Stub{e}, nil
}

// ServeHTTP answers a request for any API, under any prefix.
func (s *Stub) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.engine.ServeHTTP(w, r) }

// RoundTrip answers a request in process, whatever its host. It never opens a connection.
func (s *Stub) RoundTrip(r *http.Request) (*http.Response, error) { return s.engine.RoundTrip(r) }

// Transcript returns the exchanges so far, as far back as [Config.Memory] allows.
func (s *Stub) Transcript() Transcript { return s.engine.Transcript() }

// Verdict judges the run so far, as if the loop had ended.
func (s *Stub) Verdict() Verdict { return s.engine.Verdict(rules.Ending{}) }

// Finish is [Stub.Verdict] for a loop that is known to have returned loopErr,
// which tells giving up from silently doing nothing.
func (s *Stub) Finish(loopErr error) Verdict {
	return s.engine.Verdict(rules.Ending{Returned: true, Err: loopErr})
}

// Close ends the replies that are waiting or stalled. The verdict and the
// transcript can still be read.
func (s *Stub) Close() { s.engine.Close() }

// Check judges a recording offline. It returns an exchange for each request
// for a model's turn, and for any other that holds a credential.
//
// Findings do not depend on the recorded status, but a refusal that the
// cassette itself recorded does not fail: people test their error handling.
func Check(cassette *cassettes.Cassette, by Rules) (Transcript, error) {
	return judge.Check(cassette, judge.Rules(by))
}

// CheckRequest judges one request body by itself. If in is empty the body's
// shape decides its API, and it is an error if the verdict depends on a guess.
func CheckRequest(body []byte, in wire.API, by Rules) (Exchange, error) {
	return judge.CheckRequest(body, in, judge.Rules(by))
}
