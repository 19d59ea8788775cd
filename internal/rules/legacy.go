package rules

import (
	"fmt"
	"slices"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

var (
	legacyAnswer  = newFault("legacy-answer", wire.Broken, "a call in tool_calls is answered by a function message")
	currentAnswer = newFault("current-answer", wire.Broken, "a function_call is answered by a tool message")
	legacyTurn    = newFault("legacy-turn", wire.Broken, "tools are declared, but the latest turn or its result is in the legacy form")
	currentTurn   = newFault("current-turn", wire.Broken, "legacy functions are declared, but the latest turn is in the current form")
	legacyHistory = newFault("legacy-history", wire.Advice, "tools are declared, and an earlier turn is in the legacy form")
	bothLists     = newFault("both-lists", wire.Broken, "both tools and legacy functions are declared")
	choiceOfOther = newFault("choice-of-other", wire.Broken, "tool_choice is sent with legacy functions, or legacy function_call with tools")
	idleChoice    = choiceOfOther.variant("idle-choice", wire.Advice, "the same, but the choice is auto")

	_ = define(Rule{
		ID: "half-migrated", Summary: "mixed legacy `functions`, `function_call` or role `function` with the current shapes",
		Why: "The legacy form has no call ids and one call a turn, so results lose their calls and parallel calls are dropped. " +
			"Sent to another API, it is refused or ignored like any foreign shape: see wrong-shape.",
		Cause: Serialiser, Fix: "declare `tools`, echo `tool_calls`, and answer each with role `tool` and its `tool_call_id`",
		area: wire.InHistory, phase: dialectPhase, check: checkMigration,
		faults: []*fault{legacyAnswer, currentAnswer, legacyTurn, currentTurn, legacyHistory, bothLists, choiceOfOther, idleChoice},
	})
)

func checkMigration(p *pass) {
	p.checkLegacyOnOtherAPI()
	current := false
	for i := range p.req.Tools {
		current = current || !p.req.Tools[i].Legacy
	}
	if p.checkMixedHistory(current); p.refused {
		return
	}
	p.area = wire.InChoice
	choice := p.req.Choice
	mixed := pick(choice.Mode == wire.ChoiceAuto, idleChoice, choiceOfOther)
	switch {
	case current && p.req.Legacy:
		p.area = wire.InTools
		p.report(violation{fault: bothLists, within: "/functions", cause: Emitter, message: "this request declares both `tools` and legacy `functions`", fix: "declare every tool in `tools`"})
	case choice.At == 0 || p.count > 0:
	case choice.Legacy && current:
		p.report(violation{
			fault: mixed, at: choice.At, name: "function_call", vars: vars{"list": "functions"}, cause: Emitter,
			message: "`function_call` is the legacy choice, but this request declares `tools`", fix: "use `tool_choice`",
		})
	case !choice.Legacy && p.req.Legacy:
		p.report(violation{
			fault: mixed, at: choice.At, name: "tool_choice", vars: vars{"list": "tools"}, cause: Emitter,
			message: "`tool_choice` is the current choice, but this request declares legacy `functions`", fix: "declare `tools`",
		})
	}
}

func isLegacyName(flaw *wire.Flaw) bool {
	// An SDK's dump of a current message has function_call: null.
	return flaw.Kind == wire.UnknownField && flaw.Got != string(jsontree.Null) && (flaw.Name == "functions" || flaw.Name == "function_call") ||
		flaw.Kind == wire.UnknownRole && flaw.Name == "function"
}

// isLegacy reports whether a shapeError is one of Chat's legacy shapes. A function
// role around this API's own kind of result is not.
func (p *pass) isLegacy(m *shapeError) bool {
	ownResult := func(message wire.Message) bool {
		return message.RoleName == m.Name && len(message.Parts) > 0 && message.Parts[0].Kind == wire.KindResult && message.Parts[0].At != message.At
	}
	return isLegacyName(m.Flaw) && (m.Kind != wire.UnknownRole || !slices.ContainsFunc(p.req.Messages, ownResult))
}

// checkLegacyOnOtherAPI reports the legacy shapes on an API that never had them,
// with whatever else is out of shape in the same areas.
func (p *pass) checkLegacyOnOtherAPI() {
	if !slices.ContainsFunc(p.req.Flaws, func(flaw wire.Flaw) bool { return isLegacyName(&flaw) }) {
		return
	}
	shapeErrors := p.shapeErrors()
	for i := range shapeErrors {
		m := &shapeErrors[i]
		p.legacy[m.area] = p.legacy[m.area] || p.isLegacy(m)
	}
	if shapeErrors = slices.DeleteFunc(shapeErrors, func(m shapeError) bool { return !p.legacy[m.area] }); len(shapeErrors) == 0 {
		return
	}
	p.reportShapeErrors(shapeErrors)
	for _, m := range shapeErrors {
		if m.class != wire.Advice {
			p.failed[m.area] = dialectPhase
		}
	}
}

func (p *pass) checkMixedHistory(current bool) {
	var legacy, modern placed
	// Parts from this offset on belong to the turn in progress.
	latest, previous := 0, wire.RoleUser
	for i, part := range p.parts {
		message := &p.req.Messages[i]
		switch {
		case part.Kind == wire.KindText && message.Role == wire.RoleUser && previous == wire.RoleAssistant:
			latest = message.At
		case part.Kind == wire.KindCall || part.Kind == wire.KindResult:
			if part.Kind == wire.KindCall {
				latest = message.At
			}
			*pick(part.Legacy, &legacy, &modern) = placed{part, i}
		}
		previous = message.Role
	}
	if legacy.Part == nil && !p.req.Legacy || p.reportMixedPair() {
		return
	}
	switch {
	case legacy.Part != nil && legacy.At >= latest && current && !p.req.Legacy:
		p.report(violation{fault: legacyTurn, at: legacy.At, message: "this request declares `tools`, but the latest turn uses legacy " +
			pick(legacy.Kind == wire.KindCall, "`function_call`", "role `function`")})
	case modern.Part != nil && modern.At >= latest && p.req.Legacy && !current:
		p.report(violation{fault: currentTurn, at: modern.At, message: "this request declares legacy `functions`, but the latest turn uses " +
			pick(modern.Kind == wire.KindCall, "`tool_calls`", "role `tool`")})
	case legacy.Part != nil && current && !p.req.Legacy:
		p.report(violation{
			fault: legacyHistory, at: legacy.At, message: "this request declares `tools`, and its history has legacy turns",
			fix: "convert stored turns to `tool_calls` and role `tool`; some models refuse the legacy role",
		})
	}
}

// reportMixedPair reports the first call that is answered in the other form.
func (p *pass) reportMixedPair() bool {
	g := p.pairs()
	for i := range g.calls {
		call := &g.calls[i]
		if call.result.Part == nil || call.Legacy == call.result.Legacy {
			continue
		}
		found := violation{fault: legacyAnswer, at: call.result.At, vars: p.callVars(g.turn(call.group), []*pairedCall{call})}
		found.message = fmt.Sprintf("%s calls with `tool_calls`, but the answer has legacy role `function`", p.turnName(*call))
		if call.Legacy {
			found.fault = currentAnswer
			found.message = fmt.Sprintf("%s calls with legacy `function_call`, but the answer has role `tool`", p.turnName(*call))
		}
		found.message += "\n  " + CallLine(call.Part)
		p.report(found)
		// What else the result lacks is part of the same mistake.
		p.legacy[wire.InHistory] = true
		return true
	}
	return false
}
