package stub

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/ledger"
	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/stub/wire"
)

// A judgement adds what only the end of a run can show.
type judgement struct {
	*Stub
	findings
	// returned points at the loop's error, if it is known.
	returned *error
	// excused is set when the loop had a reason to end in an error.
	excused bool
}

func (j *judgement) report(finding wire.Finding) {
	for _, kept := range j.policy.Append(nil, finding) {
		j.add(kept)
	}
}

// loopError is the loop's error as the last line of a message, or "".
func (j *judgement) loopError() string {
	if j.returned == nil || *j.returned == nil {
		return ""
	}
	const most = 600
	return "\nthe loop ended with: " + phrase.Shorten(strings.TrimSpace((*j.returned).Error()), most)
}

func (j *judgement) judgeEnding() {
	p := &j.progress
	if j.transcript.count == 0 || p.generations == 0 && len(j.tapes.others) == 0 && !p.derailed {
		j.report(rules.NoRequest.Finding(0, "no request for a model's turn reached the stub%s", j.loopError()))
		return
	}
	if p.derailed {
		return
	}
	for _, entry := range j.ledger.Entries() {
		// A loop may go on after a cancellation or a bad call, and report it at the end.
		turn := cueOf(entry).turn
		j.excused = j.excused || turn.MayAbandon || turn.MayStop
		if entry.Continued == 0 {
			j.judgeLastTurn(entry)
		}
	}
	if lapsed := len(p.lapsed) + p.lapsedForGood; lapsed > 0 {
		j.report(rules.Stalled.Finding(0, "%s made calls long ago, and no request followed", rules.Count(lapsed, "turn")))
	}
	if j.judgeFaults() {
		return
	}
	if !j.config.Optional && !anyFails(j.list) {
		j.judgeUnplayed()
	}
	if j.loopError() != "" && !j.excused && !anyFails(j.list) {
		j.report(rules.LoopFailed.Finding(0, "every request was sound%s", j.loopError()))
	}
}

// dropExplainedRepeats spares a lone conversation a second finding: where the
// provider takes a broken history, the loop gets nowhere because of that.
func (j *judgement) dropExplainedRepeats() {
	isRepeat := func(f wire.Finding) bool { return f.Rule == rules.RepeatedRequest.ID }
	repeat := slices.IndexFunc(j.list, isRepeat)
	explained := repeat > 0 && anyFails(j.list[:repeat])
	if explained && !slices.ContainsFunc(j.ledger.Entries(), func(e *ledger.Entry) bool { return e.Conversation > 1 }) {
		j.list = slices.DeleteFunc(j.list, isRepeat)
	}
}

// judgeLastTurn judges a turn from which no request went on.
func (j *judgement) judgeLastTurn(entry *ledger.Entry) {
	c := cueOf(entry)
	if entry.Failed && j.retried(entry) {
		return
	}
	calls := entry.Turn.Count(wire.KindCall)
	mayStop := entry.Failed || c.turn.MayStop || c.turn.MayAbandon
	finish := entry.Turn.Finish
	plainAnswer := calls == 0 && finish == wire.FinishStop && len(entry.Turn.Parts) > 0
	j.excused = j.excused || mayStop || !entry.Awaits && !plainAnswer
	switch {
	case mayStop:
		if j.returned != nil && *j.returned == nil && c.take == nil && !c.turn.MayAbandon {
			j.report(rules.SilentFailure.Finding(entry.Step+1, "turn %d %s; the loop stopped there and reported no error", entry.Step, trouble(c, entry)))
		}
	case !entry.Awaits:
	case entry.Served > 1 && calls > 0:
		j.report(rules.RepeatedRequest.Finding(entry.Step+1, "step %d was sent %d times, and its calls were never answered%s", entry.Step, entry.Served, j.loopError()))
	case calls > 0:
		var lines strings.Builder
		for i := range entry.Turn.Parts {
			if part := &entry.Turn.Parts[i]; part.Kind == wire.KindCall && i < 12 {
				lines.WriteString("\n  waiting  " + rules.CallLine(part))
			}
		}
		stalled := rules.Stalled.Finding(entry.Step+1, "turn %d made %s, and no request followed%s%s", entry.Step, rules.Count(calls, "call"), &lines, j.loopError())
		if j.loopError() != "" {
			stalled.Fix = "start from the loop's own error: it could not read this turn, or gave up before answering it"
		}
		j.report(stalled)
	case finish == wire.FinishPause:
		paused := rules.Stalled.Finding(entry.Step+1, "turn %d paused, and no request followed%s", entry.Step, j.loopError())
		paused.Fix = "send a paused turn back as it is, so that the provider can go on"
		j.report(paused)
	case c.take == nil && !j.config.Optional:
		j.report(rules.NotPlayed.Finding(entry.Step+1, "scenario %s goes on after turn %d, but the conversation did not%s", c.name(), entry.Step, j.loopError()))
	}
}

// retried reports whether a request that failed was answered again.
func (j *judgement) retried(failed *ledger.Entry) bool {
	for latest := range j.ledger.At(failed.Asked.Context) {
		return latest != failed
	}
	return false
}

func trouble(c *cue, entry *ledger.Entry) string {
	switch {
	case c.turn.Break != "":
		return "broke off in mid-stream"
	case entry.Turn.Error != nil:
		return fmt.Sprintf("failed with status %d", entry.Turn.Error.Status)
	case entry.Turn.Finish == wire.FinishLength:
		return "was cut short by the token limit"
	case entry.Turn.Finish == wire.FinishRefusal:
		return "was a refusal"
	}
	return "made a call that could not succeed"
}

func (j *judgement) judgeUnplayed() {
	for _, script := range j.scripts {
		switch {
		case script.started || script.skipped != "":
		case script.NeedsTools() && len(script.Tools) == 0:
			missing := rules.ScriptMismatch.Finding(0, "scenario %s calls only tools that are named for it, and none is\n  declared  %s", script.Name, cmp.Or(j.progress.offered, "no tools"))
			missing.Fix, missing.Cause = "name the tools that are safe to run, with Scenario.For or --tool", ""
			j.report(missing)
		case script.callsTools() && j.progress.offered != "" && script.When.Opening+script.When.System+script.When.Model == "":
			j.report(rules.ScriptMismatch.Finding(1, "scenario %s calls %s, but no request offered that to the model\n  declared  %s",
				script.Name, strings.Join(script.named, " or "), j.progress.offered))
		default:
			j.report(rules.NotPlayed.Finding(0, "no conversation suited scenario %s%s", script.Name, j.loopError()))
		}
	}
	if !anyFails(j.list) {
		j.judgeUnplayedTakes()
	}
}

func (j *judgement) judgeUnplayedTakes() {
	byCassette := map[*cassettes.Cassette][]string{}
	for _, t := range j.tapes.takes {
		// A failure that the loop did not meet again covers nothing.
		if t.plays == 0 && (!t.failed() || len(t.cassette.Interactions) == 1) {
			byCassette[t.cassette] = append(byCassette[t.cassette], "\n  "+t.describe())
		}
	}
	for _, cassette := range j.config.Cassettes {
		unplayed := byCassette[cassette]
		if n := len(unplayed); n > 0 {
			j.report(rules.NotPlayed.Finding(0, "%s holds %s that no request asked for%s%s",
				cassette.Name, rules.Count(n, "turn"), strings.Join(unplayed[:min(n, 8)], ""), j.loopError()))
		}
	}
}
