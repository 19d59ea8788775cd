package stub

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/stub/wire"
)

// An Outcome sums up a run.
type Outcome string

// The outcomes. Skip means that no scenario applied to the loop.
const (
	Pass Outcome = "pass"
	Fail Outcome = "fail"
	Skip Outcome = "skip"
)

// A Verdict is the judgement of a whole run.
type Verdict struct {
	Outcome Outcome `json:"outcome"`
	// Reason says why a run was skipped.
	Reason string `json:"reason,omitempty"`
	// Requests counts all that the stub received.
	Requests int `json:"requests"`
	// Findings holds each distinct finding once. Omitted counts those left out
	// because their rule already had many.
	Findings []wire.Finding `json:"findings"`
	Omitted  int            `json:"omitted,omitempty"`
}

// String renders the findings, or the reason for a skip.
func (v Verdict) String() string {
	texts := make([]string, len(v.Findings))
	for i, finding := range v.Findings {
		texts[i] = finding.String()
	}
	if v.Omitted > 0 {
		texts = append(texts, fmt.Sprintf("and %d more of these kinds", v.Omitted))
	}
	if v.Outcome == Skip {
		texts = append(texts, "skipped: "+phrase.Printable(v.Reason))
	}
	return cmp.Or(strings.Join(texts, "\n\n"), string(v.Outcome))
}

// maxPerKind bounds the findings kept of one rule and class.
const maxPerKind = 25

// findings keeps distinct findings in bounded memory, and never loses the
// first of a kind, so that a failure cannot be forgotten.
type findings struct {
	list    []wire.Finding
	omitted int
}

func (f *findings) add(finding wire.Finding) {
	kind := 0
	for _, known := range f.list {
		if known.Rule == finding.Rule && known.Class == finding.Class && known.Fails == finding.Fails {
			if known.Step == finding.Step && known.Path == finding.Path && known.Message == finding.Message {
				return
			}
			kind++
		}
	}
	if kind == maxPerKind {
		f.omitted++
		return
	}
	f.list = append(f.list, finding)
}

// progress is what a run's verdict is made from. The stub's lock guards it.
type progress struct {
	findings
	generations int
	// derailed is set by a failure that no conversation can be blamed for, and
	// that explains why others did not go on.
	derailed bool
	// offered names the tools of the latest request that suited no script.
	offered string

	// lapsed holds the contexts of forgotten turns that were never answered.
	lapsed        map[uint64]struct{}
	lapsedForGood int
	shelf         shelf
}

func (p *progress) note(exchange *Exchange) {
	for _, finding := range exchange.Findings {
		p.add(finding)
	}
	// Results that come with no history and no ids cannot be traced to their turn.
	orphaned := slices.ContainsFunc(exchange.Findings, func(f wire.Finding) bool { return f.Fails && f.Rule == rules.OrphanResult.ID })
	p.derailed = p.derailed || exchange.Failed() && (exchange.Turn == nil || orphaned) && exchange.Prior == nil
	if exchange.Request != nil {
		p.generations++
	}
	if exchange.Aside && (p.offered == "" || len(exchange.Request.Tools) > 0 && p.generations <= 64) {
		p.offered = toolNames(exchange.Request)
	}
}

// Verdict judges the run so far, as if the loop had ended.
func (s *Stub) Verdict() Verdict { return s.judge(nil) }

// Finish is [Stub.Verdict] for a loop that is known to have returned loopErr,
// which tells giving up from silently doing nothing.
func (s *Stub) Finish(loopErr error) Verdict { return s.judge(&loopErr) }

func (s *Stub) judge(returned *error) Verdict {
	s.mu.Lock()
	defer s.mu.Unlock()
	j := judgement{Stub: s, returned: returned}
	j.findings = findings{slices.Clone(s.progress.list), s.progress.omitted}
	verdict := Verdict{Outcome: Pass, Requests: s.transcript.count}
	if verdict.Reason = s.skipReason(); verdict.Reason != "" {
		verdict.Outcome = Skip
	} else {
		j.judgeEnding()
		j.dropExplainedRepeats()
	}
	return j.conclude(verdict)
}

// conclude puts the findings in a verdict, which fails if any of them does.
func (f *findings) conclude(verdict Verdict) Verdict {
	verdict.Findings, verdict.Omitted = append([]wire.Finding{}, f.list...), f.omitted
	if anyFails(verdict.Findings) {
		verdict.Outcome, verdict.Reason = Fail, ""
	}
	return verdict
}

func (s *Stub) skipReason() (reason string) {
	for _, script := range s.scripts {
		if script.started {
			return ""
		}
		reason = cmp.Or(reason, script.skipped)
	}
	if slices.ContainsFunc(s.tapes.takes, func(t *take) bool { return t.plays > 0 }) {
		return ""
	}
	return reason
}

// Skipped says, for each scenario that did not apply to the loop, why not. The
// verdict is [Skip] only if nothing else was played.
func (s *Stub) Skipped() (reasons []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, script := range s.scripts {
		if script.skipped != "" && !script.started {
			reasons = append(reasons, fmt.Sprintf("scenario %s does not apply: %s", script.Name, script.skipped))
		}
	}
	return reasons
}
