package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/stub/wire"
)

var (
	resultMistyped = newFault("result-mistyped", wire.Broken, "a result's type does not go with its call's type")
	resultPlain    = newFault("result-plain", wire.Advice, "a function's result answers another kind of call, and the provider is known to accept that")
	callMistyped   = newFault("call-mistyped", wire.Broken, "a call comes back as another kind of call")

	_ = define(Rule{
		ID: "wrong-call-type", About: aboutCalls, Summary: "used the wrong type of call or result for a freeform or built-in tool",
		Why:   "Each kind of tool has its own types of call and result. A loop that knows only functions loses the output's structure, or has the request refused.",
		Cause: Serialiser, Fix: "echo each call under its own type, and answer it with the result type that goes with it",
		area: wire.InHistory, phase: contentPhase, faults: []*fault{resultMistyped, resultPlain, callMistyped}, check: checkCallTypes,
	})

	besideCache = newFault("beside-cache", "", "a request names a cache, and has system text, tools or a tool choice of its own")

	_ = define(Rule{
		ID: "beside-cache", Summary: "sent system text, tools or a tool choice together with a cached prompt",
		Why:   "With Gemini's cachedContent, the cache is the start of the prompt. The request may add only messages to it.",
		Cause: Emitter, Fix: "put the system text, tools and tool choice in the cache, and leave them out of the request",
		area: wire.InSettings, phase: contentPhase, faults: []*fault{besideCache}, check: checkBesideCache,
	})
)

func checkCallTypes(p *pass) {
	traits := p.Profile.Traits
	if len(traits.ClientTools) == 0 {
		return
	}
	for _, call := range p.pairs().calls {
		if call.result.Part == nil || call.Detail == nil && call.result.Detail == nil {
			continue
		}
		kind, got := cmp.Or(traits.ClientCall(call.More().Type), &api.ClientTool{}), call.result.More().Type
		if got == kind.Result || got != "" && !slices.ContainsFunc(traits.ClientTools, func(other api.ClientTool) bool { return other.Result == got }) {
			continue
		}
		plain := p.word(api.MeansResult, "result")
		p.report(violation{
			fault: pick(got == "" && kind.TakesPlain, resultPlain, resultMistyped), at: call.result.At, fix: "answer it with " + withArticle(cmp.Or(kind.Result, plain)),
			message: fmt.Sprintf("%s answers %s\n  call  %s", withArticle(cmp.Or(got, plain)), withArticle(cmp.Or(kind.Call, p.word(api.MeansCall, "call"))), CallLine(call.Part)),
		})
		return
	}
	if p.Parent == nil || !slices.ContainsFunc(p.Parent.Turn.Parts, func(said wire.Part) bool { return traits.ClientCall(said.More().Type) != nil }) || p.fullEcho() == nil {
		return
	}
	for _, call := range p.fullEcho().calls {
		if said, back := call.said.More().Type, call.back.More().Type; said != back && p.req.Tool(call.said.Name) != nil && p.req.Tool(call.said.Name).Type != "" {
			p.report(violation{fault: callMistyped, at: call.back.At, message: fmt.Sprintf(
				"turn %d's %s comes back as a %s\n  call  %s", p.Parent.Step, cmp.Or(said, "call"), cmp.Or(back, p.word(api.MeansCall, "call")), CallLine(call.said))})
			return
		}
	}
}

func checkBesideCache(p *pass) {
	if req := p.req; req.CacheName != "" {
		// Whatever was filled in from the cache has the offset 0.
		at := req.Choice.At
		for i := range req.Tools {
			at = max(at, req.Tools[i].At)
		}
		for i := range req.System {
			at = max(at, req.System[i].At)
		}
		if at != 0 {
			p.report(violation{fault: besideCache, at: at, message: fmt.Sprintf("the request names the cache %s, and sends system text, tools or a tool choice too", Excerpt(req.CacheName))})
		}
	}
}
