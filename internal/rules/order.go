package rules

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/steptwo/steptwo/stub/wire"
)

var (
	opensWithModel   = newFault("opens-with-model", "", "the history opens with the model's turn")
	opensWithCall    = newFault("opens-with-call", "", "the history opens with a call")
	callAfterModel   = newFault("call-after-model", "", "a message with calls follows another message of the model's that has none")
	endsWithModel    = newFault("ends-with-model", "", "the history ends with the model's turn")
	textAfterCalls   = newFault("text-after-calls", "", "the model's message ends with text, after its calls")
	systemFirst      = newFault("system-first", "", "the history opens with a system message")
	systemAfter      = newFault("system-after", "", "a system message follows a message with one of these roles")
	systemBeforeUser = newFault("system-before-user", "", "a system message comes straight before a user message")
	roleUnsupported  = newFault("role-unsupported", "", "a message has one of these roles")

	_ = define(Rule{
		ID: "message-order", Summary: "sent a role at a place where the provider does not take it",
		Why:   "Some providers demand that a history begins and ends with the user. Trimming can leave the model's turn first, and asking again after a final answer leaves it last.",
		Cause: Loop, Fix: "open and end the history with a user message or results",
		area: wire.InHistory, phase: contentPhase, check: checkOrder,
		faults: []*fault{opensWithModel, opensWithCall, callAfterModel, endsWithModel, textAfterCalls, systemFirst, systemAfter, systemBeforeUser, roleUnsupported},
	})

	serverCallOpen     = newFault("server-call-open", "", "a user message follows a server tool's call that has no result yet")
	serverToolGone     = newFault("server-tool-gone", "", "a server tool's call has no result, and no server tool is declared")
	serverResultOrphan = newFault("server-result-orphan", "", "a server tool's result has no call before it")

	_ = define(Rule{
		ID: "unpaired-server-call", About: aboutCalls, Summary: "sent a server tool's call without its result, or its result without the call",
		Why:   "The provider runs a server tool itself, and may send the result only in its next reply. Until then, the loop may add only the results of its own tools.",
		Cause: Serialiser, Fix: "echo the turn whole, with the same tools, and add only results until the provider has answered its call",
		area: wire.InHistory, phase: contentPhase, faults: []*fault{serverCallOpen, serverToolGone, serverResultOrphan}, check: checkServerCalls,
	})
)

func checkOrder(p *pass) {
	messages := p.req.Messages
	if len(messages) == 0 {
		return
	}
	if first := &messages[0]; first.Role == wire.RoleAssistant && !p.req.Remote {
		p.report(violation{
			fault: pick(hasKind(first.Parts, wire.KindCall) && p.Profile.checks(opensWithCall), opensWithCall, opensWithModel), at: first.At,
			message: "the history opens with the model's turn", fix: "when trimming the history, keep a user message first",
			rule: pick(p.lostPrompt(), historyDropped.ID, ""),
		})
	}
	for i := 0; i < len(messages) && p.count == 0; i++ {
		if messages[i].Role == wire.RoleSystem {
			p.checkSystemPlace(i)
		}
	}
	for i := 0; i < len(messages) && p.count == 0 && p.Profile.checks(roleUnsupported); i++ {
		if found := (violation{fault: roleUnsupported, at: messages[i].At, within: "/role", name: messages[i].RoleName}); p.wouldReport(found) {
			found.message, found.fix = fmt.Sprintf("%s does not take the role `%s`", Excerpt(p.req.Model), found.name), "send this content under another role, or in the request's own field for it"
			p.report(found)
		}
	}
	if last := &messages[len(messages)-1]; p.count == 0 && last.Role == wire.RoleAssistant && !last.Prefix && isPrefill(last.Parts) {
		p.report(violation{
			fault: endsWithModel, at: last.At, message: "the history ends with the model's turn",
			fix: "stop after a turn that makes no calls; to steer the reply, use the prompt or an output schema",
		})
	}
	if p.count == 0 && p.Profile.checks(textAfterCalls) {
		p.checkTextAfterCalls()
	}
	for i := 1; i < len(messages) && p.count == 0 && p.Profile.checks(callAfterModel); i++ {
		if before := &messages[i-1]; before.Role == wire.RoleAssistant && !hasKind(before.Parts, wire.KindCall) && hasKind(messages[i].Parts, wire.KindCall) {
			p.report(violation{
				fault: callAfterModel, at: messages[i].At, message: "this message with calls follows another of the model's",
				fix: "keep a turn's text and calls in one message", cause: Serialiser,
			})
		}
	}
}

