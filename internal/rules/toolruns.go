package rules

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/internal/probe"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// These rules need more than the wire shows: a log of the tools' runs.
var (
	toolRanTwice = define(Rule{
		ID: "tool-ran-twice", Summary: "ran a tool more often than the model called it, or began finished work again", Class: wire.Broken, Cause: Dispatcher,
		Why: "The request looks right, and the email is sent or the card charged twice.",
		Fix: "run each call once, when its turn is whole; retry the request alone, not the step",
	})
	toolNotRun = define(Rule{
		ID: "tool-not-run", Summary: "sent a result for a call that it never ran", Class: wire.Broken, Cause: Dispatcher,
		Why: "The model believes a result that is stale or made up, and the work is not done.",
		Fix: "run every call; do not cache results by call id or tool name, since both recur",
	})
	wrongArguments = define(Rule{
		ID: "wrong-arguments", About: aboutCalls, Summary: "ran a tool with other arguments than the model's", Class: wire.Broken, Cause: Dispatcher,
		Why: "The history shows the model's arguments, so nothing on the wire reveals what the tool really did.",
		Fix: "hand the tool its own call's arguments; decode numbers exactly, not as float64",
	})
	ranBrokenTurn = define(Rule{
		ID: "ran-broken-turn", Summary: "ran a tool for a turn whose stream broke", Class: wire.Broken, Cause: Loop,
		Why: "The retry brings a new turn, and the model never learns what the first one did.",
		Fix: "run calls only after the stream's last event",
	})
	failureHidden = define(Rule{
		ID: "failure-hidden", Summary: "reported a tool's failure as a success", Class: wire.Broken, Cause: Dispatcher,
		Why: "The model tells the user that the work is done.",
		Fix: "send the error's text as the result, with the error flag where the API has one",
	})
	imageLost = define(Rule{
		ID: "image-lost", About: aboutCalls, Summary: "did not show the model an image that a tool returned", Class: wire.Broken, Cause: Serialiser,
		Why: "The model answers as if it had seen the picture. Base64 in a text shows it nothing, and fills the window.",
		Fix: "send the image as an image: in the result, or where the API has no place for it there, in a user message after the turn's results",
	})
	resultAltered = define(Rule{
		ID: "result-altered", About: aboutCalls, Summary: "sent a result that is not what the tool returned", Class: wire.Broken, Cause: Serialiser,
		Why: "The tool ran, and the model never sees its answer, or sees it mixed with another.",
		Fix: "send each tool's output as its call's result",
	})
)

// Check returns the first finding of each rule that the log shows.
func (l *CallLog) Check(policy Policy) (findings []wire.Finding) {
	strays := l.placeStrays()
	add := func(finding *wire.Finding) (fails bool) {
		if finding != nil && !slices.ContainsFunc(findings, func(f wire.Finding) bool { return f.Rule == finding.Rule && f.Class == finding.Class }) {
			findings = append(findings, *finding)
		}
		return finding != nil && finding.Class != wire.Advice
	}
	for _, c := range l.calls {
		runs := c.runs
		if stray := strays[c]; stray != nil {
			runs = append(slices.Clip(runs), stray)
		}
		if !l.Watches(c.Name) || add(l.checkDefinition(c)) || add(l.checkRuns(c, runs, strays[c], policy)) {
			continue
		}
		for _, a := range c.answers {
			// The model may make the same call in several turns. A result owes nothing to a later
			// call's run, nor to an earlier one's if the loop had a reason to leave this call unrun.
			runs := slices.DeleteFunc(slices.Clone(runs), func(run *ToolRun) bool { return run.Index >= a.begun && c.whole > a.asked })
			if len(runs) < a.asked && len(runs) > 0 && saysFailure(a.result) && (c.doubtful || c.interrupted) {
				continue
			}
			if finding := cmp.Or(l.checkAnswer(c, runs, a.result, policy), c.checkImage(a), c.checkInterrupted(a)); finding != nil {
				finding.Step, finding.Path = a.step, a.request.Path(a.result.At)
				add(finding)
			}
		}
	}
	return findings
}

