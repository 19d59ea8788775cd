package harness

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/internal/secret"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// A Loop holds one conversation: it builds an agent on the run's Client or URL
// and its Tools, sends its Prompt or each of its Prompts, and returns the agent's errors. It is called
// once for each scenario, in a goroutine of its own.
type Loop func(ctx context.Context, run *Run) error

// Suite runs a loop through the catalogue, in a subtest for each scenario. One
// that does not apply to the loop is skipped with the reason; if none applies,
// the test fails. A panic or a hang fails that scenario alone.
func Suite(t *testing.T, loop Loop, options ...Option) {
	t.Helper()
	s := settingsOf(inSuite, options)
	list, err := s.scenarios()
	if err != nil {
		t.Fatalf("steptwo: %v", err)
	}
	var trials []trial
	for _, scenario := range list {
		trials = append(trials, scenarioTrial(scenario, loop))
	}
	runTrials(t, trials, s)
}

// Try plays a scenario to a loop as [Suite] does, and returns the verdict
// without a test to fail. The error is for a bad scenario or option.
func Try(scenario scenarios.Scenario, loop Loop, options ...Option) (stub.Verdict, error) {
	return try(scenario, loop, settingsOf(inTry, options))
}

func try(scenario scenarios.Scenario, loop Loop, s settings) (stub.Verdict, error) {
	r := newRun(context.Background(), s)
	defer r.close()
	if err := r.play(r.cast(scenario)); err != nil {
		return stub.Verdict{}, err
	}
	return r.supervise(loop), nil
}

var errExited = errors.New("its goroutine exited, as t.FailNow and require make it; return the error instead")

// supervise calls a loop and judges its run. It does not wait for one that hangs.
func (r *Run) supervise(loop Loop) stub.Verdict {
	ended := make(chan error, 2)
	r.supervised, r.dog.stopCaller = true, runtime.Goexit
	r.dog.tripped = func(stub.Verdict) *time.Timer {
		ended <- nil
		return nil
	}
	r.watch()
	go func() {
		err := errExited
		defer func() {
			if value := recover(); value != nil {
				r.blame(panicked("the loop", value))
				err = fmt.Errorf("panic: %v", value)
			}
			ended <- err
		}()
		err = loop(r.ctx, r)
	}()
	err := <-ended
	if r.close() {
		return r.Verdict()
	}
	return r.engine.Verdict(rules.Ending{Returned: true, Err: err})
}

// panicked describes a panic. It must be called by the function that recovered.
func panicked(who string, value any) wire.Finding {
	const mostLines = 24
	stack := string(debug.Stack())
	if _, below, ok := strings.Cut(stack, "\npanic("); ok {
		stack = below
	}
	lines := strings.Split(strings.ReplaceAll(strings.TrimSpace(stack), "\t", "  "), "\n")
	lines = lines[min(2, len(lines)):min(mostLines, len(lines))]
	return rules.Panicked.Finding(0, "%s panicked: %s\n  %s", who, secret.Scrub(fmt.Sprint(value)), strings.Join(lines, "\n  "))
}

// scenarios returns what a suite is to play.
func (s *settings) scenarios() (list []scenarios.Scenario, _ error) {
	names := s.suites
	if len(names)+len(s.chosen)+len(s.recorded) == 0 {
		names = []string{scenarios.Core}
	}
	for _, name := range names {
		suite, err := scenarios.Suite(name)
		if err != nil {
			return nil, err
		}
		for _, scenario := range suite {
			if !slices.ContainsFunc(list, func(listed scenarios.Scenario) bool { return listed.Name == scenario.Name }) {
				list = append(list, scenario)
			}
		}
	}
	list = append(list, s.chosen...)
	for _, name := range s.skipped {
		before := len(list)
		list = slices.DeleteFunc(list, func(scenario scenarios.Scenario) bool { return phrase.Matches(name, scenario.Name) })
		if len(list) == before {
			return nil, fmt.Errorf("Skip(%q) names no scenario of this suite", name)
		}
	}
	return list, s.err
}

// A trial is one subtest.
type trial struct {
	name, why string
	run       func(settings) (stub.Verdict, error)
}

func scenarioTrial(scenario scenarios.Scenario, loop Loop) trial {
	return trial{scenario.Name, scenario.Why, func(s settings) (stub.Verdict, error) { return try(scenario, loop, s) }}
}

// timeoutAfterHang replaces the default once a loop has been seen to hang, or
// one that hangs in every scenario would outlast go test.
const timeoutAfterHang = 4 * time.Second

// impatiently plays a run, and shortens the timeout of later ones if it hangs.
func (s *settings) impatiently(play func() stub.Verdict) stub.Verdict {
	began := time.Now()
	verdict := play()
	if verdict.Outcome == stub.Fail && s.timeout == DefaultTimeout && time.Since(began) >= DefaultTimeout {
		s.timeout = timeoutAfterHang
	}
	return verdict
}

func runTrials(t *testing.T, trials []trial, s settings) {
	t.Helper()
	for _, name := range s.known {
		if _, err := scenarios.Named(name); err != nil && !slices.ContainsFunc(trials, func(tr trial) bool { return phrase.Matches(name, tr.name) }) {
			t.Fatalf("steptwo: KnownFailures: %v", err)
		}
	}
	var reasons []string
	for _, tr := range trials {
		t.Run(tr.name, func(t *testing.T) {
			t.Helper()
			verdict := s.impatiently(func() stub.Verdict {
				verdict, err := tr.run(s)
				if err != nil {
					t.Fatalf("steptwo: %v", err)
				}
				return verdict
			})
			known := slices.ContainsFunc(s.known, func(name string) bool { return phrase.Matches(name, tr.name) }) && judge.Tested(verdict)
			if verdict.Outcome == stub.Skip {
				reasons = append(reasons, tr.name+": "+verdict.Reason)
			}
			tr.report(t, verdict, known)
		})
	}
	if len(reasons) == len(trials) {
		t.Errorf("steptwo: no scenario applies to the loop, so nothing was tested\n%s", strings.Join(reasons, "\n"))
	}
}

func (tr trial) report(t *testing.T, verdict stub.Verdict, known bool) {
	t.Helper()
	switch {
	case verdict.Outcome == stub.Skip:
		t.Skip(verdict)
	case known && verdict.Outcome == stub.Fail:
		t.Skipf("a known failure:\n%v", verdict)
	case known:
		t.Errorf("steptwo: %s passes now: remove it from KnownFailures", tr.name)
	case verdict.Outcome == stub.Fail:
		t.Errorf("steptwo: %s\n%v", strings.TrimSpace(tr.why), verdict)
	case noteworthy(verdict):
		t.Logf("steptwo:\n%v", verdict)
	}
}
