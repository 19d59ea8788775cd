package stub

import (
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// checkExpectations holds the prior turn's results to what its script expects.
func (v *visit) checkExpectations() {
	prior := v.Case.Prior
	if prior == nil || prior.Failed || v.Failed() {
		return
	}
	var scripted []*scenarios.Call
	expects := false
	for _, part := range cueOf(prior.Entry).content {
		if part.Call != nil {
			scripted, expects = append(scripted, part.Call), expects || part.Call.Expect != scenarios.Expect{}
		}
	}
	if !expects {
		return
	}
	calls, answers := answersTo(prior.Turn.Parts, prior.Results)
	// A turn played one call at a time ends at its position, or at the cue's end.
	if prior.Position > 0 {
		scripted = scripted[:prior.Position]
	}
	scripted = scripted[max(0, len(scripted)-len(calls)):]
	for i := range min(len(calls), len(scripted)) {
		if answers[i] != nil {
			v.checkExpectation(calls[i], answers[i], scripted[i].Expect)
		}
	}
}

// hasEnough reports whether a request has so many findings of this rule and
// class that more would only repeat them. Placing each one reads the body.
func (v *visit) hasEnough(rule string, class wire.Class) bool {
	const enough = 5
	n := 0
	for i := range v.Findings {
		if v.Findings[i].Rule == rule && v.Findings[i].Class == class {
			n++
		}
	}
	return n >= enough || slices.Contains(v.Policy.Allow, rule)
}

func (v *visit) checkExpectation(call, result *wire.Part, expect scenarios.Expect) {
	content := result.Content()
	saysFailure := rules.SaysFailure(content)
	class, problem := wire.Broken, ""
	switch flagged := v.Profile.Traits.ErrorFlag; {
	case !strings.Contains(content, expect.Contains):
		problem = "should contain " + rules.Excerpt(expect.Contains)
	case expect.Outcome == scenarios.Success && result.IsError:
		problem = "should be a success, but is marked as an error"
	case expect.Outcome != scenarios.Failure || result.IsError || saysFailure && !flagged:
		return
	case saysFailure:
		class, problem = wire.Advice, "reports its failure in words only, without the API's error flag"
	case flagged:
		problem = "should be marked as an error"
	default:
		class, problem = wire.Advice, "should report a failure, and does not seem to"
	}
	if v.hasEnough(rules.WrongResult.ID, class) {
		return
	}
	finding := rules.WrongResult.Finding(0, "a result for turn %d %s\n  call    %s\n  result  %s",
		v.Case.Prior.Step, problem, rules.CallLine(call), rules.Excerpt(content))
	finding.Class, finding.Path = class, v.Request.Path(result.At)
	v.report(finding)
}