// placeStrays gives each run that matches no call to the call that it most
// likely came from. A test may also run its own tools, so only a probe is
// blamed for a run when no call lacks one.
func (l *CallLog) placeStrays() map[*loggedCall]*ToolRun {
	strays := map[*loggedCall]*ToolRun{}
	for _, run := range l.Runs {
		unrun := func(c *loggedCall) bool { return len(c.runs) == 0 && strays[c] == nil }
		for _, fits := range []func(*loggedCall) bool{
			func(c *loggedCall) bool { return unrun(c) && c.edited == run },
			func(c *loggedCall) bool { return unrun(c) && c.Name == run.Name },
			func(c *loggedCall) bool { return unrun(c) && l.isProbe(run.Name) },
			func(c *loggedCall) bool { return strays[c] == nil && l.isProbe(run.Name) },
		} {
			if i := slices.IndexFunc(run.turn, fits); i >= 0 {
				strays[run.turn[i]] = run
				break
			}
		}
	}
	return strays
}

// finding describes a call, with a row for each further label and value.
func (c *loggedCall) finding(rule *Rule, headline string, rows ...string) *wire.Finding {
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n  call      %s %s", headline, Excerpt(c.Name), Excerpt(c.Arguments))
	for row := range slices.Chunk(rows, 2) {
		fmt.Fprintf(&text, "\n  %-8s  %s", row[0], row[1])
	}
	return new(rule.Finding(c.step+1, "turn %d: %s", c.step, &text))
}

// checkDefinition blames the emitter when arguments that fit a probe as it was
// declared do not fit the probe.
func (l *CallLog) checkDefinition(c *loggedCall) *wire.Finding {
	if !l.isProbe(c.Name) || c.flaw != "" {
		return nil
	}
	flaw := ArgumentsFlaw(c.Arguments, l.watched[c.Name])
	if flaw == "" {
		return nil
	}
	finding := c.finding(DefinitionChanged, "the request declared a looser schema than the tool has", "problem", "these arguments fit the request, but "+flaw)
	finding.Step = c.step
	return finding
}

func (l *CallLog) checkRuns(c *loggedCall, runs []*ToolRun, stray *ToolRun, policy Policy) *wire.Finding {
	if len(runs) == 0 {
		return nil
	}
	succeeded := len(slices.DeleteFunc(slices.Clone(runs), func(run *ToolRun) bool { return !run.Ended || run.Err != nil }))
	last := runs[len(runs)-1]
	ranWith := []string{"ran", Excerpt(last.Name) + " " + Excerpt(last.Arguments)}
	// A run that failed may be the validation itself: the loop's own tool may check its
	// arguments, and a loop may leave the schema to an MCP server.
	validates := len(l.aliases) > 0 && c.whole > 0 && !c.cut && jsontree.Valid(c.Arguments)
	acted := succeeded > 0 || l.isProbe(c.Name) && !validates
	switch {
	case c.whole == 0 && acted && (len(c.answers) == 0 || stray != nil):
		return c.finding(ranBrokenTurn, "the stream broke, and a tool was run all the same", ranWith...)
	case c.cut && acted && len(runs) > c.uncut:
		return c.finding(unvalidatedArguments, "the token limit cut a call short, and its tool was run", ranWith...)
	case c.flaw != "" && acted:
		finding := c.finding(unvalidatedArguments, "a tool was run, though the model's arguments "+c.flaw, ranWith...)
		if stray != nil && stray.Err == nil {
			// A loop may choose to repair arguments, and the tool accepted this repair.
			finding.Class = wire.Advice
		}
		return finding
	case c.whole == 0 || c.cut || c.flaw != "":
	case stray != nil && (len(c.runs) > 0 || succeeded <= c.whole):
		return c.checkEdit(stray, ranWith, policy)
	case succeeded > c.whole && !c.interrupted:
		// Only successes count, since a loop may retry a tool that failed.
		finding := c.finding(toolRanTwice, fmt.Sprintf("the model made a call %s, and its tool ran %d times", pick(c.whole == 1, "once", Count(c.whole, "time")), succeeded))
		finding.Step = max(finding.Step, last.step+1)
		return finding
	}
	return nil
}

