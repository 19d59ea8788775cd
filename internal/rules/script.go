package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/stub/wire"
)

// These rules concern a script that does not fit the loop. The player knows
// when that is, and the functions below say it.
var (
	NotPlayed = define(Rule{
		ID: "not-played", Summary: "never asked for turns that the scenario or cassette holds", Class: wire.Broken, Cause: Loop,
		Why: "The test did not reach what it was written to cover, or the cassette is stale.",
		Fix: "send the requests that the script expects, or remove the turns or record again",
	})
	toolsDropped = define(Rule{
		ID: "tools-dropped", Summary: "stopped declaring a tool that the scenario or cassette calls later", Class: wire.Broken, Cause: Emitter,
		Why: "APIs keep no tools between requests, so the model cannot take a second step.",
		Fix: "send the tool definitions with every request",
	})
	scriptMismatch = define(Rule{
		ID: "script-mismatch", Summary: "does not declare a tool that the scenario or cassette calls, or its schema forbids the call", Class: wire.Broken, Cause: Emitter,
		Why: "Either the loop's tool definitions are wrong, or the script asks for something that a model would not send.",
		Fix: "correct the tool definition or the script; mark a call that is wrong on purpose with `invalid: true`",
	})
)

// mismatch is a script-mismatch that lies in the test, and not in the loop.
func mismatch(step int, fix, format string, args ...any) wire.Finding {
	finding := scriptMismatch.Finding(step, format, args...)
	finding.Fix, finding.Cause = fix, ""
	return finding
}

// Undeclared says that a script's next turn calls a tool that the request lacks.
func (c *Case) Undeclared(script, tool string) wire.Finding {
	declared := ListTools(ToolNames(c.Request))
	if c.Parent != nil && c.Parent.Asked.ToolSet != c.ToolSet {
		return toolsDropped.Finding(0, "the next turn calls %s, which this request no longer declares\n  declared  %s", Excerpt(tool), declared)
	}
	return scriptMismatch.Finding(0, "%s calls %s, which the request does not declare\n  declared  %s", script, Excerpt(tool), declared)
}

// NoArguments says that none could be made for a call.
func NoArguments(err error) wire.Finding {
	return mismatch(0, "give the call its arguments, or the tool a sample", "%v", err)
}

// AgainstSchema says that a script's own arguments break their tool's schema.
func (c *Case) AgainstSchema(script string, turn int, call wire.Call, err error) wire.Finding {
	finding := scriptMismatch.Finding(0, "scenario %s, turn %d, calls %s with arguments that its schema forbids\n  arguments  %s\n  schema     %v",
		script, turn, Excerpt(call.Name), Excerpt(call.Arguments), err)
	finding.Path = c.Request.Path(c.Request.Tool(call.Name).SchemaAt)
	return finding
}

// Forced says that a request demands a call when the script has none to make.
// ordinary names the tools that the script calls.
func (c *Case) Forced(ordinary []string) wire.Finding {
	names := c.Request.Choice.Names
	if len(names) == 0 {
		names = ToolNames(c.Request)
	}
	final := "NAME"
	if others := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(ordinary, name) }); len(others) > 0 {
		final = others[len(others)-1]
	}
	finding := mismatch(0, "if the loop ends or decides through a tool, "+declareFinal(final)+"; otherwise stop forcing tool_choice",
		"tool_choice demands a call, but the script has none to make here and no final tool is named\n  allowed  %s", ListTools(names))
	finding.Path = c.Request.Path(c.Request.Choice.At)
	return finding
}

// CallsRuledOut says that tool_choice keeps a script's calls from being played.
func (c *Case) CallsRuledOut(script string, turn int) wire.Finding {
	finding := NotPlayed.Finding(0, "turn %d of %s makes calls, and tool_choice rules them out", turn, script)
	finding.Path, finding.Fix = c.Request.Path(c.Request.Choice.At), "set tool_choice for one request, and not for all that follow it"
	return finding
}

// Ambiguous says that several scenarios suit a request equally.
func Ambiguous(scripts []string) wire.Finding {
	return mismatch(0, "give each a `when` that tells their conversations apart", "the request suits %d scenarios equally: %s", len(scripts), strings.Join(scripts, ", "))
}

// Unsuited says that a request suits no scenario, though one was nearly its own.
func (c *Case) Unsuited(script, condition string) wire.Finding {
	finding := NotPlayed.Finding(0, "no scenario suits this request; the nearest is %s\n  it wants  %s\n  opening   %s", script, Excerpt(condition), Excerpt(c.Request.Opening()))
	finding.Fix = "correct the scenario's `when`, or add a scenario for this conversation"
	return finding
}

// Unplayed says why no conversation was played a scenario. named lists the tools
// that it calls, and offered those of the requests that suited no script.
func Unplayed(script string, needsTools, chosen bool, named, offered []string, loopError string) wire.Finding {
	switch {
	case needsTools:
		return mismatch(0, "name the tools that are safe to run, with Scenario.For or --tool, or give the loop the probe tools",
			"scenario %s calls only tools that are named for it, and none is\n  declared  %s", script, ListTools(offered))
	case len(named) == 0 || offered == nil || chosen:
		return NotPlayed.Finding(0, "no conversation suited scenario %s%s", script, loopError)
	}
	finding := scriptMismatch.Finding(1, "scenario %s calls %s, but no request offered that to the model\n  declared  %s", script, strings.Join(named, " or "), ListTools(offered))
	if i := slices.IndexFunc(offered, conversation.IsHandoff); i >= 0 {
		finding.Fix, finding.Cause = fmt.Sprintf("if %s hands over to the agent that has it, name that too: add --tool %[1]s, or in Go harness.OwnTool(%[1]q)", Excerpt(offered[i])), ""
	}
	return finding
}

// Unheard says that a prompt was given to the loop, and no request brought it.
func Unheard(script string, number int, prompt, loopError string) wire.Finding {
	finding := NotPlayed.Finding(0, "prompt %d of scenario %s was given to the loop, and never reached the model%s\n  prompt  %s", number, script, loopError, Excerpt(prompt))
	finding.Fix = "a conversation must be able to go on, however the prompt before ended"
	return finding
}

// NeverDeclared says that the user named a tool that no request had.
func NeverDeclared(tool string, declared []string) wire.Finding {
	return mismatch(0, "correct the name, or leave it out", "the tool %s was named, but no request declares it\n  declared  %s", Excerpt(tool), ListTools(declared))
}

// NothingPlayed says that a server was used, and played none of what it was given.
func NothingPlayed(hasScripts bool) wire.Finding {
	if hasScripts {
		return NotPlayed.Finding(0, "no request suited any of the scenarios and cassettes that are served")
	}
	finding := NotPlayed.Finding(0, "tools were named, but no scenario was given to call them, so every reply was plain text")
	finding.Fix = "add --scenario, or create a run for each test"
	return finding
}
