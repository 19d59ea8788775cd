package play

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/mint"
	"github.com/steptwo/steptwo/internal/provider"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// unscriptedReasoning is sent where a provider always reasons and then insists
// on getting that back.
const unscriptedReasoning = "I should use a tool for this."

// A builder makes a chosen turn into the reply that one request allows.
type builder struct {
	*Player
	*Reply
	choice
	r        *judge.Request
	thinking provider.Thinking
}

func (p *Player) build(r *judge.Request, c choice) (*Reply, *wire.Finding) {
	t := c.turn
	if t.recorded != nil && c.position == 0 {
		if reply := p.replay(r, c); reply != nil {
			return reply, nil
		}
	}
	// A copy, or the turn would keep the whole body that the name is part of.
	n := &conversation.Node{Turn: &wire.Turn{Model: strings.Clone(r.Request.Model), Parts: make([]wire.Part, 0, len(t.content)+1)}}
	n.Plan = conversation.Plan{
		Script: t.name(), Failed: t.Fails(), Recorded: t.recorded != nil, Endless: t.next == t,
		MayStop: t.MayStop, MayAbandon: t.MayAbandon || interrupts(t.Break), MayTrim: t.MayTrim, Repeated: t.Repeat > 1, Window: p.window(t),
		Prompted: t.Prompt != "",
	}
	n.Awaits = !n.Failed && (t.next != nil && !n.Endless || t.recorded != nil && t.recorded.leadsOn())
	b := &builder{Player: p, Reply: &Reply{Node: n, Delivery: *t.Turn}, choice: c, r: r, thinking: r.Profile.Thinking(r.Request)}
	if t.recorded != nil {
		b.Delivery.Stream, b.Delivery.Chunk, b.Delivery.Split = p.config.Recut.Stream, p.config.Recut.Chunk, p.config.Recut.Split
	}
	compacting, pausing := b.compacts()
	if pausing && !n.Failed {
		return b.pauseToCompact(), nil
	}
	following := b.fill()
	if len(n.Calls) == 0 && !n.Failed && t.Finish == "" {
		if obstacle := b.conclude(); obstacle != nil {
			return nil, obstacle
		}
	}
	b.finish(following > 0)
	b.identify()
	if compacting && !n.Failed {
		b.compact()
	}
	b.mark()

	next := choice{turn: t.next, handoffs: c.handoffs, callers: c.callers, size: b.count(compacting)}
	switch {
	case following > 0:
		next.turn, next.position, n.Awaits = t, following, !n.Failed
	case t.recorded != nil:
		next.follows = t.recorded
	case t.script == nil:
		next.turn = sideTurn
	case t.next == nil:
		next.turn = t.script.after
	}
	if t.script != nil && (r.Retries != nil || r.Replaces != nil && due(r.Replaces).recovered != nil) {
		next.recovered = new(c)
	}
	n.Source = next
	b.settle(next)
	return b.Reply, nil
}

// fill gives the turn its scripted parts, less those that the provider would
// not send. If calls are left for later turns, it returns the place of the first.
func (b *builder) fill() (following int) {
	req, out := b.r.Request, b.Turn
	calls := b.scriptedCalls()
	next := 0
	for _, part := range b.turn.content {
		if part.Call == nil {
			if b.position == 0 {
				out.Parts = b.appendPart(out.Parts, part)
			}
			continue
		}
		switch i := next; {
		case i >= len(calls) || i < b.position || !allows(req, calls[i].Name):
		case len(b.Calls) > 0 && (req.SingleCall || req.Legacy):
			following = cmp.Or(following, i)
		default:
			b.addCall(calls[i], part.Call)
		}
		next++
	}
	return following
}

// scriptedCalls returns the turn's calls, or reports why the request has no room for them.
func (b *builder) scriptedCalls() []wire.Call {
	t, r := b.turn, b.r
	if len(t.calls) == 0 {
		return nil
	}
	extra := 0
	if b.Endless {
		extra = r.Place.Step() * len(t.calls)
	}
	calls, err := t.makeCalls(r.Request, extra, b.spared(t.script, b.handoffs))
	undeclared, isUndeclared := errors.AsType[undeclaredError](err)
	ruledOut := r.Request.Choice.Mode == wire.ChoiceNone || isUndeclared && r.Request.Choice.Names != nil && !t.script.canCall(r.Request) ||
		err == nil && !slices.ContainsFunc(calls, func(call wire.Call) bool { return allows(r.Request, call.Name) })
	switch {
	case err == nil && !ruledOut:
		if t.recorded == nil && b.position == 0 && !b.fitsSchemas(calls) {
			b.Awaits = false
		}
		return calls
	case (b.Endless || b.Repeated) && (ruledOut || isUndeclared && r.Parent != nil):
		// Withholding the tools is one way to end at a cap.
	case ruledOut && r.Request.Choice.Mode == wire.ChoiceRequired && b.finalTool() == nil:
		// conclude stops the loop, and says why.
	case ruledOut:
		b.judge.Report(r, r.CallsRuledOut(t.name(), t.number+1))
	case isUndeclared:
		b.judge.Report(r, r.Undeclared(t.name(), undeclared.tool))
	default:
		b.judge.Report(r, rules.NoArguments(err))
	}
	b.Awaits, b.Endless, b.Repeated = false, false, false
	return nil
}

