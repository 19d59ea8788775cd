package judge

import (
	"cmp"
	"slices"

	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/stub/wire"
)

// maxPerKind bounds the findings kept of one rule and class.
const maxPerKind = 25

// findings keeps distinct findings in bounded memory, and never loses the
// first of a kind, so that a failure cannot be forgotten.
type findings struct {
	list    []wire.Finding
	omitted int
}

func (f *findings) add(more ...wire.Finding) {
next:
	for _, finding := range more {
		kind := 0
		for _, known := range f.list {
			if known.Rule == finding.Rule && known.Class == finding.Class && known.Fails == finding.Fails {
				if known.Step == finding.Step && known.Path == finding.Path && known.Message == finding.Message {
					continue next
				}
				kind++
			}
		}
		if kind == maxPerKind {
			f.omitted++
		} else {
			f.list = append(f.list, finding)
		}
	}
}

func (f *findings) fail() bool {
	return slices.ContainsFunc(f.list, func(finding wire.Finding) bool { return finding.Fails })
}

// Played is what a player says of its scripts when a run ends.
type Played struct {
	// Skip is why nothing applied to the loop, and Untested why a scenario that
	// was played did not reach what it is for.
	Skip, Untested rules.Skip
	// Unplayed holds a finding for each thing that was asked for and not played.
	Unplayed []wire.Finding
	// Causes holds what was wrong with the set-up, and comes before all that followed from it.
	Causes []wire.Finding
	// NoTurns names a cassette without a model's turn, if nothing else was there to play.
	NoTurns string
}

// Verdict judges the run so far, as if it had ended in this way.
func (j *Judge) Verdict(end rules.Ending, played Played) wire.Verdict {
	found := findings{append(j.admit(nil, played.Causes...), j.found.list...), j.found.omitted}
	if len(j.causes) > 0 {
		// A cause stands for how the run ended, and for what the tools then did.
		found.list = slices.DeleteFunc(found.list, func(f wire.Finding) bool { return rules.Is(f, rules.RepeatedRequest) })
		found.add(j.causes...)
	} else {
		if played.Skip.Reason == "" {
			j.judgeEnding(&found, end, played)
		}
		found.merge(j.admit(nil, j.Calls.Check(j.Policy)...))
		if !found.fail() {
			found.add(j.admit(nil, j.tally.Check()...)...)
		}
	}
	caches := j.Caches(func(_, _ int, short []wire.Finding) { found.add(short...) })
	if !found.fail() {
		found.add(j.symptom...)
	}
	// Some scenarios let a loop stop with an error, but having to be stopped is not that.
	if why := end.Stopped; why != nil && !found.fail() {
		found.list = append(found.list, *why)
		found.list[len(found.list)-1].Fails = true
	} else if why != nil && end.Err == nil && found.list[len(found.list)-1].Message != why.Message {
		found.list[len(found.list)-1].Message += "\nthe run was stopped: " + why.Message
	}
	if j.config.Part != "" {
		found.blame(j.config.Part)
	}
	verdict := wire.Verdict{Outcome: wire.Pass, Requests: j.requests, Findings: append([]wire.Finding{}, found.list...), Omitted: found.omitted, Cache: caches}
	if found.fail() {
		verdict.Outcome = wire.Fail
	} else if skip := cmp.Or(played.Skip, played.Untested); skip.Reason != "" {
		verdict.Outcome, verdict.Reason, verdict.Unlock = wire.Skip, skip.Reason, skip.Unlock
	}
	return verdict
}

// Final reports whether a finding of the verdict stands however the run goes on.
// Any other, such as that no step has followed a call, may only be early.
func (j *Judge) Final(finding wire.Finding) bool {
	same := func(f wire.Finding) bool {
		return f.Rule == finding.Rule && f.Step == finding.Step && f.Path == finding.Path
	}
	return slices.ContainsFunc(j.found.list, same) || slices.ContainsFunc(j.causes, same)
}

