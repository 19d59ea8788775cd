package stub

import (
	"slices"
	"strings"
	"sync/atomic"

	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// closingText ends a script whose last turn makes calls, and asideText answers
// a request that is no part of a script.
const (
	closingText = "That is done."
	asideText   = "OK."
)

// A script is a scenario, ready to play.
type script struct {
	scenarios.Scenario
	first *cue
	// after answers a conversation that goes on past the script's end.
	after *cue
	// named lists the tools that the script may call.
	named []string

	// The rest is guarded by the stub's lock.
	started bool
	// skipped is why the script did not apply to the loop.
	skipped string
}

// A cue is a turn that may be played: a script's, or a recording's.
type cue struct {
	turn    *scenarios.Turn
	content []scenarios.Part
	// calls counts the turn's calls, and callsBefore those of earlier turns.
	calls, callsBefore int
	// number tells the cues of a script or cassette apart.
	number int

	script *script
	// next is a script's following turn, or nil at its end.
	next *cue
	// take is the recording, for a cassette's cue.
	take *take
	// valid identifies the latest schemas and arguments that were found to fit.
	valid atomic.Uint64
}

func newCue(turn *scenarios.Turn, number int) *cue {
	c := &cue{turn: turn, content: turn.Content(), number: number}
	for _, part := range c.content {
		if part.Call != nil {
			c.calls++
		}
	}
	return c
}

// textCue returns a turn of plain text that leads nowhere.
func textCue(text string) *cue { return newCue(&scenarios.Turn{Text: text}, -1) }

var asideCue, closingCue = textCue(asideText), textCue(closingText)

func newScript(scenario scenarios.Scenario) *script {
	s := &script{Scenario: scenario}
	for _, tool := range s.Tools {
		s.named = append(s.named, tool.Name)
	}
	var last *cue
	add := func(turn *scenarios.Turn, number int) {
		c := newCue(turn, number)
		c.script = s
		if last == nil {
			s.first = c
		} else {
			last.next, c.callsBefore = c, last.callsBefore+last.calls
		}
		for _, part := range c.content {
			if part.Call != nil && part.Call.Name != "" && !slices.Contains(s.named, part.Call.Name) {
				s.named = append(s.named, part.Call.Name)
			}
		}
		last = c
	}
	for i := range s.Turns {
		add(&s.Turns[i], i)
	}
	if s.Endless {
		last.next = last
	} else if last.calls > 0 || last.turn.Fails() || last.turn.Finish == wire.FinishPause {
		add(closingCue.turn, len(s.Turns))
	}
	s.after = &cue{turn: closingCue.turn, content: closingCue.content, number: -1, script: s, callsBefore: last.callsBefore}
	return s
}

// cues yields the script's turns, each once.
func (s *script) cues(yield func(*cue) bool) {
	for c := s.first; c != nil && yield(c) && c.next != c; {
		c = c.next
	}
}

// name returns the name of the scenario or cassette that a cue is from.
func (c *cue) name() string {
	switch {
	case c.take != nil:
		return c.take.cassette.Name
	case c.script != nil:
		return c.script.Name
	}
	return ""
}

// fit says how well a script suits a conversation's first request: 0 for not
// at all, and more for each thing that it asks of the request.
func (s *script) fit(req *wire.Request) int {
	fit := 1
	for _, condition := range [...]struct {
		want string
		have func() string
	}{{s.When.Opening, req.Opening}, {s.When.System, req.SystemText}, {s.When.Model, func() string { return req.Model }}} {
		if condition.want == "" {
			continue
		}
		if !strings.Contains(strings.ToLower(condition.have()), strings.ToLower(condition.want)) {
			return 0
		}
		fit += 2
	}
	for _, name := range s.When.Tools {
		if req.Tool(name) == nil {
			return 0
		}
		fit += 2
	}
	if !s.callsTools() {
		return fit
	}
	declared := func(name string) bool { return req.Tool(name) != nil }
	if len(req.Tools) == 0 || req.Choice.Mode == wire.ChoiceNone || !slices.ContainsFunc(s.named, declared) && !s.onlyInvalidCalls() {
		return 0
	}
	return fit + 1
}

func (s *script) callsTools() bool {
	for c := range s.cues {
		if c.calls > 0 {
			return true
		}
	}
	return false
}

// onlyInvalidCalls reports whether the script needs none of the loop's tools.
func (s *script) onlyInvalidCalls() bool {
	for c := range s.cues {
		if slices.ContainsFunc(c.content, func(p scenarios.Part) bool { return p.Call != nil && (!p.Call.Invalid || p.Call.Name == "") }) {
			return false
		}
	}
	return true
}
