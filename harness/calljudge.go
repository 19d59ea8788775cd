package harness

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// judge returns the first finding of each rule that the log shows.
func (l *callLog) judge(policy rules.Policy) (findings []wire.Finding) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.orders) == 0 {
		return nil
	}
	strays := l.placeStrays()
	for _, o := range l.orders {
		if _, watched := l.tools[o.Name]; !watched {
			continue
		}
		finding, found := l.judgeDefinition(o)
		if !found {
			finding, found = l.judgeRuns(o, strays[o])
		}
		if !found && strays[o] == nil {
			finding, found = l.judgeAnswers(o)
		}
		if found && !slices.ContainsFunc(findings, func(f wire.Finding) bool { return f.Rule == finding.Rule }) {
			findings = policy.Append(findings, finding)
		}
	}
	return findings
}

// placeStrays gives each run that matches no call to the call that it most
// likely came from. A test may also run its own tools, so only a probe is
// blamed for a run when no call lacks one.
func (l *callLog) placeStrays() map[*order]*loggedRun {
	strays := map[*order]*loggedRun{}
	for _, run := range l.runs {
		unrun := func(o *order) bool { return len(o.runs) == 0 && strays[o] == nil }
		for _, fits := range []func(*order) bool{
			func(o *order) bool { return unrun(o) && o.Name == run.Name },
			func(o *order) bool { return unrun(o) && l.isProbe(run.Name) },
			func(o *order) bool { return strays[o] == nil && l.isProbe(run.Name) },
		} {
			if i := slices.IndexFunc(run.turn, fits); i >= 0 {
				strays[run.turn[i]] = run
				break
			}
		}
	}
	return strays
}

func (l *callLog) isProbe(name string) bool {
	tool, ok := l.tools[name]
	return ok && tool.Run == nil
}

// finding describes an order, with a row for each further label and value.
func (o *order) finding(rule *rules.Rule, headline string, rows ...string) (wire.Finding, bool) {
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n  call      %s %s", headline, rules.Excerpt(o.Name), rules.Excerpt(o.Arguments))
	for row := range slices.Chunk(rows, 2) {
		fmt.Fprintf(&text, "\n  %-8s  %s", row[0], row[1])
	}
	return rule.Finding(o.step+1, "turn %d: %s", o.step, &text), true
}

// judgeDefinition blames the emitter when arguments that fit a probe as it was
// declared do not fit the probe.
func (l *callLog) judgeDefinition(o *order) (wire.Finding, bool) {
	if !l.isProbe(o.Name) || o.flaw != "" {
		return wire.Finding{}, false
	}
	flaw := flawIn(o.Arguments, string(l.tools[o.Name].Schema))
	if flaw == "" {
		return wire.Finding{}, false
	}
	finding, _ := o.finding(rules.DefinitionChanged, "the request declared a looser schema than the tool has", "problem", "these arguments fit the request, but "+flaw)
	finding.Step = o.step
	return finding, true
}