func (c *loggedCall) checkEdit(run *ToolRun, ranWith []string, policy Policy) *wire.Finding {
	changes, _ := lostValues(c.Arguments, run.Arguments)
	if len(changes) == 0 || run.Name != c.Name || len(c.runs) > 0 {
		return c.finding(wrongArguments, "a tool was run with other arguments than the model's", ranWith...)
	}
	first := changes[0]
	finding := c.finding(wrongArguments, "a tool was run with other arguments than the model's", append(ranWith,
		"changed", fmt.Sprintf("%s from %s to %s", Excerpt(first.Path), Excerpt(first.Old), Excerpt(cmp.Or(first.New, "nothing"))))...)
	switch {
	case slices.ContainsFunc(changes, sameFloat):
	case policy.May(Edit, c.Name):
		return nil
	case onlyTrims(changes):
		finding.Class, finding.Fix = wire.Advice, "hand the tool its strings as they came: white space matters in code and in file names"
	default:
		finding.Fix = "hand the tool its own call's arguments" + declare("the loop edits them on purpose", Edit, c.Name)
	}
	return finding
}

func (l *CallLog) checkAnswer(c *loggedCall, runs []*ToolRun, result *wire.Part, policy Policy) *wire.Finding {
	content := result.Content()
	// other is a run of another call whose output the result holds.
	other := slices.IndexFunc(l.Runs, func(run *ToolRun) bool {
		own := slices.ContainsFunc(runs, func(own *ToolRun) bool { return own.Token == run.Token || strings.Contains(own.Output, run.Output) })
		return !own && run.Err == nil && (content == run.Output || strings.Contains(run.Output, TokenPrefix) && strings.Contains(content, run.Token))
	})
	if len(runs) == 0 {
		// A probe is harmless, so a loop that refuses a valid call to one must declare that.
		declined := (policy.May(Decline, c.Name) || c.declinable || c.interrupted) && other < 0 || saysFailure(result) && (!l.isProbe(c.Name) || l.troubled || c.doubtful)
		if declined || c.flaw != "" || c.cut || c.whole == 0 {
			return nil
		}
		finding := c.finding(toolNotRun, "a result was sent for a call whose tool never ran", "result", Excerpt(content))
		if other < 0 {
			finding.Fix += declare("the loop answers some calls without running them", Decline, c.Name)
		}
		return finding
	}
	last := runs[len(runs)-1]
	wrong := func(rule *Rule, headline string) *wire.Finding {
		returned := last.Output
		if last.Err != nil {
			returned = "error: " + last.Err.Error()
		}
		return c.finding(rule, headline, "returned", Excerpt(returned), "result", Excerpt(content))
	}
	const large, opening = 8 << 10, 16
	carried := slices.ContainsFunc(runs, func(run *ToolRun) bool {
		if run.Err != nil {
			return strings.Contains(content, run.Token) || strings.Contains(content, phrase.Prefix(run.Err.Error(), opening)) || run.Probe != scenarios.ProbeFails && saysFailure(result) ||
				run.Probe.Interrupts() && other < 0
		}
		// Loops may reword an output that has no token.
		return !run.Ended || strings.Contains(content, run.Token) || !strings.Contains(run.Output, TokenPrefix) && (other < 0 || run.Probe == scenarios.ProbeImage || run.Output == "")
	})
	switch {
	case carried && other >= 0 && strings.Contains(content, TokenPrefix):
		return wrong(resultAltered, "a result also holds what another call returned")
	case carried && last.Err != nil && !result.IsError && claimsSuccess.MatchString(content):
		finding := wrong(failureHidden, "a tool failed, and its result has the error's text inside a success")
		finding.Class = wire.Advice
		return finding
	case carried || c.flaw != "":
	case last.Err != nil && saysFailure(result):
		finding := wrong(resultAltered, "a tool failed, and its result leaves out the error's text")
		finding.Fix = failureHidden.Fix
		return finding
	case last.Err != nil:
		return wrong(failureHidden, "a tool failed, and its result does not say so")
	case !strings.Contains(last.Output, TokenPrefix):
		return wrong(resultsSwapped, "a result is what another call returned")
	case saysFailure(result) && l.troubled, (c.interrupted || c.declinable) && other < 0:
		// One call's failure or cancellation may void its siblings, and the loop may quote it as the reason.
		if slices.ContainsFunc(l.Runs, func(run *ToolRun) bool { return run.Err != nil && strings.Contains(content, run.Token) }) {
			finding := wrong(resultAltered, "a tool ran and succeeded, and its result is another call's error")
			finding.Class, finding.Cause, finding.Fix = wire.Advice, string(Dispatcher), "catch each call's error by itself, or the model may repeat work that was done"
			return finding
		}
	case saysFailure(result) && other < 0 && len(last.Output) < large:
		finding := wrong(resultAltered, "a tool ran and succeeded, and its result says that it failed or was declined")
		finding.Cause, finding.Fix = string(Dispatcher), "decide whether a call may run before running it, and then send what it returned"
		return finding
	case len(last.Output) < large || other >= 0 || content == "":
		return wrong(resultAltered, "a result has lost the token that its tool returned")
	case !c.mayTrim && !policy.May(Trim, ""):
		finding := wrong(resultAltered, "a long result has been replaced")
		finding.Fix += declare("the loop keeps long results out of the history on purpose", Trim, "")
		return finding
	}
	return nil
}

