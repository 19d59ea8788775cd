package explore

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// An area is what a trait decides about a round. A round has one trait at most in each.
type area uint8

const (
	reasoning area = iota
	text
	order     // of the parts, in place of the text
	arguments // of one call
	result    // of one call
	delivery  // of the stream, and the host's habits
	window
	ending // a finish reason after which the loop may stop
	before // a fault that comes first
	areas
)

var areaNames = [areas]string{"reasoning", "text", "order", "arguments", "result", "stream", "window", "ending", "fault"}

// A trait is one thing that a turn of the catalogue tries. So all that is
// generated is something that the catalogue knows the provider to send.
type trait struct {
	id   int
	area area
	// turn has only the fields of the trait's area, and needs are those of its scenario.
	turn  scenarios.Turn
	needs scenarios.Needs
	// answers is set if it is for a turn without calls, and prompts if the user speaks after it.
	answers, prompts bool
}

// ownTraits are ways to cut a stream that any host's network may choose, and that no scenario is about.
var ownTraits = scenarios.Scenario{Needs: scenarios.Needs{Stream: true}, Turns: []scenarios.Turn{
	{Calls: []scenarios.Call{{}}, Split: scenarios.SplitEvents}, {Calls: []scenarios.Call{{}}, Chunk: 3},
}}

// sourcesWithout returns the scenarios that traits are taken from, less those that are named.
func sourcesWithout(names []string) (sources []scenarios.Scenario, _ error) {
	for _, suite := range []string{scenarios.Core, scenarios.Faults, scenarios.Hosts, scenarios.History} {
		list, _ := scenarios.Suite(suite)
		sources = append(append(sources, list...), ownTraits)
	}
	all := slices.Clone(sources)
	for _, name := range names {
		named := func(s scenarios.Scenario) bool { return s.Name != "" && phrase.Matches(name, s.Name) }
		if !slices.ContainsFunc(all, named) {
			return nil, fmt.Errorf("cannot skip %s: it names no built-in scenario", name)
		}
		sources = slices.DeleteFunc(sources, named)
	}
	return sources, nil
}

// traitsOf returns each trait of the scenarios that suit a loop, once.
func traitsOf(sources []scenarios.Scenario, suits func(scenarios.Scenario) bool) (traits []*trait) {
	for _, s := range sources {
		// These hold together only as wholes.
		if s.Endless || len(s.Subagent) > 0 || slices.ContainsFunc(s.Turns, func(t scenarios.Turn) bool { return t.Repeat > 0 || t.Finish == wire.FinishPause }) || !suits(s) {
			continue
		}
		s.Needs.Compactions = 0
		for i, turn := range s.Turns {
			last := i == len(s.Turns)-1
			// No round can follow a fault that ends its scenario.
			if last && turn.Fails() {
				continue
			}
			for _, t := range split(turn, !last && s.Turns[i+1].Prompt != "") {
				if !slices.ContainsFunc(traits, t.same) {
					// Any loop can be given text, whatever else its scenario needs.
					if t.id, traits = len(traits), append(traits, t); t.area != text {
						t.needs = s.Needs
					}
				}
			}
		}
	}
	return traits
}

func (t *trait) same(other *trait) bool {
	return t.area == other.area && t.answers == other.answers && reflect.DeepEqual(t.turn, other.turn)
}

