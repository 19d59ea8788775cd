package stub

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/ledger"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/internal/schema"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// A performance is a cue made into the turn that answers one request.
type performance struct {
	cue   *cue
	entry *ledger.Entry
	// verbatim is set when the recorded bytes are the reply.
	verbatim bool
}

// unscriptedReasoning is sent where a provider always reasons and then insists
// on getting that back.
const unscriptedReasoning = "I should use a tool for this."

// perform builds the turn for a cue, as the request allows it to be.
func (s *Stub) perform(v *visit, chosen choice) performance {
	c := chosen.cue
	if c.take != nil && c.take.api == v.Request.API && chosen.position == 0 && (chosen.settled || c.take.suits(v.Request)) {
		return s.performTake(v, c)
	}
	if c.take != nil && chosen.position == 0 {
		v.reportLosses(c.take)
	}
	// A copy, or the ledger would keep the whole body that the name is part of.
	entry := v.entry(&wire.Turn{Model: strings.Clone(v.Request.Model)})
	entry.Source, entry.Failed = c, c.turn.Fails()
	entry.Awaits = !entry.Failed && c.leadsOn()
	calls := v.scriptedCalls(c, entry, chosen.position)
	v.fill(entry, c, calls, chosen.position)
	v.identify(entry.Turn, v.History.Context, c, chosen.position)
	return performance{cue: c, entry: entry}
}

// leadsOn reports whether the loop is expected to come back after this cue.
func (c *cue) leadsOn() bool {
	if c.take != nil {
		return len(c.take.next) > 0
	}
	return c.next != nil && c.next != c
}

// scriptedCalls returns a call for each that the cue has, with no name for
// those that the request rules out.
func (v *visit) scriptedCalls(c *cue, entry *ledger.Entry, position int) []wire.Call {
	if c.calls == 0 || v.Request.Choice.Mode == wire.ChoiceNone {
		entry.Awaits = entry.Awaits && c.calls == 0
		return nil
	}
	extra := 0
	if c.next == c {
		extra = v.Exchange.Step * c.calls
	}
	calls, err := c.makeCalls(v.Request, extra)
	if err != nil {
		v.reportMismatch(c, err)
		entry.Awaits = false
		return nil
	}
	if c.take == nil && position == 0 {
		entry.Awaits = v.checkScripted(c, calls) && entry.Awaits
	}
	kept := 0
	for i := range calls {
		switch {
		case i < position || !allowed(v.Request, calls[i].Name):
			calls[i].Name = ""
		case kept > 0 && (v.Request.SingleCall || v.Request.Legacy):
			// The rest follow in turns of their own.
			entry.Position, entry.Awaits = cmp.Or(entry.Position, i), !entry.Failed
			calls[i].Name = ""
		default:
			kept++
		}
	}
	return calls
}

// checkScripted reports arguments that break their tool's schema by accident.
func (v *visit) checkScripted(c *cue, calls []wire.Call) (ok bool) {
	key := v.History.Tools
	for _, call := range calls {
		key = ledger.MixText(ledger.MixText(key, call.Name), call.Arguments)
	}
	if c.valid.Load() == key {
		return true
	}
	i := -1
	for _, part := range c.content {
		if part.Call == nil {
			continue
		}
		i++
		generated := part.Call.Arguments == "" && len(samplesOf(c.script.Tools, calls[i].Name)) == 0
		if generated || part.Call.Invalid || part.Call.Generate != "" {
			continue
		}
		tool := v.Request.Tool(calls[i].Name)
		if err := schemaOf(tool).Validate(jsontree.Bytes(calls[i].Arguments)); err != nil {
			finding := rules.ScriptMismatch.Finding(0, "scenario %s, turn %d, calls %s with arguments that its schema forbids\n  arguments  %s\n  schema     %v",
				c.name(), c.number+1, rules.Excerpt(tool.Name), rules.Excerpt(calls[i].Arguments), err)
			finding.Path = v.Request.Path(tool.SchemaAt)
			v.report(finding)
			return false
		}
	}
	c.valid.Store(key)
	return true
}

