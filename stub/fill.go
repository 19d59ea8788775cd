package stub

import (
	"cmp"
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

// unscriptedReasoning is sent where a provider always reasons and then insists
// on getting that back.
const unscriptedReasoning = "I should use a tool for this."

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
	if hasCalls && thinking.Demanded && thinking.Field != "" && turn.Count(wire.KindReasoning) == 0 {
		turn.Parts = append(v.appendPart(nil, scenarios.Part{Reasoning: unscriptedReasoning}, thinking), turn.Parts...)
	}
	turn.Finish = cmp.Or(c.turn.Finish, wire.FinishStop)
	if hasCalls && (c.turn.Finish == "" || entry.Position > 0) {
		turn.Finish = wire.FinishCalls
	}
	cutShort := turn.Finish == wire.FinishLength && hasCalls && c.take == nil
	if last := len(turn.Parts) - 1; cutShort && turn.Parts[last].Kind == wire.KindCall {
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