func (l *callLog) judgeRuns(o *order, stray *loggedRun) (wire.Finding, bool) {
	runs := o.runs
	if stray != nil {
		runs = append(slices.Clip(runs), stray)
	}
	if len(runs) == 0 {
		return wire.Finding{}, false
	}
	succeeded := 0
	for _, run := range runs {
		if run.ended && run.Err == nil {
			succeeded++
		}
	}
	last := runs[len(runs)-1]
	ranWith := []string{"ran", rules.Excerpt(last.Name) + " " + rules.Excerpt(last.Arguments)}
	// A tool of the loop's own may be the one that validates.
	acted := succeeded > 0 || l.isProbe(o.Name)
	switch {
	case o.whole == 0 && acted && (len(o.answers) == 0 || stray != nil):
		return o.finding(rules.RanBrokenTurn, "the stream broke, and a tool was run all the same", ranWith...)
	case o.cut && acted:
		return o.finding(rules.UnvalidatedArguments, "the token limit cut a call short, and its tool was run", ranWith...)
	case o.flaw != "" && acted:
		finding, _ := o.finding(rules.UnvalidatedArguments, "a tool was run, though the model's arguments "+o.flaw, ranWith...)
		if stray != nil && stray.Err == nil {
			// Repairing arguments is a policy, and this repair fitted the schema.
			finding.Class = wire.Advice
		}
		return finding, true
	case o.whole == 0 || o.cut || o.flaw != "":
	case stray != nil:
		if changes, _ := changesIn(o.Arguments, stray.Arguments); len(changes) > 0 && stray.Name == o.Name {
			first := changes[0]
			ranWith = append(ranWith, "changed", fmt.Sprintf("%s from %s to %s", rules.Excerpt(first.Path), rules.Excerpt(first.Old), rules.Excerpt(cmp.Or(first.New, "nothing"))))
		}
		return o.finding(rules.WrongArguments, "a tool was run with other arguments than the model's", ranWith...)
	case succeeded > o.whole:
		// Trying a tool again after it failed is a policy.
		finding, _ := o.finding(rules.ToolRanTwice, fmt.Sprintf("the model made a call %s, and its tool ran %d times", times(o.whole), succeeded))
		finding.Step = max(finding.Step, last.step+1)
		return finding, true
	}
	return wire.Finding{}, false
}

func times(n int) string {
	if n == 1 {
		return "once"
	}
	return fmt.Sprintf("%d times", n)
}

func (l *callLog) judgeAnswers(o *order) (wire.Finding, bool) {
	for _, a := range o.answers {
		content := a.result.Content()
		if rule, headline, returned := l.judgeAnswer(o, a.result, content); rule != nil {
			rows := []string{"result", rules.Excerpt(content)}
			if len(o.runs) > 0 {
				rows = append([]string{"returned", rules.Excerpt(returned)}, rows...)
			}
			finding, _ := o.finding(rule, headline, rows...)
			finding.Step, finding.Path = a.step, a.request.Path(a.result.At)
			return finding, true
		}
	}
	return wire.Finding{}, false
}

func (l *callLog) judgeAnswer(o *order, result *wire.Part, content string) (_ *rules.Rule, headline, returned string) {
	saysFailure := func() bool { return result.IsError || rules.SaysFailure(content) }
	if len(o.runs) == 0 {
		// Declining a call is a policy, but nothing speaks against a sound probe.
		mayDecline := !l.isProbe(o.Name) || l.troubled || o.doubtful
		if o.flaw != "" || o.cut || o.whole == 0 || saysFailure() && mayDecline {
			return nil, "", ""
		}
		return rules.ToolNotRun, "a result was sent for a call whose tool never ran", ""
	}
	for _, run := range o.runs {
		switch {
		case !run.ended:
			return nil, "", ""
		case run.Err != nil && (saysFailure() || strings.Contains(content, run.Err.Error())):
			return nil, "", ""
		case run.Err == nil && !hasToken(run.Output):
			return l.judgeOwnOutput(o, run, content)
		case strings.Contains(content, run.token):
			return nil, "", ""
		}
	}
	last := o.runs[len(o.runs)-1]
	if last.Err != nil {
		return rules.FailureHidden, "a tool failed, and its result does not say so", "error: " + last.Err.Error()
	}
	if saysFailure() && l.troubled {
		// One call's failure or cancellation may void its siblings.
		return nil, "", ""
	}
	return rules.ResultAltered, "a result has lost the token that its tool returned", last.Output
}

// judgeOwnOutput judges the result of an output without a token. Loops may
// reword those, so only another call's very output is evidence.
func (l *callLog) judgeOwnOutput(o *order, run *loggedRun, content string) (_ *rules.Rule, headline, returned string) {
	if run.probe == scenarios.ProbeImage || run.Output == "" || strings.Contains(content, run.Output) ||
		slices.ContainsFunc(o.runs, func(own *loggedRun) bool { return own.Output == content }) {
		return nil, "", ""
	}
	if content != "" && slices.ContainsFunc(l.runs, func(other *loggedRun) bool { return other.Output == content }) {
		return rules.ResultsSwapped, "a result is what another call returned", run.Output
	}
	return nil, "", ""
}