var claimsSuccess = regexp.MustCompile(`(?i)^\W*(status\W+(success|ok)|(success|ok)\W+true)\b`)

// checkImage looks for a tool's image in its result, or after it. Loops resize
// and convert images, so any will do.
func (c *loggedCall) checkImage(a loggedAnswer) *wire.Finding {
	if !slices.ContainsFunc(c.runs, func(run *ToolRun) bool { return run.Image }) {
		return nil
	}
	isMedia := func(part wire.Part) bool { return part.Kind == wire.KindMedia }
	if slices.ContainsFunc(a.result.More().Content, isMedia) || slices.ContainsFunc(a.request.Messages, func(m wire.Message) bool {
		return slices.ContainsFunc(m.Parts, func(part wire.Part) bool { return isMedia(part) && part.At > a.result.At })
	}) {
		return nil
	}
	content := a.result.Content()
	if strings.Contains(content, probe.Image[:32]) {
		return c.finding(imageLost, "a tool's image was sent as base64 in a text", "result", Excerpt(content))
	}
	finding := c.finding(imageLost, "a tool returned an image, and the request holds none", "result", Excerpt(content))
	if phrase.ContainsAny(content, "image", "picture", "png", "vision", "binary") {
		// The model is told, and may be one that cannot see.
		finding.Class = wire.Advice
	}
	return finding
}

// checkInterrupted finds a result that denies a run which had begun.
func (c *loggedCall) checkInterrupted(a loggedAnswer) *wire.Finding {
	content := a.result.Content()
	if len(c.runs) != 1 || !c.runs[0].Probe.Interrupts() || !phrase.ContainsAny(content, "not run", "never ran", "nothing was run", "not executed", "declined", "rejected", "denied") {
		return nil
	}
	finding := c.finding(resultAltered, "a tool was interrupted while it ran, and its result says that it did not run", "result", Excerpt(content))
	finding.Class, finding.Cause, finding.Fix = wire.Advice, string(Dispatcher), "say that it was interrupted, and may have had effects"
	return finding
}
