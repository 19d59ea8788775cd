// Package stub is a model server that plays scripted or recorded turns to an
// agent loop, remembers what it said, and judges each request that comes back.
//
// A [Stub] is both an http.Handler and an in-process http.RoundTripper. [Check]
// judges recordings by the same rules, and [Record] makes them. For go test,
// package harness is simpler.
package stub

import (
	"cmp"
	"sync"
	"time"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/ledger"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// Limits on what a stub takes and keeps.
const (
	// MaxRequestSize is the most bytes in a request's body, after decompression.
	MaxRequestSize = 64 << 20
	// DefaultMemory is the default of [Config.Memory].
	DefaultMemory = 128 << 20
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
}

func (r Rules) resolve() (wire.Provider, rules.Policy, error) {
	policy, err := rules.NewPolicy(r.Allow, r.Strict)
	if err != nil || r.Provider == "" {
		return "", policy, err
	}
	provider, err := wire.ParseProvider(string(r.Provider))
	return provider, policy, err
}

// Config says what a stub plays and how. With nothing to play, it checks each
// request and answers in text.
type Config struct {
	Scenarios []scenarios.Scenario
	Cassettes []*cassettes.Cassette
	Rules
	// Optional lets scenarios and cassettes go unplayed, as most of a shared
	// folder's will.
	Optional bool
	Recut    Recut
	Pace     Pace
	Faults   Faults
	// Memory is about the most bytes kept; 0 means DefaultMemory. Past it the
	// transcript loses its oldest exchanges. Verdicts and turns stay right.
	Memory int
	// Probes reports whether a tool obeys [scenarios.Call.Probe]. A scenario
	// that depends on that is skipped for any other tool; nil means all others.
	Probes func(tool string) bool
	// OnExchange, if set, is called with each exchange before its reply is
	// sent. Calls may be concurrent.
	OnExchange func(Exchange)
}

// Recut streams recorded turns in other pieces than they came in.
type Recut struct {
	Stream scenarios.Stream
	// Chunk is the number of characters in each delta.
	Chunk int
	Split scenarios.Split
}

// Pace slows replies down. The zero value answers at once.
type Pace struct {
	// Recorded replays cassettes at the speed at which they were recorded.
	Recorded bool
	// FirstToken is the wait before any other reply begins, and
	// TokensPerSecond the speed at which it then streams.
	FirstToken      time.Duration
	TokensPerSecond float64
}

// A Stub plays a model. It is safe for concurrent use.
type Stub struct {
	config   Config
	provider wire.Provider
	policy   rules.Policy

	// playing is held to read by each request, and with mu to replace what is played.
	playing        sync.RWMutex
	scripts        []*script
	tapes          tapes
	retiredScripts []*script
	retiredTakes   []*take

	mu         sync.Mutex
	ledger     ledger.Ledger
	transcript transcript
	progress   progress
	luck       luck
	gates      map[*ledger.Entry]*gate

	closed    chan struct{}
	closeOnce sync.Once
}

// New returns a stub, or an error that says what is wrong with the configuration.
func New(config Config) (*Stub, error) {
	provider, policy, err := config.resolve()
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(validate(config.Scenarios, config.Cassettes), config.Faults.validate()); err != nil {
		return nil, err
	}
	if config.Memory <= 0 {
		config.Memory = DefaultMemory
	}
	s := &Stub{config: config, provider: provider, policy: policy, closed: make(chan struct{})}
	s.ledger = ledger.Ledger{Live: true, MaxBytes: config.Memory / 2, Evicted: s.evicted}
	s.transcript.maxBytes = config.Memory / 2
	for _, scenario := range config.Scenarios {
		s.scripts = append(s.scripts, newScript(scenario))
	}
	if config.Recut != (Recut{}) {
		cut := scenarios.Turn{Text: "-", Stream: config.Recut.Stream, Chunk: config.Recut.Chunk, Split: config.Recut.Split}
		if err := (scenarios.Scenario{Name: "recut", Turns: []scenarios.Turn{cut}}).Validate(); err != nil {
			return nil, err
		}
	}
	for _, cassette := range config.Cassettes {
		s.tapes.add(cassette)
	}
	return s, nil
}

// Close ends the replies that are waiting or stalled. The verdict and the
// transcript can still be read.
func (s *Stub) Close() { s.closeOnce.Do(func() { close(s.closed) }) }
