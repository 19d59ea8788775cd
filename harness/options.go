package harness

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/explore"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// An Option changes how a run is played or judged. Options that take lists add
// to each other. One that does not apply to a function is an error there.
type Option struct {
	name  string
	takes entry
	apply func(*settings)
}

// An entry is a set of the functions that take options.
type entry uint8

const (
	inStart entry = 1 << iota
	inReplay
	inObserve
	inSuite
	inParts
	inTry
	inExplore

	inScripted = inStart | inSuite | inParts | inTry | inExplore
	inAny      = inScripted | inReplay | inObserve
)

var entryNames = []string{"Start", "Replay", "Observe", "Suite", "Parts", "Try", "Explore"}

func (e entry) String() string {
	var names []string
	for i, name := range entryNames {
		if e&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

type settings struct {
	at       entry
	rules    judge.Rules
	mustFail []string
	also     []scenarios.Scenario
	own      []scenarios.Tool
	recut    stub.Recut
	pace     stub.Pace
	timeout  time.Duration
	window   int

	values     map[string]string
	redactions []cassettes.Redaction
	upstream   string
	transport  http.RoundTripper

	suites, known, skipped, recorded []string
	chosen                           []scenarios.Scenario

	seed uint64
	runs int
	out  string

	// part is the only part under test, for [Parts].
	part rules.Cause

	// err is the first mistake in an option.
	err error
}

func settingsOf(at entry, options []Option) settings {
	s := settings{at: at, timeout: DefaultTimeout, seed: 1, runs: explore.DefaultRuns}
	for _, option := range options {
		if option.apply == nil {
			continue
		}
		if option.apply(&s); option.takes&at == 0 {
			s.err = cmp.Or(s.err, fmt.Errorf("the option %s does not apply to %v; it is for %v", option.name, at, option.takes))
		}
	}
	return s
}

// Provider says whose refusals apply, and whose habits the hosts suite plays.
// The default is the host in the request's URL, or else the API's owner.
func Provider(provider wire.Provider) Option {
	return Option{"Provider", inAny, func(s *settings) { s.rules.Provider = provider }}
}

// Allow turns rules off, by id.
func Allow(ids ...string) Option {
	return Option{"Allow", inAny, func(s *settings) { s.rules.Allow = append(s.rules.Allow, ids...) }}
}

// Strict makes advice fail.
func Strict() Option {
	return Option{"Strict", inAny, func(s *settings) { s.rules.Strict = true }}
}

// May declares what the loop does by design, where its requests cannot tell
// that from a bug: "trim" old history, "edit" a call's arguments, "decline" to
// run a call, or "pause" while calls await approval. The last three may be
// narrowed to a tool, as in "edit=search".
func May(what ...string) Option {
	return Option{"May", inAny, func(s *settings) { s.rules.May = append(s.rules.May, what...) }}
}

// FinalTool names a tool whose call needs no result: an answer, a structured
// output or a router's choice. It is called when a request forces it, and in
// place of a scenario's closing text, with the sample or with generated arguments.
func FinalTool(name string, samples ...string) Option {
	return Option{"FinalTool", inAny, func(s *settings) {
		s.rules.FinalTools = append(s.rules.FinalTools, scenarios.Tool{Name: name, Samples: samples})
	}}
}

// MinCache fails a conversation that, after its first step, reads less than this
// share of its input from the prompt cache. The share is from 0 to 1. A prompt
// that is too short to be cached is not held to it, and the test's log says so.
func MinCache(share float64) Option {
	return Option{"MinCache", inAny, func(s *settings) { s.rules.MinCache = share }}
}

// MustFail turns [Start], [Replay] or [Observe] round, for a test of a loop
// that is wrong on purpose: it passes only if just these rules fail.
func MustFail(id string, more ...string) Option {
	return Option{"MustFail", inStart | inReplay | inObserve, func(s *settings) {
		known, err := rules.NewPolicy(slices.Concat(s.mustFail, more, []string{id}), nil)
		slices.Sort(known.Allow)
		s.mustFail, s.err = slices.Compact(known.Allow), cmp.Or(s.err, err)
	}}
}

// Also plays more scenarios in the same run, as sub-agents need. Each goes to
// the conversation that suits its tools and its When.
func Also(more ...scenarios.Scenario) Option {
	return Option{"Also", inScripted | inReplay, func(s *settings) { s.also = append(s.also, more...) }}
}

// OwnTool names one of the loop's own tools that scenarios may call, in place
// of the probes. Its real code runs, on the samples (JSON arguments) or, if
// there are none, on arguments generated from its schema.
func OwnTool(name string, samples ...string) Option {
	return Option{"OwnTool", inScripted, func(s *settings) { s.own = append(s.own, scenarios.Tool{Name: name, Samples: samples}) }}
}

// Recut streams a cassette's turns in other pieces than they were recorded in.
func Recut(recut stub.Recut) Option {
	return Option{"Recut", inReplay, func(s *settings) { s.recut = recut }}
}

// Pace slows replies down.
func Pace(pace stub.Pace) Option {
	return Option{"Pace", inScripted | inReplay, func(s *settings) { s.pace = pace }}
}

// ContextWindow is the model's window in tokens. A larger request gets its
// provider's error, and a scenario's percent of usage is a share of it.
func ContextWindow(tokens int) Option {
	return Option{"ContextWindow", inScripted | inReplay, func(s *settings) { s.window = tokens }}
}

// Timeout replaces [DefaultTimeout]. With 0, a loop may take any time, as it
// must under a debugger.
func Timeout(idle time.Duration) Option {
	return Option{"Timeout", inScripted | inReplay, func(s *settings) { s.timeout = idle }}
}

// Redact names more to keep out of a recording, beside the built-in scrubbing.
func Redact(redactions ...cassettes.Redaction) Option {
	return Option{"Redact", inReplay | inObserve, func(s *settings) { s.redactions = append(s.redactions, redactions...) }}
}

// Value names a text that differs from run to run, such as a port or a record's
// id. A replay puts it wherever the cassette has the text that it was recorded
// with. The working and home folders, and those of t.TempDir, need no name.
func Value(name, text string) Option {
	return Option{"Value", inReplay, func(s *settings) { s.setValue(name, text) }}
}

func (s *settings) setValue(name, text string) {
	if s.values == nil {
		s.values = map[string]string{}
	}
	s.values[name] = text
}

// Upstream is the base URL to which every request is relayed while recording.
// Without it, [Run.Client] relays a request to its own URL, and [Run.URL] to
// the SDK's base-URL variable, or else the API's owner.
func Upstream(baseURL string) Option {
	return Option{"Upstream", inReplay | inObserve, func(s *settings) { s.upstream = baseURL }}
}

// Transport reaches the provider while recording, in place of http.DefaultTransport.
func Transport(transport http.RoundTripper) Option {
	return Option{"Transport", inReplay, func(s *settings) { s.transport = transport }}
}

// Suites chooses what [Suite] and [Parts] play: [scenarios.Core], which is the
// default, [scenarios.Faults], [scenarios.Hosts], [scenarios.History] or [scenarios.All].
func Suites(names ...string) Option {
	return Option{"Suites", inSuite | inParts, func(s *settings) { s.suites = append(s.suites, names...) }}
}

// Scenarios has [Suite] or [Parts] play these, each in a subtest. They replace
// the default suite, and add to any that [Suites] names.
func Scenarios(list ...scenarios.Scenario) Option {
	return Option{"Scenarios", inSuite | inParts, func(s *settings) { s.chosen = append(s.chosen, list...) }}
}

// Recorded is [Scenarios] for [Parts], with the turns of these cassettes.
func Recorded(paths ...string) Option {
	return Option{"Recorded", inParts, func(s *settings) { s.recorded = append(s.recorded, paths...) }}
}

// KnownFailures marks scenarios of a [Suite] that the loop does not pass yet.
// They are skipped while they fail, and fail once they pass.
func KnownFailures(names ...string) Option {
	return Option{"KnownFailures", inSuite | inParts, func(s *settings) { s.known = append(s.known, names...) }}
}

// Skip leaves scenarios out of a [Suite], and their turns out of what [Explore]
// composes. In a name, * stands for any text.
func Skip(names ...string) Option {
	return Option{"Skip", inSuite | inParts | inExplore, func(s *settings) { s.skipped = append(s.skipped, names...) }}
}
