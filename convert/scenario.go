package convert

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// Scenario returns the model's turns in one of a recording's conversations, as
// a script that can be edited and played on any API. Conversations count from 1.
func Scenario(recording *cassettes.Cassette, conversation int) (scenarios.Scenario, []Note, error) {
	script := scenarios.Scenario{Name: scenarioName(recording)}
	var notes notebook
	lose := func(what string) { notes.add(Lost, what, what, func() string { return "" }) }
	count := 0
	var last *wire.Turn
	for _, exchange := range exchangesOf(recording) {
		notes.line, count = exchange.Line, max(count, exchange.Conversation)
		switch {
		case exchange.Conversation != conversation:
			lose("an exchange of another conversation")
		case exchange.Prior != last && last != nil && exchange.Prior != nil:
			lose("a second course that the conversation took")
		case exchange.Turn != nil:
			turn := scenarios.FromTurn(exchange.Turn)
			markInvalid(&turn, &exchange)
			if script.Turns = append(script.Turns, turn); !turn.Fails() {
				last = exchange.Turn
			}
			for _, part := range exchange.Turn.Parts {
				if part.Signature != "" {
					lose("a signature; the stub issues its own")
				}
				if part.Kind >= wire.KindMedia {
					lose(rules.Excerpt(cmp.Or(part.More().Type, "media")) + ", for which a scenario has no form")
				}
			}
		case exchange.Error != nil:
			script.Turns = append(script.Turns, scenarios.Turn{Error: &wire.Error{Status: exchange.Error.Status, Message: exchange.Error.Message}})
		default:
			lose("an exchange whose reply cannot be read")
		}
	}
	if len(script.Turns) == 0 {
		return script, nil, fmt.Errorf("%s has %s with a model, and no turn in number %d", recording.Name, rules.Count(count, "conversation"), conversation)
	}
	return script, notes.list(), script.Validate()
}

// markInvalid marks the calls that the model got wrong, which the stub would
// otherwise take for mistakes in the script.
func markInvalid(turn *scenarios.Turn, exchange *stub.Exchange) {
	mark := func(call *scenarios.Call) {
		if call != nil && exchange.Request != nil {
			tool := exchange.Request.Tool(call.Name)
			call.Invalid = call.Invalid || tool == nil || breach(tool, call.Arguments) != nil
		}
	}
	for i := range turn.Calls {
		mark(&turn.Calls[i])
	}
	for part := range slices.Values(turn.Parts) {
		mark(part.Call)
	}
}

// scenarioName returns a recording's file name without its endings.
func scenarioName(recording *cassettes.Cassette) string {
	name, _, _ := strings.Cut(path.Base(strings.ReplaceAll(recording.Name, `\`, "/")), ".")
	return cmp.Or(rules.Excerpt(name), "recording")
}
