package harness

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// An Option changes how a run is played or judged. Options that take lists add
// to each other, and one that does not concern a function is ignored by it.
type Option func(*settings)

type settings struct {
	rules    stub.Rules
	mustFail []string
	also     []scenarios.Scenario
	own      []scenarios.Tool
	recut    stub.Recut
	pace     stub.Pace
	timeout  time.Duration

	redactions []cassettes.Redaction
	upstream   string
	transport  http.RoundTripper

	suites, known, recorded []string
	chosen                  []scenarios.Scenario

	// err is the first mistake in an option.
	err error
}

func (s *settings) apply(options []Option) {
	s.timeout = DefaultTimeout
	for _, option := range options {
		option(s)
	}
}

// Provider says whose refusals apply, and whose habits the hosts suite plays.
// The default is the host in the request's URL, or else the API's owner.
func Provider(provider wire.Provider) Option {
	return func(s *settings) { s.rules.Provider = provider }
}

// Allow turns rules off, by id.
func Allow(ids ...string) Option {
	return func(s *settings) { s.rules.Allow = append(s.rules.Allow, ids...) }
}

// Strict makes advice fail.
func Strict() Option { return func(s *settings) { s.rules.Strict = true } }

// MustFail turns [Start], [Replay] or [Observe] round, for a test of a loop
// that is wrong on purpose: it passes only if just these rules fail.
func MustFail(id string, more ...string) Option {
	return func(s *settings) {
		known, err := rules.NewPolicy(slices.Concat(s.mustFail, more, []string{id}), false)
		slices.Sort(known.Allow)
		s.mustFail, s.err = slices.Compact(known.Allow), cmp.Or(s.err, err)
	}
}

// Also plays more scenarios in the same run, as sub-agents need. Each goes to
// the conversation that suits its tools and its When.
func Also(more ...scenarios.Scenario) Option {
	return func(s *settings) { s.also = append(s.also, more...) }
}

// OwnTool names one of the loop's own tools that scenarios may call, in place
// of the probes. Its real code runs, on the samples (JSON arguments) or, if
// there are none, on arguments generated from its schema.
func OwnTool(name string, samples ...string) Option {
	return func(s *settings) { s.own = append(s.own, scenarios.Tool{Name: name, Samples: samples}) }
}

// Recut streams a cassette's turns in other pieces than they were recorded in.
func Recut(recut stub.Recut) Option { return func(s *settings) { s.recut = recut } }

// Pace slows replies down.
func Pace(pace stub.Pace) Option { return func(s *settings) { s.pace = pace } }

// Timeout replaces [DefaultTimeout]. With 0, a loop may take any time, as it
// must under a debugger.
func Timeout(idle time.Duration) Option { return func(s *settings) { s.timeout = idle } }

// Redact names more to keep out of a recording, beside the built-in scrubbing.
func Redact(redactions ...cassettes.Redaction) Option {
	return func(s *settings) { s.redactions = append(s.redactions, redactions...) }
}

// Upstream is the base URL to which every request is relayed while recording.
// Without it, [Run.Client] relays a request to its own URL, and [Run.URL] to
// the SDK's base-URL variable, or else the API's owner.
func Upstream(baseURL string) Option { return func(s *settings) { s.upstream = baseURL } }

// Transport reaches the provider while recording, in place of http.DefaultTransport.
func Transport(transport http.RoundTripper) Option {
	return func(s *settings) { s.transport = transport }
}

// Suites chooses what [Suite] and [Parts] play: [scenarios.Core], which is the
// default, [scenarios.Faults], [scenarios.Hosts] or [scenarios.All].
func Suites(names ...string) Option {
	return func(s *settings) { s.suites = append(s.suites, names...) }
}

// Scenarios has [Suite] or [Parts] play these, each in a subtest. They replace
// the default suite, and add to any that [Suites] names.
func Scenarios(list ...scenarios.Scenario) Option {
	return func(s *settings) { s.chosen = append(s.chosen, list...) }
}

// Recorded is [Scenarios] for [Parts], with the turns of these cassettes.
func Recorded(paths ...string) Option {
	return func(s *settings) { s.recorded = append(s.recorded, paths...) }
}

// KnownFailures marks scenarios of a [Suite] that the loop does not pass yet.
// They are skipped while they fail, and fail once they pass.
func KnownFailures(names ...string) Option {
	return func(s *settings) { s.known = append(s.known, names...) }
}
