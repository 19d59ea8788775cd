package harness

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// A Run is one test's model. Its methods are safe for concurrent use.
type Run struct {
	settings
	policy rules.Policy
	ctx    context.Context
	cancel context.CancelCauseFunc
	// Either the stub answers, or the recording relays.
	stub      *stub.Stub
	recording *stub.Recording
	backend   http.RoundTripper
	// environment is as it was before the test could point it at URL.
	environment []string

	prompt string
	probes []Tool
	// supervised is set when the harness calls the loop, and so sees it return.
	supervised bool
	log        callLog
	dog        watchdog

	mu     sync.Mutex
	closed bool
	url    string
	// closeServer is nil until URL is called.
	closeServer func()
	// causes are findings that the harness made itself, and that explain
	// whatever else went wrong.
	causes []wire.Finding
	// symptom is reported only if nothing else fails.
	symptom []wire.Finding
}

func newRun(parent context.Context, options []Option) *Run {
	r := &Run{probes: standardProbes}
	r.apply(options)
	r.ctx, r.cancel = context.WithCancelCause(parent)
	var err error
	r.policy, err = rules.NewPolicy(r.rules.Allow, r.rules.Strict)
	r.err = cmp.Or(r.err, err)
	return r
}

// play makes a stub of what is to be played and the run's settings.
func (r *Run) play(config stub.Config) (err error) {
	if r.err != nil {
		return r.err
	}
	config.Scenarios = append(config.Scenarios, r.also...)
	config.Rules, config.Recut, config.Pace = r.rules, r.recut, r.pace
	config.Probes, config.OnExchange = r.log.watches, r.observe
	r.stub, err = stub.New(config)
	r.backend = r.stub
	return err
}

func (r *Run) observe(exchange stub.Exchange) {
	r.log.observe(&exchange, r.supervised)
	if r.recording != nil {
		r.log.adoptEarlyRuns()
	}
	r.progress(&exchange)
}

// Client returns a client that reaches the run in process, whatever the URL.
// An SDK may keep its provider's real address, which then decides whose rules
// apply. No connection is opened, except while recording.
func (r *Run) Client() *http.Client {
	if r.recording != nil && r.upstream != "" {
		return &http.Client{Transport: roundTripper(transport{r}.redirect)}
	}
	return &http.Client{Transport: transport{r}}
}

// URL returns the bare base URL of a loopback server, which starts on the first
// call. It serves every API under any prefix, such as "/v1". URL panics if it
// cannot listen.
func (r *Run) URL() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.url != "" {
		return r.url
	}
	listen := r.serve
	if r.recording != nil {
		listen = r.serveProxy
	}
	var err error
	if r.url, r.closeServer, err = listen(); err != nil {
		panic(fmt.Sprintf("steptwo: Run.URL: %v", err))
	}
	if r.closed {
		r.closeServer()
	}
	return r.url
}

// Context returns the context to give the loop. It is cancelled when the loop
// is found to hang, when a scenario's call says [scenarios.ProbeCancel], and
// when the test ends.
func (r *Run) Context() context.Context { return r.ctx }

// Prompt returns a user message with which to open the conversation.
func (r *Run) Prompt() string {
	return cmp.Or(r.prompt, "Use your tools, then tell me what they returned.")
}

// Transcript returns the exchanges so far.
func (r *Run) Transcript() stub.Transcript {
	if r.recording != nil {
		return r.recording.Transcript()
	}
	return r.stub.Transcript()
}

// Verdict judges the run so far, as if the loop had ended. It reports nothing:
// see [MustFail] and [Try] for runs that are meant to fail.
func (r *Run) Verdict() stub.Verdict {
	if frozen := r.dog.verdict.Load(); frozen != nil {
		return *frozen
	}
	if r.recording == nil {
		return r.complete(r.stub.Verdict())
	}
	verdict := r.recording.Verdict()
	if verdict.Requests == 0 {
		verdict.Findings = r.policy.Append(nil, rules.NoRequest.Finding(0, "no request went through the run's Client or URL"))
	} else if last := r.Transcript()[verdict.Requests-1]; last.Turn != nil && last.Turn.Count(wire.KindCall) > 0 {
		// A test may mean to stop here, and no script says that it should not.
		finding := rules.Stalled.Finding(last.Step+1, "turn %d made %s, and the recording ends there", last.Step, rules.Count(last.Turn.Count(wire.KindCall), "call"))
		finding.Class = wire.Advice
		verdict.Findings = r.policy.Append(verdict.Findings, finding)
	}
	return r.complete(verdict)
}