func (v *visit) reportMismatch(c *cue, err error) {
	undeclared, ok := errors.AsType[undeclaredError](err)
	prior := v.Case.Prior
	switch {
	case ok && len(v.Request.Choice.Names) > 0 && c.script != nil && !slices.ContainsFunc(c.script.named, func(name string) bool { return allowed(v.Request, name) }):
		v.reportForced(c)
	case ok && prior != nil && prior.Asked.ToolSet != v.History.ToolSet:
		v.report(rules.ToolsDropped.Finding(0, "the next turn calls %s, which this request no longer declares\n  declared  %s",
			rules.Excerpt(undeclared.tool), toolNames(v.Request)))
	case ok:
		v.report(rules.ScriptMismatch.Finding(0, "%s calls %s, which the request does not declare\n  declared  %s",
			c.name(), rules.Excerpt(undeclared.tool), toolNames(v.Request)))
	default:
		finding := rules.ScriptMismatch.Finding(0, "%v", err)
		finding.Fix = "give the call its arguments, or the tool a sample"
		v.report(finding)
	}
}

func (v *visit) reportForced(c *cue) {
	finding := rules.ScriptMismatch.Finding(0, "tool_choice demands a call to %s, which %s does not name",
		cmp.Or(rules.Excerpt(strings.Join(v.Request.Choice.Names, " or ")), "a tool"), c.name())
	finding.Path, finding.Cause = v.Request.Path(v.Request.Choice.At), ""
	finding.Fix = "name that tool in the scenario or with --tool: steptwo calls no other"
	v.report(finding)
}

func toolNames(req *wire.Request) string {
	names := make([]string, len(req.Tools))
	for i, tool := range req.Tools {
		names[i] = cmp.Or(tool.Name, tool.Type)
	}
	const most = 40
	if len(names) > most {
		names = append(names[:most], "…")
	}
	return cmp.Or(wire.Printable(strings.Join(names, ", ")), "no tools")
}

// fill gives a turn the cue's parts, less those that the provider would not send.
func (v *visit) fill(entry *ledger.Entry, c *cue, calls []wire.Call, position int) {
	turn, thinking := entry.Turn, v.Profile.Thinking(v.Request)
	turn.Parts = make([]wire.Part, 0, len(c.content)+1)
	next := 0
	for _, part := range c.content {
		if part.Call != nil {
			if next < len(calls) && calls[next].Name != "" {
				turn.Parts = append(turn.Parts, v.callPart(calls[next], part.Call))
				v.noteProbe(turn, part.Call.Probe)
			}
			next++
		} else if position == 0 {
			turn.Parts = v.appendPart(turn.Parts, part, thinking)
		}
	}
	hasCalls := turn.Count(wire.KindCall) > 0
	if !hasCalls && !c.turn.Fails() && c.turn.Finish == "" {
		hasCalls = v.conclude(entry, c)
	}
	if hasCalls && thinking.Field == "reasoning_content" && turn.Count(wire.KindReasoning) == 0 {
		turn.Parts = append(v.appendPart(nil, scenarios.Part{Reasoning: unscriptedReasoning}, thinking), turn.Parts...)
	}
	turn.Finish = cmp.Or(c.turn.Finish, wire.FinishStop)
	if hasCalls && (c.turn.Finish == "" || entry.Position > 0) {
		turn.Finish = wire.FinishCalls
	}
	if last := len(turn.Parts) - 1; turn.Finish == wire.FinishLength && hasCalls && turn.Parts[last].Kind == wire.KindCall && c.take == nil {
		arguments := turn.Parts[last].Text.String()
		turn.Parts[last].Text = wire.Plain(strings.ToValidUTF8(arguments[:len(arguments)*3/4], ""))
	}
	if c.turn.Error != nil || c.turn.Break == scenarios.BreakError {
		turn.Error = scriptedError(c.turn.Error)
	}
	turn.InputTokens = len(v.Request.Body)/bytesPerToken + 1
	for i := range turn.Parts {
		turn.OutputTokens += len(turn.Parts[i].Text.Source())/bytesPerToken + 1
	}
}

const bytesPerToken = 4

