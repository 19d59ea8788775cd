package play

import (
	"cmp"
	"slices"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// A size is how large a conversation is, in tokens.
type size struct {
	// input is the estimate for a request.
	input int
	// added is what a scenario's usage has put on top. It stands for old history,
	// and goes once the loop makes that smaller.
	added int
	// refused is the least input that did not fit, and refusals counts those since.
	// pretended is set if the scenario said so.
	refused, refusals int
	pretended         bool
}

// maxRefusals is how often a loop may send what does not fit, and is no smaller.
const maxRefusals = 16

// window returns the one that requests for a turn are held to, or 0.
func (p *Player) window(t *turn) int {
	if t.script != nil && t.script.ContextWindow > 0 {
		return t.script.ContextWindow
	}
	return p.config.ContextWindow
}

// measure gives a choice the size of the request that it answers.
func (p *Player) measure(r *judge.Request, c *choice) {
	before, input := c.input, r.Tokens
	if c.input = input; c.added > 0 && (input < before || r.Shrank()) {
		c.added = 0
	}
	if m := r.Parent; r.Side && m != nil && !m.Side {
		// A summariser is sent the old history, and a loop may reckon from its usage how much was freed.
		c.added = due(m.Node).added
		if refused := r.Retries; refused != nil && due(refused).pretended {
			c.added = max(0, r.Room(cmp.Or(refused.Window, r.Profile.Window))-input)
		}
	}
	if s := c.turn.script; s != nil && len(s.compacted) < s.Needs.Compactions && r.Parent != nil && !r.Side && !slices.Contains(s.compacted, c.turn) {
		// A script with an overflow asks what the loop does after it.
		if (c.refused > 0 || !slices.ContainsFunc(s.turns, func(t *turn) bool { return t.Overflow })) && makesRoom(r) {
			s.compacted = append(s.compacted, c.turn)
		}
	}
	switch usage := c.turn.Usage; {
	case usage.Input > 0:
		c.added = usage.Input - input
	case usage.Percent > 0:
		c.added = max(0, r.Room(cmp.Or(p.window(c.turn), r.Profile.Window))*usage.Percent/100-input)
	}
}

// makesRoom reports whether a step has a summary, or has lost rounds or half of a result.
// A result that only loses a footnote on being saved and loaded is no compaction.
func makesRoom(r *judge.Request) bool {
	return r.Shrank() && (r.Summarised() || slices.ContainsFunc(r.Changes(), func(c conversation.Change) bool {
		if c.Kind == conversation.Shortened && c.Count == 1 && c.Old != nil && c.New != nil {
			return 2*api.PartTokens(*c.New) <= api.PartTokens(*c.Old)
		}
		return c.Kind.Trims() && c.Kind != conversation.Reworded
	}))
}

// uncompacted says why a script has not tested the compaction that it is for, or "".
func (s *script) uncompacted() rules.Skip {
	const unlock = "have the loop compact, if it is meant to"
	times := len(s.compacted)
	switch {
	case times >= s.Needs.Compactions:
		return rules.Skip{}
	case times == 0:
		return rules.Skipf(unlock, "the loop did not make its history smaller when the window was full, so compaction was not tested")
	}
	return rules.Skipf(unlock, "it needs %d compactions, and the loop made %d", s.Needs.Compactions, times)
}

// overflow measures a request, and refuses it if it does not fit. The same turn is then still due.
func (p *Player) overflow(r *judge.Request, c *choice) (*Reply, *wire.Finding) {
	p.measure(r, c)
	window, input := p.window(c.turn), c.input
	real := window > 0 && input > r.Room(window)
	smaller := c.refused > 0 && (input < c.refused || c.pretended && r.Parent != nil && r.Summarised())
	pretended := !r.Side && (c.turn.Overflow && c.refused == 0 && c.position == 0 || c.pretended && !smaller)
	if !real && !pretended {
		c.added = pick(c.pretended, 0, c.added)
		return nil, nil
	}
	if window = cmp.Or(window, r.Profile.Window); !real {
		input += window
	}
	overflow := r.Overflow(input, window)
	if compacts, _ := compactsAt(r, input); overflow == nil || compacts && (!real || r.Request.Wants == "") {
		// The provider makes room by itself.
		c.added = input - c.input
		return nil, nil
	}
	if real && c.refused == 0 {
		p.judge.Report(r, overflow.Finding)
	}
	if overflow.Error == nil {
		c.added = window - c.input
		return nil, nil
	}
	if c.refusals++; smaller || c.refused == 0 {
		c.refused, c.refusals = c.input, 1
	} else if c.refusals > maxRefusals {
		return nil, new(rules.StillOversized(maxRefusals))
	}
	c.pretended = pretended
	return p.refuse(r, *c, overflow), nil
}

func (p *Player) refuse(r *judge.Request, c choice, overflow *rules.Overflow) *Reply {
	n := &conversation.Node{Turn: &wire.Turn{Error: overflow.Error}, Source: c}
	n.Plan = conversation.Plan{Script: c.turn.name(), Failed: true, Window: p.window(c.turn)}
	b := &builder{Player: p, Reply: &Reply{Node: n}, choice: c, r: r}
	if overflow.InStream {
		b.Delivery.Break = scenarios.BreakError
		b.identify()
	}
	if c.pretended {
		// The refusal is what the turn is there for.
		s := c.turn.script
		s.started, s.latest, s.reached, p.played = true, n, max(s.reached, c.turn.number+1), true
	}
	return b.Reply
}

// count gives the turn its usage, and returns the conversation's size after it.
func (b *builder) count(compacted bool) size {
	out, after := b.Turn, size{input: b.input, added: max(0, b.added)}
	out.InputTokens, out.OutputTokens = b.input+b.added, cmp.Or(b.turn.Usage.Output, api.PartTokens(out.Parts...)+min(1, len(out.Parts)))
	if b.added > 0 && b.turn.Usage.Input == 0 {
		// Usage that is only said to be high never passes the window.
		out.InputTokens = max(b.input, min(out.InputTokens, cmp.Or(b.Window, max(b.r.Profile.Window, b.added))))
	}
	// What is said to be there is cached as what is there.
	scale := func(tokens int) int { return tokens * out.InputTokens / max(b.r.Use.Input, 1) }
	out.CacheReadTokens, out.CacheWriteTokens, out.CacheHourTokens = scale(b.r.Use.Read), scale(b.r.Use.Written), scale(b.r.Use.Hour)
	if usage := b.turn.Usage; usage.CacheRead+usage.CacheWrite > 0 {
		out.CacheReadTokens, out.CacheWriteTokens, out.CacheHourTokens = usage.CacheRead, usage.CacheWrite, 0
	}
	if compacted {
		b.r.HistoryTokens = 0
		return size{}
	}
	return after
}

func pick[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}