// fitsSchemas reports arguments that break their tool's schema by accident.
func (b *builder) fitsSchemas(calls []wire.Call) bool {
	t, key := b.turn, b.r.Tools
	for _, call := range calls {
		key = mint.MixText(mint.MixText(key, call.Name), call.Arguments)
	}
	for i, scripted := range t.calls {
		if t.valid == key || scripted.Invalid || scripted.Generate != "" || scripted.Arguments == "" && t.samplesOf(calls[i].Name) == nil {
			continue
		}
		if _, form := toolOf(b.r.Request, calls[i].Name); form.Freeform {
			continue
		}
		if err := schemaOf(b.r.Request, calls[i].Name).Validate(jsontree.Bytes(calls[i].Arguments)); err != nil {
			b.judge.Report(b.r, b.r.AgainstSchema(t.name(), t.number+1, calls[i], err))
			return false
		}
	}
	t.valid = key
	return true
}

func (b *builder) addCall(call wire.Call, scripted *scenarios.Call) {
	req := b.r.Request
	part := call.Part()
	if part.Legacy = req.Legacy; scripted.NoID || part.Legacy {
		part.ID = noID
	}
	if tool, form := toolOf(req, call.Name); tool != nil {
		address(&part, tool, form)
	}
	sampled := b.turn.samplesOf(call.Name) != nil
	// An API that sends arguments as an object cannot send malformed ones,
	// except in the fragments of a stream.
	if !argumentsAreText(b.r) && (!jsontree.Valid(call.Arguments) || call.Arguments == "null") {
		part.Text = wire.Plain("{}")
		if whole := call.Arguments + "}"; sampled && jsontree.Valid(whole) {
			part.Text = wire.Plain(whole)
		}
	}
	b.MayAbandon = b.MayAbandon || scripted.Probe.Stops()
	b.Turn.Parts, b.Calls, b.Intact = append(b.Turn.Parts, part), append(b.Calls, scripted), b.Intact || sampled
}

func (b *builder) appendPart(parts []wire.Part, part scenarios.Part) []wire.Part {
	traits, thinking := b.r.Profile.Traits, b.thinking
	switch {
	case part.Text != "" || part.EmptyText:
		return append(parts, wire.Part{Kind: wire.KindText, Text: wire.Plain(part.Text)})
	case part.Search != "" && traits.ServerTools:
		query := (&jsontree.Writer{}).Raw(`{"query":`).Str(part.Search).Raw("}")
		return append(parts, wire.Part{Kind: wire.KindServerCall, Name: "web_search", Text: wire.Plain(string(query.Buf))})
	case part.Found != "" && traits.ServerTools && traits.ItemPrefixes[wire.KindServerCall] == "":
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

// finish gives the turn its finish reason and its failure.
func (b *builder) finish(more bool) {
	t, out := b.turn, b.Turn
	hasCalls := len(b.Calls) > 0
	if hasCalls && b.thinking.Demanded && b.thinking.Field != "" && out.Count(wire.KindReasoning) == 0 {
		out.Parts = append(b.appendPart(nil, scenarios.Part{Reasoning: unscriptedReasoning}), out.Parts...)
	}
	if b.thinking.Opens && len(out.Parts) > 0 && out.Count(wire.KindReasoning) == 0 {
		out.Parts = slices.Insert(out.Parts, 0, wire.Part{Kind: wire.KindReasoning})
	}
	if hasCalls && b.thinking.Text && b.r.Profile.Traits.ToolPlan {
		api.PlanAsReasoning(out.Parts)
	}
	out.Finish = cmp.Or(t.Finish, out.Finish, wire.FinishStop)
	if hasCalls && (t.Finish == "" || more) {
		out.Finish = wire.FinishCalls
	}
	if last := len(out.Parts) - 1; out.Finish == wire.FinishLength && hasCalls && t.recorded == nil && out.Parts[last].Kind == wire.KindCall {
		arguments := out.Parts[last].Text.String()
		if !b.Intact {
			arguments = strings.ToValidUTF8(arguments[:len(arguments)*3/4], "")
		} else if argumentsAreText(b.r) {
			arguments = jsontree.Unclosed(arguments)
		}
		out.Parts[last].Text = wire.Plain(arguments)
	}
	if t.Error != nil || t.Break == scenarios.BreakError {
		out.Error = new(*cmp.Or(t.Error, &wire.Error{Status: http.StatusInternalServerError}))
		out.Error.Message = cmp.Or(out.Error.Message, http.StatusText(out.Error.Status), "Overloaded")
	}
}

// settle completes the plan, now that the turn and what follows it are known.
func (b *builder) settle(next choice) {
	n, t := b.Node, b.turn
	calls := n.Turn.Calls()
	if n.Whole = len(n.Turn.Parts); t.Break != scenarios.BreakUnfinished {
		n.Whole = max(0, n.Whole-1)
	}
	n.Final, n.BeforePrompt = b.r.Policy.AreFinal(calls), next.turn != nil && next.turn.Prompt != "" && next.turn.prompt != ""
	n.Void = n.Turn.Finish == wire.FinishLength && !n.Endless || len(calls) > 0 && !slices.ContainsFunc(n.Calls, func(call *scenarios.Call) bool { return !call.Invalid })
	n.Void = n.Void && t.recorded == nil
	// A router that is asked more often than its script has answers starts again.
	again := t.script != nil && t.script.finished && t.script.chosen() && len(b.scripts) > 1 && !n.Open() && b.r.Parent == nil
	// A scenario that leaves the tool open cannot know that its call ends the work.
	if n.Final && (next.turn != nil && next.turn.Turn == closing || len(t.calls) > 0 && t.calls[0].Name == "" && !n.Void) || again {
		n.Awaits = false
	}
	// A loop may do without a title or a guardrail that it asked for beside its work.
	n.MayAbandon = n.MayAbandon || n.Failed && b.r.ToolNames == 0 && b.r.Caller == nil && t.script != nil && t.script.chosen() && slices.ContainsFunc(b.scripts, (*script).callsTools)
}