// split takes a turn apart. prompts is set if the user speaks after it.
func split(turn scenarios.Turn, prompts bool) (traits []*trait) {
	add := func(in area, part scenarios.Turn) *trait {
		traits = append(traits, &trait{area: in, turn: part})
		return traits[len(traits)-1]
	}
	if turn.Fails() {
		add(before, scenarios.Turn{Error: turn.Error, Break: turn.Break}).prompts = prompts
		return traits
	}
	if turn.Reasoning != "" {
		add(reasoning, scenarios.Turn{Reasoning: "I should think about that."})
	}
	if turn.Text != "" {
		plain := !slices.ContainsFunc([]byte(turn.Text), func(b byte) bool { return b >= 0x80 })
		if said := add(text, scenarios.Turn{Text: turn.Text}); plain {
			said.turn.Text = "Let me see."
		}
	}
	if turn.Parts != nil {
		add(order, scenarios.Turn{Parts: turn.Parts})
	}
	if turn.Usage != (scenarios.Usage{}) || turn.Overflow {
		add(window, scenarios.Turn{Usage: turn.Usage, Overflow: turn.Overflow})
	}
	hasCalls, cut := len(turn.Calls)+len(turn.Parts) > 0, scenarios.Turn{Stream: turn.Stream, Chunk: turn.Chunk, Split: turn.Split, Habits: turn.Habits}
	if turn.Finish == wire.FinishStop && hasCalls {
		cut.Finish = turn.Finish
	} else if turn.Finish != "" {
		// A loop may report any of these as an error.
		add(ending, scenarios.Turn{Finish: turn.Finish, MayStop: turn.MayStop, MayAbandon: turn.MayAbandon}).answers = !hasCalls
		return traits
	}
	if !reflect.DeepEqual(cut, scenarios.Turn{}) {
		add(delivery, cut)
	}
	for _, call := range turn.Calls {
		switch own := (scenarios.Turn{Calls: []scenarios.Call{call}, MayStop: turn.MayStop && (call.Invalid || call.Probe != "")}); {
		case call.To != "":
		case call.Probe != "":
			own.Calls[0] = scenarios.Call{Probe: call.Probe, Expect: call.Expect}
			add(result, own).prompts = prompts && call.Probe.Stops()
		case call.Generate != "" || call.Invalid || call.SameTool || call.NoID || call.ID != "":
			if own.Calls[0].Expect.Outcome = ""; call.Invalid {
				own.Calls[0].Expect.Outcome = scenarios.Failure
			}
			add(arguments, own)
		}
	}
	return traits
}

// apply gives a turn the trait. at chooses the call that it concerns.
func (t *trait) apply(turn *scenarios.Turn, at int) {
	own := t.turn
	turn.Reasoning, turn.Text, turn.Finish = cmp.Or(own.Reasoning, turn.Reasoning), cmp.Or(own.Text, turn.Text), cmp.Or(own.Finish, turn.Finish)
	turn.MayStop, turn.MayAbandon = turn.MayStop || own.MayStop, turn.MayAbandon || own.MayAbandon
	switch t.area {
	case delivery:
		turn.Stream, turn.Chunk, turn.Split, turn.Habits = own.Stream, own.Chunk, own.Split, own.Habits
	case window:
		turn.Usage, turn.Overflow = own.Usage, own.Overflow
	case arguments:
		if call := own.Calls[0]; call.NoID {
			for i := range turn.Calls {
				turn.Calls[i] = call
			}
		} else if at %= len(turn.Calls); call.SameTool && at == 0 {
			// The first call has none before it to be like.
			turn.Calls[len(turn.Calls)-1] = call
		} else {
			turn.Calls[at] = call
		}
	case result:
		// A call that is wrong never reaches its tool.
		if call := &turn.Calls[at%len(turn.Calls)]; !call.Invalid {
			call.Probe, call.Expect = own.Calls[0].Probe, own.Calls[0].Expect
			// A declined call goes to a tool of its own, and a probe knows its call by the arguments.
			if call.Probe == scenarios.ProbeDecline || call.Generate == scenarios.GenerateEmpty {
				call.Generate, call.SameTool = "", false
			}
		}
	}
}

// mayRepeat reports whether a provider could send the trait twice running.
func (t *trait) mayRepeat() bool {
	switch t.area {
	case order:
		return t.turn.Parts[0].Call != nil
	case arguments, result:
		return t.turn.Calls[0].ID == "" && !t.turn.Calls[0].Probe.Stops()
	}
	return t.area == before
}

// arrange puts a turn's calls in the places that the trait's own have. Any more
// follow the last of those, or with twice set, the last part.
func (t *trait) arrange(turn *scenarios.Turn, twice bool) {
	calls, parts := turn.Calls, t.turn.Parts
	if twice {
		parts = slices.Concat(parts, parts[:1])
	}
	if turn.Reasoning != "" && parts[0].Reasoning == "" {
		turn.Parts = []scenarios.Part{{Reasoning: turn.Reasoning}}
	}
	turn.Reasoning, turn.Text, turn.Calls = "", "", nil
	for i, part := range parts {
		if part.Call == nil {
			// Reasoning leads to something.
			if len(calls) > 0 || part.Reasoning == "" {
				turn.Parts = append(turn.Parts, part)
			}
			continue
		}
		last := !slices.ContainsFunc(parts[i+1:], func(p scenarios.Part) bool { return p.Call != nil })
		for more := len(calls) > 0; more; more = last && len(calls) > 0 {
			turn.Parts, calls = append(turn.Parts, scenarios.Part{Call: &calls[0]}), calls[1:]
		}
	}
}
