package harness

import (
	"context"
	"fmt"
	"iter"
	"net/http"
	"slices"
	"sync"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/engine"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/play"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// A Run is one test's model. Its methods are safe for concurrent use.
type Run struct {
	settings
	ctx    context.Context
	cancel context.CancelCauseFunc
	// The engine answers, unless there is a recording, which relays.
	engine    *engine.Engine
	recording *engine.Recording
	backend   http.RoundTripper
	// environment is as it was before the test could point it at URL.
	environment []string

	prompts []string
	probes  []Tool
	// supervised is set when the harness calls the loop, and so sees it return.
	supervised bool
	dog        watchdog

	mu     sync.Mutex
	closed bool
	url    string
	// closeServer is nil until URL is called.
	closeServer func()
	// endPrompt cancels the latest of [Run.Prompts].
	endPrompt context.CancelFunc
}

var defaultPrompts = []string{scenarios.DefaultPrompt}

func newRun(parent context.Context, s settings) *Run {
	r := &Run{settings: s, probes: standardProbes, prompts: defaultPrompts}
	r.ctx, r.cancel = context.WithCancelCause(parent)
	return r
}

// play makes an engine of what is to be played and the run's settings.
func (r *Run) play(scripts []scenarios.Scenario, recordings ...*cassettes.Cassette) (err error) {
	if r.err != nil {
		return r.err
	}
	for _, scenario := range r.also {
		scripts = append(scripts, r.withOwnTools(scenario))
	}
	r.engine, err = engine.New(engine.Config{
		Scenarios: scripts, Cassettes: recordings, Rules: r.rules, Recut: r.recut, Pace: r.pace, Part: r.part, OnExchange: r.progress,
		ContextWindow: r.window, Values: r.values, User: play.User{OnePrompt: r.at != inStart}, Interrupt: r.interrupt,
		// A loop may choose among the probes.
		SpareTools: len(r.probes) > 0 && len(scripts) > 0 && len(scripts[0].Tools) > 0 && scripts[0].Tools[0].Name == r.probes[0].Name,
	})
	r.backend = r.engine
	return err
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
// is found to hang, when the test ends, and when a scenario interrupts a loop
// that does not use [Run.Prompts].
func (r *Run) Context() context.Context { return r.ctx }

// Prompt returns a user message with which to open the conversation.
func (r *Run) Prompt() string { return r.prompts[0] }

// Prompts yields each thing that the scenario's user says, with the context in
// which to work on it. The scenario may cancel that context, as a user presses
// Ctrl-C. Go on to the next prompt after an error too, as a user would.
//
// A loop that does not call Prompts skips the scenarios that have several.
func (r *Run) Prompts() iter.Seq2[context.Context, string] {
	r.engine.Attend(play.User{Resumes: true, InStream: true})
	return func(yield func(context.Context, string) bool) {
		for i, prompt := range r.prompts {
			ctx, cancel := context.WithCancel(r.ctx)
			r.mu.Lock()
			r.endPrompt = cancel
			r.mu.Unlock()
			r.engine.Prompted(i + 1)
			more := ctx.Err() == nil && yield(ctx, prompt)
			if cancel(); !more {
				return
			}
		}
	}
}

func (r *Run) interrupt(bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.endPrompt != nil {
		r.endPrompt()
	} else {
		r.cancel(nil)
	}
}

// Transcript returns the exchanges so far.
func (r *Run) Transcript() stub.Transcript { return r.engine.Transcript() }

// Verdict judges the run so far, as if the loop had ended. It reports nothing:
// see [MustFail] and [Try] for runs that are meant to fail.
func (r *Run) Verdict() stub.Verdict {
	if frozen := r.dog.verdict.Load(); frozen != nil {
		return *frozen
	}
	return r.engine.Verdict(rules.Ending{})
}

// blame tells the judge of a cause that only the harness can see.
func (r *Run) blame(finding wire.Finding) { r.engine.Tell(func(j *judge.Judge) { j.Blame(finding) }) }

// cast returns a scenario with the tools that its calls go to.
func (r *Run) cast(scenario scenarios.Scenario) []scenarios.Scenario {
	if len(scenario.Turns) > 0 {
		r.prompts = scenario.Prompts()
	}
	switch {
	case len(r.own) > 0 && len(scenario.Tools) == 0:
		r.probes = nil
	case len(scenario.Tools) == 0 && scenario.NeedsTools():
		r.probes = probesFor(scenario)
		for _, tool := range r.probes {
			scenario = scenario.For(tool.Name)
		}
	}
	return []scenarios.Scenario{r.withOwnTools(scenario)}
}

// withOwnTools adds those of [OwnTool] to a scenario's, or gives them their samples.
func (r *Run) withOwnTools(scenario scenarios.Scenario) scenarios.Scenario {
	scenario.Tools = slices.Clone(scenario.Tools)
	for _, tool := range r.own {
		if i := slices.IndexFunc(scenario.Tools, func(named scenarios.Tool) bool { return named.Name == tool.Name }); i >= 0 {
			scenario.Tools[i].Samples = slices.Concat(scenario.Tools[i].Samples, tool.Samples)
		} else {
			scenario.Tools = append(scenario.Tools, tool)
		}
	}
	return scenario
}

// close ends the run, and says whether the watchdog had stopped it already.
func (r *Run) close() (stopped bool) {
	stopped = r.dog.dismiss()
	r.mu.Lock()
	r.closed = true
	closeServer := r.closeServer
	r.mu.Unlock()
	r.cancel(nil)
	if r.engine != nil {
		r.engine.Close()
	}
	if closeServer != nil {
		closeServer()
	}
	return stopped
}
