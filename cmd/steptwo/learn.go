package main

import (
	"context"
	"sync"

	"github.com/steptwo/steptwo/internal/report"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
)

// learnt is what the command's first requests have shown of the loop.
type learnt struct {
	sync.Mutex
	skips []func(scenarios.Scenario) rules.Skip
}

// mostLearnt bounds the runs that are kept to learn from.
const mostLearnt = 8

// skip returns why a scenario would not apply. A command may vary its request
// by the scenario's name, so all the runs must agree.
func (l *learnt) skip(scenario scenarios.Scenario) (skip rules.Skip) {
	l.Lock()
	defer l.Unlock()
	for _, skips := range l.skips {
		if skip = skips(scenario); skip.Reason == "" {
			break
		}
	}
	return skip
}

// tryIfPlayable skips a suite's scenario without starting the command, if earlier runs show that it cannot apply.
func (r *runner) tryIfPlayable(ctx context.Context, t trial) report.Result {
	if !t.inSuite {
		return r.try(ctx, t)
	}
	if skip := r.learnt.skip(t.config.Scenarios[0]); skip.Reason != "" {
		return report.Result{Name: t.name, Verdict: stub.Verdict{Outcome: stub.Skip, Reason: skip.Reason, Unlock: skip.Unlock}}
	}
	result, reach := r.tryAndMeasure(ctx, t)
	r.learnt.Lock()
	defer r.learnt.Unlock()
	if reach.Skips != nil && len(r.learnt.skips) < mostLearnt {
		r.learnt.skips = append(r.learnt.skips, reach.Skips)
	}
	return result
}