// blame adds a cause.
func (r *Run) blame(finding wire.Finding) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.ContainsFunc(r.causes, func(known wire.Finding) bool { return known.Rule == finding.Rule }) {
		r.causes = r.policy.Append(r.causes, finding)
	}
}

// suspect notes a symptom, unless there is one.
func (r *Run) suspect(finding wire.Finding) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.symptom) == 0 {
		r.symptom = r.policy.Append(nil, finding)
	}
}

// Findings that only say how a run ended give way to any that says why.
var endings = []*rules.Rule{rules.Stalled, rules.RepeatedRequest, rules.NoRequest, rules.NotPlayed, rules.LoopFailed, rules.SilentFailure}

func isOf(finding wire.Finding, among ...*rules.Rule) bool {
	return slices.ContainsFunc(among, func(rule *rules.Rule) bool { return rule.ID == finding.Rule })
}

func fails(finding wire.Finding) bool { return finding.Fails }

// complete adds to the stub's verdict what only the harness has seen.
func (r *Run) complete(verdict stub.Verdict) stub.Verdict {
	r.mu.Lock()
	causes, symptom := slices.Clone(r.causes), r.symptom
	r.mu.Unlock()
	if len(causes) > 0 {
		verdict.Findings = append(slices.DeleteFunc(verdict.Findings, func(f wire.Finding) bool { return isOf(f, endings...) }), causes...)
	} else {
		verdict.Findings = merge(verdict.Findings, r.log.judge(r.policy))
	}
	if !slices.ContainsFunc(verdict.Findings, fails) {
		verdict.Findings = append(verdict.Findings, symptom...)
	}
	if slices.ContainsFunc(verdict.Findings, fails) {
		verdict.Outcome, verdict.Reason = stub.Fail, ""
	}
	return verdict
}

// merge adds the call log's findings to those of the wire, so that one mistake
// stays one finding. The log knows why a result is wrong or a loop failed;
// after any other failure on the wire, what the tools did is a consequence.
func merge(onWire, logged []wire.Finding) []wire.Finding {
	for _, finding := range logged {
		explained := func(f wire.Finding) bool {
			return finding.Fails && (isOf(f, rules.LoopFailed) || isOf(f, rules.WrongResult) && f.Step == finding.Step)
		}
		follows := func(f wire.Finding) bool {
			return f.Fails && f.Step <= finding.Step && !explained(f) && !slices.Contains(logged, f)
		}
		if !slices.ContainsFunc(onWire, follows) {
			onWire = append(slices.DeleteFunc(onWire, explained), finding)
		}
	}
	return onWire
}

// cast returns a scenario with the tools that its calls go to.
func (r *Run) cast(scenario scenarios.Scenario) []scenarios.Scenario {
	r.prompt = scenario.When.Opening
	switch {
	case len(scenario.Tools) > 0:
	case len(r.own) > 0:
		scenario.Tools, r.probes = r.own, nil
	case scenario.NeedsTools():
		r.probes = probesFor(scenario)
		for _, probe := range r.probes {
			scenario = scenario.For(probe.Name)
		}
	}
	return []scenarios.Scenario{scenario}
}

// close ends the run, and says whether the watchdog had stopped it already.
func (r *Run) close() (stopped bool) {
	stopped = r.dog.dismiss()
	r.mu.Lock()
	r.closed = true
	closeServer := r.closeServer
	r.mu.Unlock()
	r.cancel(nil)
	if r.stub != nil {
		r.stub.Close()
	}
	if closeServer != nil {
		closeServer()
	}
	return stopped
}
