// Package explore plays random conversations to a loop, and shrinks each failure
// to a scenario. It composes them from the catalogue's turns, and leaves the
// playing to a driver.
package explore

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/mint"
	"github.com/steptwo/steptwo/internal/play"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// DefaultRuns is how many conversations are played, unless a user says otherwise.
const DefaultRuns = 100

// maxFinds ends the exploring of a loop that has plenty to mend already.
const maxFinds = 12

// Config says how a loop is explored.
type Config struct {
	Seed uint64
	// Runs counts the conversations, and Shrinks bounds the further ones for each failure.
	Runs, Shrinks int
	// Skip names built-in scenarios whose turns are not used. In a name, * stands for any text.
	Skip []string
	// Play plays a scenario to the loop. Its error ends the exploring.
	Play func(scenarios.Scenario) (Trial, error)
	// Found is told of each distinct failure. Progress, if set, is told before each play.
	Found    func(Find) error
	Progress func(run, shrinks int)
}

// A Trial is how a scenario went.
type Trial struct {
	Verdict wire.Verdict
	play.Reach
	// Detail is the driver's own.
	Detail any
}

// A Find is a failure, with the least scenario that was found to give it.
type Find struct {
	Scenario scenarios.Scenario
	Trial
	// Doubt is empty, or says that it did not repeat, or was not shrunk to the end.
	Doubt string
}

// ErrUntested is returned for a loop that no conversation could be played to.
var ErrUntested = errors.New("nothing could be explored")

// failure returns the first finding that fails, or one with no rule.
func (t *Trial) failure() wire.Finding {
	if i := slices.IndexFunc(t.Verdict.Findings, func(f wire.Finding) bool { return f.Fails }); i >= 0 {
		return t.Verdict.Findings[i]
	}
	return wire.Finding{}
}

type explorer struct {
	Config
	generator
	run   int
	found []mistake
}

// A mistake tells failures apart: by the finding, and the kinds of trait that lead to it.
type mistake struct {
	rule, fix string
	kinds     []string
}

// repeats reports whether a mistake is an earlier one, reached by a longer way.
func (m mistake) repeats(earlier mistake) bool {
	return m.rule == earlier.rule && m.fix == earlier.fix && !slices.ContainsFunc(earlier.kinds, func(kind string) bool { return !slices.Contains(m.kinds, kind) })
}

// Explore returns the number of conversations that it played, apart from shrinking.
func Explore(config Config) (runs int, _ error) {
	e := &explorer{Config: config}
	sources, err := sourcesWithout(config.Skip)
	if err != nil {
		return 0, err
	}
	e.generator = generator{Rand: rand.New(rand.NewPCG(config.Seed, 0)), tried: map[combination]bool{}, stops: map[*trait]int{}}
	if err := e.survey(sources); err != nil {
		return e.run, err
	}
	for p := e.next(); p != nil && e.run < e.Runs && len(e.found) < maxFinds; p = e.next() {
		e.run++
		trial, reached, err := e.try(p, 0)
		if err == nil && trial.failure().Rule != "" {
			err = e.investigate(p, reached, trial)
		} else {
			e.learn(p, reached)
		}
		if err != nil {
			return e.run, err
		}
	}
	return e.run, nil
}

// survey plays plain rounds until the loop stops, which shows its cap and what else suits it.
func (e *explorer) survey(sources []scenarios.Scenario) error {
	e.run++
	trial, err := e.play(scenarios.Scenario{Name: "explore", Turns: []scenarios.Turn{{Calls: []scenarios.Call{{}}, Repeat: maxRounds + 2}}}, 0)
	if err != nil {
		return err
	} else if !judge.Tested(trial.Verdict) || trial.Turns == 0 {
		return fmt.Errorf("%w:\n%v", ErrUntested, trial.Verdict)
	}
	e.suits = func(s scenarios.Scenario) bool { return trial.Skips(s).Reason == "" }
	takes := func(name string) bool {
		s, _ := scenarios.Named(name)
		return e.suits(s)
	}
	// Every scenario of the catalogue fits five steps, so a loop that stops sooner has failed, and not reached a cap.
	const leastCap = 5
	e.steps, e.parallel, e.prompts = max(trial.Turns, leastCap), takes("same-tool-twice"), takes("follow-up")
	for _, t := range traitsOf(sources, e.suits) {
		e.byArea[t.area] = append(e.byArea[t.area], t)
	}
	if trial.failure().Rule == "" {
		return nil
	}
	e.steps = maxRounds + 2
	return e.investigate(slices.Repeat(plan{{calls: 1}}, min(trial.Turns, maxRounds+2)), min(trial.Turns, maxRounds+2), trial)
}

func (e *explorer) play(s scenarios.Scenario, shrinks int) (Trial, error) {
	if e.Progress != nil {
		e.Progress(e.run, shrinks)
	}
	return e.Play(s)
}

// try plays a plan, and returns how many of its rounds the loop met.
func (e *explorer) try(p plan, shrinks int) (_ Trial, reached int, _ error) {
	s, rounds := p.scenario()
	s.Name = "explore"
	trial, err := e.play(s, shrinks)
	return trial, rounds[max(1, min(trial.Turns, len(rounds)))-1] + 1, err
}

// investigate shrinks a failure, and reports it unless it is one that is known.
// If the driver ends the work, what there is so far is still reported.
func (e *explorer) investigate(p plan, reached int, first Trial) (stopped error) {
	find, rule, shrinks := Find{Trial: first}, first.failure().Rule, 0
	var passing []plan
	p = shrink(p, reached, func(smaller plan) bool {
		if stopped != nil || shrinks == e.Shrinks {
			find.Doubt = "it may not be as small as it could be"
			return false
		} else if slices.ContainsFunc(passing, func(tried plan) bool { return slices.Equal(tried, smaller) }) {
			return false
		}
		shrinks++
		trial, _, err := e.try(smaller, shrinks)
		if stopped = err; err != nil || trial.failure().Rule != rule {
			passing = append(passing, smaller)
			return false
		}
		find.Trial = trial
		return true
	})
	e.known = append(e.known, p)
	this := mistake{rule, find.failure().Fix, p.kinds()}
	if slices.ContainsFunc(e.found, this.repeats) {
		return stopped
	}
	e.found = append(e.found, this)
	find.Scenario, _ = p.scenario()
	written, _ := scenarios.Marshal(find.Scenario)
	find.Scenario.Name = fmt.Sprintf("%s-%06x", rule, mint.MixText(0, string(written))>>40)
	find.Scenario.Why = fmt.Sprintf("Found by exploring with seed %d, in run %d: %s.", e.Seed, e.run, strings.Join(append([]string{rule}, p.kinds()...), ", "))
	if stopped == nil {
		var again Trial
		if again, stopped = e.play(find.Scenario, shrinks+1); stopped == nil && again.failure().Rule == rule {
			find.Trial = again
		} else if stopped == nil {
			find.Doubt = "it did not fail in the same way when it was played again, so the loop depends on timing or chance"
		}
	}
	return cmp.Or(e.Found(find), stopped)
}
