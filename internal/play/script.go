package play

import (
	"cmp"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// closing ends a script whose last turn makes calls, and answers whatever
// follows its end. sideTurn answers a request that is no part of a script.
var (
	closing  = &scenarios.Turn{Text: "That is done.", Placeholder: true}
	sideTurn = newTurn(&scenarios.Turn{Text: "OK.", Placeholder: true}, -1, nil)
)

// A script is a scenario, ready to play.
type script struct {
	scenarios.Scenario
	turns []*turn
	// after answers a conversation that goes on past the script's end.
	after *turn
	// named lists the tools that the script may call.
	named []string
	// patterns are those of its tools that stand for all whose names match.
	patterns []scenarios.Tool
	// probed is set if it names none, and so takes the probes that a loop declares.
	probed bool
	// prompted lists the turns, after the first, that answer a new prompt.
	prompted []*turn
	// subagent is played to an agent that one of the calls starts, or is nil.
	subagent *script

	started, finished bool
	// compacted lists the turns for which a step came with a smaller history.
	compacted []*turn
	// skipped is why the script did not apply to the loop.
	skipped rules.Skip
	// latest is the script's most recent serving.
	latest *conversation.Node
	// reached counts its turns up to the last that was played, and opening began it.
	reached int
	opening opening
}

// A turn is one that may be played: a script's, or a recording's.
type turn struct {
	*scenarios.Turn
	content []scenarios.Part
	// calls are the turn's own, and callsBefore counts those of earlier turns.
	calls       []*scenarios.Call
	callsBefore int
	// number tells the turns of a script or cassette apart. It is -1 for one that the stub made up.
	number int

	// leads is set for a handoff that is called to reach the script's agent.
	leads bool
	// prompt is what the user says before the turn, and heard is set once a
	// request has brought it. waiting answers until then.
	prompt  string
	heard   bool
	waiting *turn

	script *script
	// next is a script's following turn, or nil at its end.
	next     *turn
	recorded *recorded
	// valid identifies the latest schemas and arguments that were found to fit.
	valid uint64
}

func newTurn(scripted *scenarios.Turn, number int, s *script) *turn {
	t := &turn{Turn: scripted, content: scripted.Content(), number: number, script: s}
	for _, part := range t.content {
		if part.Call != nil {
			t.calls = append(t.calls, part.Call)
		}
	}
	return t
}

// callEach gives a call to each of so many tools one copy for each.
func (t *turn) callEach(tools int) {
	for i, part := range slices.Backward(t.content) {
		if part.Call != nil && part.Call.To == scenarios.ToEach && tools > 1 {
			t.content = slices.Insert(t.content, i, slices.Repeat([]scenarios.Part{part}, tools-1)...)
			t.calls = slices.Insert(t.calls, slices.Index(t.calls, part.Call), slices.Repeat([]*scenarios.Call{part.Call}, tools-1)...)
		}
	}
}

func newScript(scenario scenarios.Scenario) *script {
	s := &script{Scenario: scenario, probed: len(scenario.Tools) == 0 && scenario.NeedsTools()}
	for _, tool := range s.Tools {
		if s.named = append(s.named, tool.Name); isPattern(tool) {
			s.patterns = append(s.patterns, tool)
		}
	}
	var last *turn
	add := func(scripted *scenarios.Turn) {
		t := newTurn(scripted, len(s.turns), s)
		t.callEach(len(s.Tools))
		if last != nil {
			last.next, t.callsBefore = t, last.callsBefore+len(last.calls)
		}
		for _, call := range t.calls {
			if call.Name != "" && !slices.Contains(s.named, call.Name) {
				s.named = append(s.named, call.Name)
			}
		}
		s.turns, last = append(s.turns, t), t
	}
	for i := range s.Turns {
		if add(&s.Turns[i]); i > 0 && s.PromptBefore(i) != "" {
			last.prompt, last.waiting, s.prompted = s.PromptBefore(i), newTurn(closing, -1, s), append(s.prompted, last)
			last.waiting.next = last
		}
		for range s.Turns[i].Repeat - 1 {
			add(&s.Turns[i])
		}
	}
	if len(s.Subagent) > 0 {
		s.subagent = newScript(scenarios.Scenario{Name: s.Name, Tools: s.Tools, Turns: s.Subagent, ContextWindow: s.ContextWindow})
	}
	if s.Endless {
		last.next = last
	} else if len(last.calls) > 0 || last.Fails() || last.Finish == wire.FinishPause {
		add(closing)
	}
	s.after = newTurn(closing, -1, s)
	return s
}

// name returns the name of the scenario or cassette that a turn is from.
func (t *turn) name() string {
	switch {
	case t.recorded != nil:
		return t.recorded.cassette.Name
	case t.script != nil:
		return t.script.Name
	}
	return ""
}

func (t *turn) notePlayed(n *conversation.Node) {
	if s := t.script; s != nil {
		s.reached = max(s.reached, t.number+1)
		s.started, s.finished, s.latest = true, s.finished || t.next == nil || n.Final && !n.Awaits, n
	}
}

// chosen reports whether the scenario says which conversation is its own.
func (s *script) chosen() bool {
	return s.When.Opening+s.When.System+s.When.Model != "" || len(s.When.Tools) > 0
}

// A condition is a text that one of a request's must contain.
type condition struct {
	key, want string
	have      func() string
}

func (s *script) conditions(req *wire.Request) [3]condition {
	return [...]condition{{"opening", s.When.Opening, req.Opening}, {"system", s.When.System, req.SystemText}, {"model", s.When.Model, func() string { return req.Model }}}
}

func (c condition) holds() bool {
	return c.want == "" || strings.Contains(strings.ToLower(c.have()), strings.ToLower(c.want))
}

// fit says how well a script suits a conversation's first request: 0 for not
// at all, and more for each thing that it asks of the request.
func (s *script) fit(req *wire.Request) int {
	fit := 1 + 2*len(s.When.Tools)
	for _, c := range s.conditions(req) {
		if !c.holds() {
			return 0
		} else if c.want != "" {
			fit += 2
		}
	}
	switch {
	case slices.ContainsFunc(s.When.Tools, func(name string) bool { return req.Tool(name) == nil }) || !s.canCall(req):
		return 0
	case s.callsTools():
		return fit + 1
	}
	return fit
}

// nearMiss returns the condition that keeps a script from a request that seems
// meant for it, or "": the request has the script's tools, or nearly its words.
func (s *script) nearMiss(req *wire.Request) string {
	for _, c := range s.conditions(req) {
		const reach = 4 << 10
		if !c.holds() && s.canCall(req) && (s.callsTools() || phrase.Near(strings.ToLower(c.want), strings.ToLower(phrase.Prefix(c.have(), reach)))) {
			return c.key + ": " + c.want
		}
	}
	if i := slices.IndexFunc(s.When.Tools, func(name string) bool { return req.Tool(name) == nil }); i >= 0 && s.callsTools() && s.canCall(req) {
		return "tools: " + s.When.Tools[i]
	}
	return ""
}

func (s *script) callsTools() bool {
	return slices.ContainsFunc(s.turns, func(t *turn) bool { return len(t.calls) > 0 })
}

// handsOver reports whether the script makes its own handoff.
func (s *script) handsOver() bool {
	return s.hasCall(func(call *scenarios.Call) bool { return call.To == scenarios.ToHandoff })
}

func (s *script) hasCall(like func(*scenarios.Call) bool) bool {
	return slices.ContainsFunc(s.turns, func(t *turn) bool { return slices.ContainsFunc(t.calls, like) })
}

// canCall reports whether a request lets the model make some of the script's calls.
func (s *script) canCall(req *wire.Request) bool {
	if !s.callsTools() {
		return true
	}
	needsNoTool := !s.hasCall(func(call *scenarios.Call) bool { return !call.Invalid || call.Name == "" })
	return len(req.Tools) > 0 && req.Choice.Mode != wire.ChoiceNone &&
		(needsNoTool || slices.ContainsFunc(s.named, func(name string) bool { return offers(req, name) }))
}

// offers reports whether a request declares a tool, and its tool_choice allows it.
// The provider's own tools are not the loop's to run.
func offers(req *wire.Request, name string) bool {
	tool, form := toolOf(req, name)
	return tool != nil && (tool.Type == "" || form != function) && allows(req, name)
}

func allows(req *wire.Request, name string) bool {
	return req.Choice.Mode != wire.ChoiceNone && (len(req.Choice.Names) == 0 || slices.Contains(req.Choice.Names, cmp.Or(req.Tool(name), &wire.Tool{Name: name}).Name))
}