// checkTextAfterCalls leaves a loop alone that may be echoing the order that it
// was served. Turns before the parent were judged when they first came back.
func (p *pass) checkTextAfterCalls() {
	if p.Forgotten || p.Parent != nil && (p.Parent.Turn == nil || endsAfterCalls(p.Parent.Turn.Parts)) {
		return
	}
	messages := p.req.Messages
	for i := 0; i+1 < len(messages); i++ {
		parts := messages[i].Parts
		if messages[i].Role != wire.RoleAssistant || !endsAfterCalls(parts) || messages[i+1].Role == wire.RoleAssistant {
			continue
		}
		var ids []string
		echoes := p.Parent == nil
		for j := range parts {
			if parts[j].Kind == wire.KindCall {
				ids, echoes = append(ids, parts[j].ID), echoes || slices.Contains(p.Parent.Echo, &parts[j])
			}
		}
		if echoes {
			p.report(violation{
				fault: textAfterCalls, at: parts[len(parts)-1].At, vars: vars{"ids": strings.Join(ids, ", "), "next": strconv.Itoa(i + 1)},
				message: "this text comes between the model's calls and their results", fix: "keep a turn's parts in the order that they came in, with its text before its calls", cause: Serialiser,
			})
			return
		}
	}
}

func endsAfterCalls(parts []wire.Part) bool {
	return len(parts) > 1 && parts[len(parts)-1].Kind == wire.KindText && hasKind(parts, wire.KindCall)
}

// isPrefill reports whether a last turn has only text and reasoning. One with a server
// tool's call was paused by the provider, and one with calls is for unanswered-call.
func isPrefill(parts []wire.Part) bool {
	for i := range parts {
		if kind := parts[i].Kind; kind != wire.KindText && kind != wire.KindReasoning {
			return false
		}
	}
	return len(parts) > 0
}

func (p *pass) checkSystemPlace(i int) {
	messages := p.req.Messages
	// One without content only changes settings, and may stand anywhere.
	if len(messages[i].Parts) == 0 {
		return
	}
	found := violation{at: messages[i].At, fix: "put system text in the request's own field for it, or straight after a user message"}
	if i == 0 {
		found.fault, found.message = systemFirst, "the history opens with a system message"
		found.fix = "put the system text in the request's own field for it"
		p.report(found)
		return
	}
	before := &messages[i-1]
	found.fault, found.name = systemAfter, before.Role.String()
	if n := len(before.Parts); (n == 0 || before.Parts[n-1].Kind != wire.KindServerResult) && p.wouldReport(found) {
		found.message = "a system message follows " + withArticle(found.name) + " message"
		p.report(found)
	} else if i+1 < len(messages) && messages[i+1].Role == wire.RoleUser {
		found.fault, found.message = systemBeforeUser, "a system message comes straight before a user message"
		p.report(found)
	}
}

func checkServerCalls(p *pass) {
	p.clearSeen()
	open := p.seen
	for i, part := range p.parts {
		switch {
		case part.Kind == wire.KindServerCall:
			open[part.ID] = i
		case part.Kind == wire.KindServerResult:
			if _, called := open[part.ID]; !called && p.excusesID(part.ID, false) {
				return
			} else if !called {
				p.report(violation{
					fault: serverResultOrphan, at: part.At, name: part.Name, vars: vars{"id": part.ID},
					message: fmt.Sprintf("the %s result for %s has no call before it", Excerpt(part.Name), Excerpt(part.ID)),
				})
				return
			}
			delete(open, part.ID)
		case len(open) > 0 && p.req.Messages[i].Role == wire.RoleUser && (part.Kind == wire.KindText || part.Kind == wire.KindMedia):
			p.reportOpenServerCall(serverCallOpen, "the user speaks")
			return
		}
	}
	if len(open) == 0 || p.hasUnlistedTools() {
		return
	}
	for i := range p.req.Tools {
		if p.req.Tools[i].Type != "" {
			return
		}
	}
	p.reportOpenServerCall(serverToolGone, "its tool is dropped")
}

// reportOpenServerCall reports the first call that is left in seen.
func (p *pass) reportOpenServerCall(f *fault, event string) {
	for i, part := range p.parts {
		if at, open := p.seen[part.ID]; open && at == i && part.Kind == wire.KindServerCall {
			p.report(violation{
				fault: f, at: part.At, name: part.Name, vars: vars{"id": part.ID},
				message: fmt.Sprintf("the provider's call %s has no result when %s", CallLine(part), event),
			})
			return
		}
	}
}
