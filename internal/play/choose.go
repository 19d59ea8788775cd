package play

import (
	"cmp"
	"slices"

	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// A choice is a place in a script or a cassette. Each served turn keeps, as its
// Source, the choice that is due after it.
type choice struct {
	turn *turn
	// position counts the turn's calls already played, one at a time, to a
	// client that forbids parallel calls.
	position int
	// proven is set when a recording shows what the provider made of this very request.
	proven bool
	// follows is set for the choice after a recorded turn, which the next request decides.
	follows *recorded
	// handoffs names the tools that were called to reach the script's agent, and
	// callers holds the scripts of the agents that this one works for.
	handoffs []string
	callers  []*script
	// recovered is the choice that the turn itself was played from, if failures came before it.
	recovered *choice
	size
}

func due(n *conversation.Node) choice { return n.Source.(choice) }

// isSide settles the role of a request that shows a conversation with other
// tools. It is a step if the script can go on with it.
func (p *Player) isSide(r *judge.Request) bool {
	if !r.MaybeSide {
		return false
	}
	t := due(cmp.Or(r.Retries, r.Parent.Node)).turn
	switch {
	case t == nil || t.script == nil:
		return r.IsAside()
	case t.script.callsTools() && t.script.canCall(r.Request) || p.takesOver(r, t) != nil:
		return false
	}
	trimmed := !r.MayTrim() && slices.ContainsFunc(r.Changes(), func(c conversation.Change) bool { return c.Kind < conversation.RoundsOmitted })
	// A summariser may be shown only the older rounds, whose calls a step has answered already.
	// And where the script has filled the window, one is likelier than a demand for the final answer.
	unawaited := !r.Parent.Open() || r.Parent.Continued > 0 && r.Retries == nil || due(r.Parent.Node).added > 0
	return len(t.calls) > 0 || t.Fails() || t.number < 0 || trimmed || unawaited && r.IsAside()
}

// choose finds the turn that is due. If there is none, the finding says why.
func (p *Player) choose(r *judge.Request) (choice, *wire.Finding) {
	var c choice
	switch {
	case r.Retries != nil && r.Retries.Side == r.Side:
		c = due(r.Retries)
	case r.Replaces != nil && r.Replaces.Asked.Digest == r.Digest && due(r.Replaces).recovered != nil && !r.Side:
		// The loop lost the reply. It has met the failures before that once, which is enough.
		return *due(r.Replaces).recovered, nil
	case r.Parent != nil:
		c = due(r.Parent.Node)
	}
	if c.turn != nil && c.turn.script != nil && r.Parent == nil && !c.turn.script.canCall(r.Request) {
		// Another agent's opening, with the prompt of the one that failed.
		c, r.Retries = choice{}, nil
	}
	switch {
	case c.follows != nil && r.Parent != nil:
		return p.match(r, due(r.Parent.Node).follows)
	case c.turn == sideTurn && r.Parent != nil && r.Parent.Side && r.System == r.Parent.Asked.System && r.ToolNames == r.Parent.Asked.ToolNames && len(p.recordings.turns) == 0:
		// An agent that suited no script goes on without one.
		r.Side = true
		return c, nil
	case c.turn == nil || c.turn == sideTurn || r.Side && r.Retries == nil || r.Side && !r.Retries.Side:
		return p.open(r)
	case c.turn.script == nil:
		return c, nil
	}
	if other := p.takesOver(r, c.turn); other != nil {
		return p.begin(r, choice{turn: other.turns[0], callers: c.callers}), nil
	}
	if c.turn.number == 0 && c.position == 0 && len(c.handoffs) > 0 && r.Parent != nil && r.Parent.Step == len(c.handoffs) {
		return p.begin(r, c), nil
	}
	return p.afterPrompt(r, c), nil
}

// takesOver returns the scenario of an agent that a step has been handed to, if
// it has one of its own and the turn that was due is not the first script's own.
func (p *Player) takesOver(r *judge.Request, t *turn) *script {
	if r.Parent == nil || r.System == r.Parent.Asked.System || t.Turn != closing && r.Parent.Shown < conversation.Quoted {
		return nil
	}
	best := p.fittest(r.Request, func(s *script) bool { return s.When.System != "" || len(s.When.Tools) > 0 })
	if len(best) != 1 || best[0] == t.script {
		return nil
	}
	return best[0]
}

func (p *Player) fittest(req *wire.Request, eligible func(*script) bool) (best []*script) {
	top := 1
	for _, s := range p.scripts {
		if fit := s.fit(req); fit >= top && eligible(s) {
			if fit > top {
				best, top = best[:0], fit
			}
			best = append(best, s)
		}
	}
	return best
}

// open starts a conversation. A request that suits no script is a side request.
func (p *Player) open(r *judge.Request) (choice, *wire.Finding) {
	var callers []*script
	if r.Caller != nil && due(r.Caller).turn != nil {
		callers = append(slices.Clip(due(r.Caller).callers), due(r.Caller).turn.script)
	}
	about := r.About()
	best := p.fittest(r.Request, func(s *script) bool {
		// A sub-agent that was played its caller's script would call sub-agents for ever.
		return !slices.Contains(callers, s) && (!r.Side && about == nil || s.chosen() && (about == nil || about.Script != s.Name)) && !warmsUp(r.Request)
	})
	if len(best) == 0 && len(callers) > 0 && !r.Side {
		if own := callers[len(callers)-1]; own != nil && own.subagent != nil {
			best = []*script{own.subagent}
		}
	}
	// A scenario that names its conversation comes before any recording.
	if len(p.recordings.turns) > 0 && (len(best) == 0 || !best[0].chosen()) {
		c, miss := p.match(r, nil)
		mayInvent := (r.ToolNames == 0 || r.Side || r.Caller != nil) && (len(p.scripts) > 0 || r.Policy.Allows(rules.NotRecorded))
		if miss == nil || len(best) == 0 && !mayInvent {
			return c, miss
		}
	}
	switch len(best) {
	case 0:
		p.noteUnsuited(r, about == nil && !r.Side && r.Caller == nil)
		r.Side = true
		return choice{turn: sideTurn}, nil
	case 1:
		c := choice{turn: best[0].turns[0], callers: callers}
		if last := p.resumes(r, best[0]); last != nil {
			p.judge.Tree.Supersede(last)
			return due(last), nil
		} else if later := p.reopens(r, best[0]); later != nil {
			return choice{turn: later}, nil
		}
		return p.begin(r, c), nil
	}
	names := make([]string, len(best))
	for i, s := range best {
		names[i] = s.Name
	}
	return choice{}, new(rules.Ambiguous(names))
}

// warmsUp reports whether a request wants no turn of the model.
func warmsUp(req *wire.Request) bool {
	return req.Wants != "" || req.Setting(wire.MaxTokens).Value == "0"
}

// noteUnsuited remembers an opening's tools, for the report of a script that was
// never played. Where scripts may go unplayed, a near miss is reported at once.
func (p *Player) noteUnsuited(r *judge.Request, opening bool) {
	if p.offered == nil || len(r.Request.Tools) > 0 && opening {
		p.offered = rules.ToolNames(r.Request)
	}
	for _, s := range p.scripts {
		if !opening || !p.config.Optional {
			return
		}
		if condition := s.nearMiss(r.Request); condition != "" {
			p.judge.Report(r, r.Unsuited(s.Name, condition))
			return
		}
	}
}

// resumes returns the answer that a router or a judge last gave, if this
// opening asks it again. Such an agent is sent no history, so its script goes
// on from one opening to the next. On a shared stub that could be another
// test's, so there the new request must hold the earlier one.
func (p *Player) resumes(r *judge.Request, s *script) *conversation.Node {
	last := s.latest
	if last == nil || !s.chosen() || last.Open() || last.Failed || !last.IsTip() || last.Follows() && !last.Side || due(last).turn.number < 0 || due(last).turn.Turn == closing {
		return nil
	}
	if r.Side || len(p.scripts) > 1 && !p.config.Shared || r.Extends(last) {
		return last
	}
	return nil
}

// begin starts a script, once the request is one that it can be played to. If
// its tools are another agent's, the named handoffs are called first.
func (p *Player) begin(r *judge.Request, c choice) choice {
	s := c.turn.script
	if name := s.handoff(r.Request, c.handoffs); name != "" {
		lead := newTurn(&scenarios.Turn{Calls: []scenarios.Call{{Name: name}}}, -2-len(c.handoffs), s)
		lead.next, lead.leads, c.turn, c.handoffs = s.turns[0], true, lead, append(slices.Clip(c.handoffs), name)
		return c
	}
	if !p.config.Shared {
		s.opening = opening{r, c}
	}
	if skip := p.inapplicable(s, r, c); skip.Reason != "" {
		s.skipped, r.Side = skip, r.Parent == nil
		return choice{turn: sideTurn}
	}
	return c
}

// handoff returns the named tool that leads to the script's other tools, or "".
func (s *script) handoff(req *wire.Request, used []string) (name string) {
	others := 0
	for _, tool := range s.Tools {
		switch handsOver := conversation.IsHandoff(tool.Name); {
		case !handsOver && offers(req, tool.Name):
			return ""
		case !handsOver:
			others++
		case name == "" && offers(req, tool.Name) && !slices.Contains(used, tool.Name):
			name = tool.Name
		}
	}
	if others == 0 || s.handsOver() || len(s.named) > len(s.Tools) || !s.NeedsTools() {
		return ""
	}
	return name
}
