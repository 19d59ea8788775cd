package rules

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/steptwo/steptwo/stub/wire"
)

var (
	nameEmpty      = newFault("name-empty", "", "a tool's name is empty")
	nameTooLong    = newFault("name-too-long", "", "a tool's name is too long")
	nameCharacters = newFault("name-characters", "", "a tool's name has characters other than letters, digits and the allowed punctuation")
	nameStart      = newFault("name-start", "", "a tool's name does not begin with a letter or an underscore")

	_ = define(Rule{
		ID: "bad-tool-name", Summary: "gave a tool a name that the provider does not take",
		Why:   "Names from MCP servers often have dots or slashes, or grow too long with a prefix. Some providers also check the names of calls in the history.",
		Cause: Emitter, Fix: "keep names to 64 letters, digits, underscores and dashes, beginning with a letter",
		area: wire.InTools, phase: namingPhase, faults: []*fault{nameEmpty, nameTooLong, nameCharacters, nameStart}, check: checkToolNames,
	})

	toolRepeated = newFault("tool-repeated", wire.Advice, "two tools have the same name")

	_ = define(Rule{
		ID: "duplicate-tool", Summary: "declared two tools with one name",
		Why:   "A call cannot say which is meant. It often means that the tool list grows at every step.",
		Cause: Emitter, Fix: "declare each tool once, and prefix names that come from different sources",
		area: wire.InTools, phase: namingPhase, faults: []*fault{toolRepeated}, check: checkToolsOnce,
	})

	tooManyTools    = newFault("too-many-tools", "", "there are too many tools")
	toolsRefused    = newFault("tools-refused", "", "the model takes no tools")
	toolsUndeclared = newFault("tools-undeclared", "", "the history has calls or results, and no tool is declared")
	longDescription = newFault("long-description", "", "a tool's description is too long")

	_ = define(Rule{
		ID: "bad-tool-list", Summary: "declared more tools, or fewer, than the provider takes",
		Why:   "Too many tools pile up as MCP servers are added. Too few are sent when a last request, such as one for a summary, has calls in its history and no tool list.",
		Cause: Emitter, Fix: "declare only the tools that the task needs, in every request",
		area: wire.InTools, phase: contentPhase, faults: []*fault{tooManyTools, toolsRefused, toolsUndeclared, longDescription}, check: checkToolList,
	})

	choiceWithoutTools = newFault("choice-without-tools", "", "an option for tools is set, and no tool is declared")
	choiceUndeclared   = newFault("choice-undeclared", wire.Broken, "the choice names a tool that is not declared")
	choiceForced       = newFault("choice-forced", "", "the choice forces a call")
	forcedThinking     = newFault("forced-thinking", "", "the choice forces a call while thinking is on")

	_ = define(Rule{
		ID: "bad-tool-choice", Summary: "made a tool choice that cannot be obeyed",
		Why:   "Usually tool_choice was set once, and the tools, the model or its thinking setting changed later.",
		Cause: Emitter, Fix: "leave the choice to the model, and ask for the tool in the prompt",
		area: wire.InChoice, phase: contentPhase, faults: []*fault{choiceWithoutTools, choiceUndeclared, choiceForced, forcedThinking}, check: checkChoice,
	})
)

func checkToolNames(p *pass) {
	for i := range p.req.Tools {
		if tool := &p.req.Tools[i]; tool.Type == "" && tool.NameAt != 0 {
			p.checkName(tool.Name, "tools", tool.NameAt)
		}
	}
	if p.count > 0 {
		return
	}
	p.area = wire.InHistory
	checked := "."
	for _, call := range p.pairs().calls {
		if p.count == 0 && call.Name != checked && call.message >= 0 && (call.Detail == nil || call.Detail.Type == "") {
			checked = call.Name
			p.checkName(call.Name, "history", call.At)
		}
	}
}

func (p *pass) checkName(name, in string, at int) {
	punctuation, patterned := p.Profile.allows(nameCharacters)
	found := violation{at: at, name: name, in: in, size: len(name)}
	switch {
	case name == "":
		found.fault, found.message = nameEmpty, "is empty"
	case patterned && !madeOf(name, punctuation):
		found.fault, found.message = nameCharacters, "has characters other than "+onlyHas(punctuation)
	case len(name) > p.Profile.limit(nameTooLong):
		found.fault, found.message = nameTooLong, "has "+Count(len(name), "character")
	case name[0] < 'A':
		found.fault, found.message = nameStart, "does not begin with a letter or an underscore"
	}
	if found.fault == nil || !p.wouldReport(found) {
		return
	}
	found.message = fmt.Sprintf("the tool name %q %s", Excerpt(name), found.message)
	if in == "history" {
		found.within, found.cause = p.pointerTo(at, name, "name"), Serialiser
		found.fix = "before a call goes into the history, give it a name that the provider takes"
	}
	p.report(found)
}