// judgeEnding adds what only the end of a run can show.
func (j *Judge) judgeEnding(found *findings, end rules.Ending, played Played) {
	switch {
	case played.NoTurns != "" && !found.fail():
		finding := rules.NoRequest.Finding(0, "%s holds no model's turn that steptwo knows, so no loop was judged", played.NoTurns)
		finding.Fix = "record the loop's requests under an API's own path; to replay other endpoints alone, allow this rule"
		found.add(j.admit(nil, finding)...)
		return
	case j.turns == 0 && !j.astray && (j.config.Live || j.requests == 0):
		found.add(j.admit(nil, rules.NothingSent(end))...)
		return
	case j.astray:
		return
	}
	run, excused := j.run(end), j.excused
	run.Tips = j.Tree.Tips()
	for _, n := range run.Tips {
		excused = excused || run.Excuses(n)
		found.add(j.judgeTip(run, n)...)
	}
	if !found.fail() && end.Stopped == nil && !slices.ContainsFunc(run.Tips, func(n *conversation.Node) bool { return n.Random }) {
		found.add(j.admit(nil, played.Unplayed...)...)
	}
	if end.Err != nil && end.Stopped == nil && !excused && !found.fail() {
		found.add(j.admit(nil, rules.LoopFailed.Finding(0, "every request was sound%s", end.LoopError()))...)
	}
}

func (j *Judge) run(end rules.Ending) *rules.Run {
	return &rules.Run{Ending: end, Policy: j.Policy, Shared: j.config.Shared, Optional: j.config.Optional}
}

func (j *Judge) judgeTip(run *rules.Run, n *conversation.Node) []wire.Finding {
	finding, wrong := run.CheckTip(n)
	if !j.config.Live {
		// A test may mean to stop here, and no script says that it should not.
		wrong, finding.Class = wrong && rules.Is(finding, rules.Stalled), wire.Advice
	}
	if !wrong || n.Blocked || n.Faulted && rules.Is(finding, rules.RepeatedRequest) {
		return nil
	}
	return j.admit(nil, finding)
}

// dropped judges a turn that the tree lets go, as it stands.
func (j *Judge) dropped(n *conversation.Node) {
	if run := j.run(rules.Ending{}); n.IsTip() {
		j.excused = j.excused || run.Excuses(n)
		j.found.add(j.judgeTip(run, n)...)
	}
}

// merge adds the call log's findings to those of the wire, so that one mistake
// stays one finding. The log knows why a result is wrong or a loop failed;
// after any other failure on the wire, what the tools did is a consequence.
func (f *findings) merge(logged []wire.Finding) {
	for _, finding := range logged {
		explained := func(known wire.Finding) bool {
			return finding.Fails && (rules.Is(known, rules.LoopFailed) || rules.Is(known, rules.WrongResult) && known.Step == finding.Step)
		}
		follows := func(known wire.Finding) bool {
			return known.Fails && known.Step <= finding.Step && !explained(known) && !slices.Contains(logged, known)
		}
		if !slices.ContainsFunc(f.list, follows) {
			f.list = append(slices.DeleteFunc(f.list, explained), finding)
		}
	}
}

// blame names the part under test in each failure. Advice may be about the other parts.
func (f *findings) blame(part rules.Cause) {
	if i := slices.IndexFunc(f.list, func(finding wire.Finding) bool { return rules.Is(finding, rules.DefinitionChanged) }); i >= 0 {
		f.list = f.list[i : i+1]
	}
	for i := range f.list {
		if finding := &f.list[i]; finding.Fails {
			finding.Cause, finding.Message = string(part), "the "+string(part)+" is at fault: "+finding.Message
		}
	}
}

// OfCassette returns the verdict that goes with a cassette's exchanges, which
// hold the findings. It is a skip unless one of its requests could be judged.
func OfCassette(requests int, judged bool) wire.Verdict {
	switch {
	case judged:
		return wire.Verdict{Requests: requests}
	case requests > 0:
		return wire.Verdict{Outcome: wire.Skip, Requests: requests, Reason: "the requests' bodies were not recorded"}
	}
	return wire.Verdict{Outcome: wire.Skip, Reason: "no request for a model's turn"}
}

// Tested reports whether a run reached the model. One that did not has shown
// nothing, not even a failure that was expected.
func Tested(verdict wire.Verdict) bool {
	return !slices.ContainsFunc(verdict.Findings, func(f wire.Finding) bool { return rules.Is(f, rules.NoRequest) }) && verdict.Requests > 0
}
