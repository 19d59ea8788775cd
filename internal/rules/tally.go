package rules

import (
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/internal/probe"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

var toolAlwaysFails = define(Rule{
	ID: "tool-always-fails", About: aboutCalls, Summary: "answered every call to one of its tools with an error", Class: wire.Advice, Cause: Dispatcher,
	Why: "So the test has covered only the loop's error handling. The tool may need real arguments, a permission, or a service that is not there.",
	Fix: "give the tool a sample that works, as in --tool 'NAME={…}', or use the probe tools",
})

// A Tally follows how the loop's own tools fare on a scenario's valid calls.
type Tally struct {
	tools []tallied
}

type tallied struct {
	name           string
	worked         bool
	failures, step int
	call, result   string
}

// maxTallied bounds the tools that are followed.
const maxTallied = 64

// Note counts the results that a step gives for a turn.
func (t *Tally) Note(m *conversation.Match) {
	if m.Recorded || m.Failed || m.Final || m.MayStop || m.MayAbandon || m.Turn.Finish == wire.FinishLength || t.settled(m.Turn.Parts) {
		return
	}
	calls, results := conversation.Answers(m.Turn.Parts, m.Results)
	for i, call := range calls {
		if results[i] == nil || i >= len(m.Calls) || !meantToWork(m.Calls[i]) {
			continue
		}
		tool := t.find(call.Name)
		if tool == nil && len(t.tools) < maxTallied {
			t.tools = append(t.tools, tallied{name: strings.Clone(call.Name), worked: probe.Named(call.Name) != nil})
			tool = &t.tools[len(t.tools)-1]
		}
		switch {
		case tool == nil || tool.worked:
		case !isError(results[i]):
			tool.worked = true
		default:
			tool.failures, tool.step, tool.call, tool.result = tool.failures+1, m.Step+1, CallLine(call), strings.Clone(Excerpt(results[i].Content()))
		}
	}
}

func (t *Tally) find(name string) *tallied {
	if i := slices.IndexFunc(t.tools, func(tool tallied) bool { return tool.name == name }); i >= 0 {
		return &t.tools[i]
	}
	return nil
}

// settled reports whether every tool that a turn calls has worked once.
func (t *Tally) settled(parts []wire.Part) bool {
	for i := range parts {
		if tool := t.find(parts[i].Name); parts[i].Kind == wire.KindCall && (tool == nil || !tool.worked) {
			return false
		}
	}
	return true
}

// meantToWork reports whether a scripted call is meant to work. A tool may well refuse generated
// edge cases, such as a huge integer.
func meantToWork(call *scenarios.Call) bool {
	return !call.Invalid && call.Generate == "" && call.Probe != scenarios.ProbeFails && call.Expect.Outcome != scenarios.Failure
}

// isError is stricter than saysFailure, since a match here makes a finding, and there prevents one.
func isError(result *wire.Part) bool {
	if result.IsError {
		return true
	}
	const reach = 48
	opening := phrase.Prefix(result.Text.Source(), reach)
	if opening == "" {
		opening = phrase.Prefix(result.Content(), reach)
	}
	return phrase.ContainsAny(opening, "error", "exception", "traceback", "failed", "denied", "no such file") && !phrase.ContainsAny(opening, "null", "false", "none", "no error", "0 ", ": 0", ":0")
}

// Check returns a finding for each tool that has never worked.
func (t *Tally) Check() (findings []wire.Finding) {
	for _, tool := range t.tools {
		if !tool.worked && tool.failures > 0 {
			finding := toolAlwaysFails.Finding(tool.step, "%s to %s came back as an error\n  call    %s\n  result  %s",
				pick(tool.failures == 1, "the one call", "each of "+Count(tool.failures, "call")), Excerpt(tool.name), tool.call, tool.result)
			finding.Fix = strings.Replace(finding.Fix, "NAME", Excerpt(tool.name), 1)
			findings = append(findings, finding)
		}
	}
	return findings
}