func checkToolsOnce(p *pass) {
	if len(p.req.Tools) < 2 {
		return
	}
	p.clearSeen()
	for i := range p.req.Tools {
		tool := &p.req.Tools[i]
		if tool.Name == "" || tool.Nested {
			continue
		}
		if _, repeated := p.seen[tool.Name]; repeated {
			p.report(violation{fault: toolRepeated, at: tool.At, name: tool.Name, message: fmt.Sprintf("%s is declared twice", Excerpt(tool.Name))})
			return
		}
		p.seen[tool.Name] = i
	}
}

func checkToolList(p *pass) {
	tools := p.req.Tools
	if len(tools) == 0 {
		if p.Profile.checks(toolsUndeclared) && !p.req.Remote && len(p.pairs().calls) > 0 {
			p.report(violation{
				fault: toolsUndeclared, at: p.pairs().calls[0].At, message: "the history has calls, but this request declares no tools",
				fix: "declare the tools in every request whose history has calls", rule: pick(p.Parent != nil && p.Parent.Asked.Tools != 0, toolsDropped.ID, ""),
			})
		}
		return
	}
	if len(tools) > p.Profile.limit(tooManyTools) {
		p.report(violation{fault: tooManyTools, at: tools[p.Profile.limit(tooManyTools)].At, size: len(tools), message: "this request declares " + Count(len(tools), "tool")})
	}
	if p.Profile.checks(toolsRefused) && tools[0].Type == "" {
		p.report(violation{fault: toolsRefused, at: tools[0].At, message: Excerpt(p.req.Model) + " takes no tools", fix: "choose a model that calls tools"})
	}
	limit := p.Profile.limit(longDescription)
	for i := 0; i < len(tools) && p.count == 0; i++ {
		if text := tools[i].Description; len(text.Source()) > limit {
			size := utf8.RuneCountInString(text.String())
			p.report(violation{
				fault: longDescription, at: tools[i].At, size: size, fix: "shorten it, and move the rest to the system text",
				message: fmt.Sprintf("the description of %s has %s", Excerpt(tools[i].Name), Count(size, "character")),
			})
		}
	}
}

func checkChoice(p *pass) {
	choice := p.req.Choice
	// A tool list that could not be read says nothing of what was meant.
	if p.failed[wire.InTools] != 0 {
		return
	}
	if len(p.req.Tools) == 0 {
		p.checkOptionsWithoutTools()
		return
	}
	for _, name := range choice.Names {
		if p.req.Tool(name) == nil && !p.hasUnlistedTools() {
			p.report(violation{
				fault: choiceUndeclared, at: choice.At, name: name, in: pick(choice.Mode == wire.ChoiceRequired && len(choice.Names) == 1 && !choice.Legacy, "forced", "allowed"),
				message: fmt.Sprintf("the choice names %s, which this request does not declare", Excerpt(name)), fix: "name a declared tool, or declare this one",
			})
			return
		} else if len(choice.Names) > maxCompared {
			break
		}
	}
	if choice.Mode != wire.ChoiceRequired {
		return
	}
	if p.Profile.checks(choiceForced) {
		p.report(violation{fault: choiceForced, at: choice.At, message: Excerpt(p.req.Model) + " cannot be forced to call a tool"})
	} else if p.Profile.checks(forcedThinking) && p.Profile.Thinking(p.req).Any() {
		p.report(violation{
			fault: forcedThinking, at: choice.At, name: string(p.req.Reasoning.Mode), message: "the choice forces a call while thinking is on",
			fix: "turn thinking off for this request, or leave the choice to the model",
		})
	}
}

// hasUnlistedTools reports whether the provider may know tools that the request does not name.
func (p *pass) hasUnlistedTools() bool {
	return p.req.Remote || p.named("mcp_servers").At != 0 || slices.ContainsFunc(p.req.Tools, func(tool wire.Tool) bool { return tool.Name == "" })
}

func (p *pass) checkOptionsWithoutTools() {
	found := violation{fault: choiceWithoutTools, at: p.req.Choice.At, name: pick(p.req.Choice.Legacy, "function_call", "tool_choice")}
	if found.at == 0 {
		parallel := p.req.Setting(wire.ParallelCalls)
		found.at, found.name = parallel.At, parallel.Name
	}
	if found.at != 0 && p.wouldReport(found) {
		found.vars = vars{"list": pick(p.req.Choice.Legacy, "functions", "tools")}
		found.message, found.fix = fmt.Sprintf("`%s` is set, but this request declares no tools", found.name), "leave it out when there are no tools"
		p.report(found)
	}
}