func scriptedError(scripted *wire.Error) *wire.Error {
	failure := wire.Error{Status: http.StatusInternalServerError}
	if scripted != nil {
		failure = *scripted
	}
	failure.Message = cmp.Or(failure.Message, http.StatusText(failure.Status), "Overloaded")
	return &failure
}

func (v *visit) callPart(call wire.Call, scripted *scenarios.Call) wire.Part {
	part := call.Part()
	part.Legacy = v.Request.Legacy
	if scripted.NoID || part.Legacy {
		part.ID = noID
	}
	if tool := v.Request.Tool(call.Name); tool != nil && tool.Namespace != "" {
		part.Detail = &wire.Detail{Namespace: strings.Clone(tool.Namespace)}
	}
	// An API that sends arguments as an object cannot send malformed ones,
	// except in the fragments of a stream.
	if !v.argumentsAreText() && (!jsontree.Valid(call.Arguments) || call.Arguments == "null") {
		part.Text = wire.Plain("{}")
	}
	return part
}

func (v *visit) appendPart(parts []wire.Part, part scenarios.Part, thinking rules.Thinking) []wire.Part {
	switch {
	case part.Text != "" || part.EmptyText:
		return append(parts, wire.Part{Kind: wire.KindText, Text: wire.Plain(part.Text)})
	case part.Search != "" && v.Profile.Traits.ServerTools:
		query := (&jsontree.Writer{}).Raw(`{"query":`).Str(part.Search).Raw("}")
		return append(parts, wire.Part{Kind: wire.KindServerCall, Name: "web_search", Text: wire.Plain(string(query.Buf))})
	case part.Found != "" && v.Profile.Traits.ServerTools && v.Profile.Traits.ItemPrefixes[wire.KindServerCall] == "":
		// Where a search is an item, what it found stays with the provider.
		return append(parts, wire.Part{Kind: wire.KindServerResult, Name: "web_search", Text: wire.Plain(part.Found)})
	case part.Redacted && thinking.Signed && !thinking.Item:
		return append(parts, wire.Part{Kind: wire.KindReasoning, Redacted: true})
	case part.Reasoning != "" && (thinking.Text || thinking.Item || thinking.Signed), part.EmptyReasoning && thinking.Signed:
		reasoning := wire.Part{Kind: wire.KindReasoning}
		if thinking.Text {
			reasoning.Text = wire.Plain(part.Reasoning)
		}
		if thinking.Field != "" {
			reasoning.Detail = &wire.Detail{Type: thinking.Field}
		}
		return append(parts, reasoning)
	}
	return parts
}

// conclude makes a turn without calls obey the request: it makes the call that
// tool_choice demands, or gives the text the demanded form.
func (v *visit) conclude(entry *ledger.Entry, c *cue) (called bool) {
	turn := entry.Turn
	if v.Request.Choice.Mode == wire.ChoiceRequired && c.script != nil {
		// The last tool named is the likeliest to be the one that ends a run.
		for _, name := range slices.Backward(c.script.named) {
			if tool := v.Request.Tool(name); tool != nil && allowed(v.Request, name) {
				if arguments, err := makeArguments(tool, samplesOf(c.script.Tools, name), "", v.Exchange.Step%16); err == nil {
					turn.Parts = append(turn.Parts[:0], v.callPart(wire.Call{Name: name, Arguments: arguments}, &scenarios.Call{}))
					return true
				}
			}
		}
		if !v.Failed() {
			v.reportForced(c)
		}
	}
	if c.calls > 0 {
		entry.Awaits = false
	}
	text := turn.Text()
	if output := v.Request.Output; output.JSON {
		wanted := schema.Compile(jsontree.Bytes(output.Schema))
		if !jsontree.Valid(text) || wanted.Validate(jsontree.Bytes(text)) != nil {
			example, _ := wanted.Example(0, schema.Plain)
			turn.Parts = slices.DeleteFunc(turn.Parts, func(p wire.Part) bool { return p.Kind == wire.KindText })
			turn.Parts = append(turn.Parts, wire.Part{Kind: wire.KindText, Text: wire.Plain(cmp.Or(string(example), "{}"))})
		}
	} else if text == "" {
		turn.Parts = append(turn.Parts, wire.Part{Kind: wire.KindText, Text: wire.Plain(closingText)})
	}
	return false
}
