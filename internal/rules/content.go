package rules

import (
	"fmt"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

var (
	emptyMessage = newFault("empty-message", "", "a message has no content")
	emptyText    = newFault("empty-text", "", "a text block is empty")
	blankText    = newFault("blank-text", "", "a message holds nothing but white space")
	blankSystem  = newFault("blank-system", "", "the system text is white space")
	emptyFailure = newFault("empty-failure", "", "a result is marked as a failure and has no content")

	_ = define(Rule{
		ID: "empty-content", Summary: "sent an empty message, text or error",
		Why:   "Some providers refuse empty content. It is easy to miss, since it arises only when the model makes calls without text, or a tool fails without a message.",
		Cause: Serialiser, Fix: "leave out text that is empty, and messages that have nothing else",
		area: wire.InHistory, phase: contentPhase, faults: []*fault{emptyMessage, emptyText, blankText, blankSystem, emptyFailure}, check: checkEmpty,
	})

	imageInResult     = newFault("image-in-result", "", "a result holds an image")
	textBesideResult  = newFault("text-beside-result", "", "a message holds both results and other content")
	textBesideCall    = newFault("text-beside-call", "", "a message holds both calls and text, and the text is not in tool_plan")
	imageRefused      = newFault("image-refused", "", "a message holds an image")
	unparsedArguments = newFault("unparsed-arguments", "", "a call's arguments are not JSON")

	_ = define(Rule{
		ID: "bad-content", Summary: "put content in a call or beside a result that the provider does not take there",
		Why:   "Some providers refuse an image in a result, text beside results, or arguments that are not JSON. These arise only when a tool returns an image, the user interrupts, or a call is cut short.",
		Cause: Serialiser, Fix: "keep results to text, and send anything else in a later user message",
		area: wire.InHistory, phase: contentPhase, faults: []*fault{imageInResult, textBesideResult, textBesideCall, imageRefused, unparsedArguments}, check: checkContent,
	})
)

func checkEmpty(p *pass) {
	for i := range p.req.System {
		if part := &p.req.System[i]; part.Kind == wire.KindText && part.Text.Blank() && p.count == 0 {
			p.report(violation{fault: blankSystem, at: part.At, message: "the system text is blank", fix: "leave the system text out when there is none"})
		}
	}
	messages := p.req.Messages
	// An empty last turn is a prefill of nothing.
	if n := len(messages); n > 0 && messages[n-1].Role == wire.RoleAssistant {
		messages = messages[:n-1]
	}
	for i := 0; i < len(messages) && p.count == 0; i++ {
		if found := p.emptiness(&messages[i]); found.fault != nil {
			found.in = messages[i].Role.String()
			p.report(found)
		}
	}
}

func (p *pass) emptiness(message *wire.Message) violation {
	var blank *wire.Part
	worded := false
	for i := range message.Parts {
		switch part := &message.Parts[i]; {
		case part.Kind == wire.KindResult && part.IsError && part.Text.Empty() && len(part.More().Content) == 0:
			return violation{fault: emptyFailure, at: part.At, message: "this result reports a failure and has no content", fix: "say what went wrong in the result", cause: Dispatcher}
		case part.Kind != wire.KindText:
			worded = true
		case part.Text.Empty() && part.At > 0 && p.req.Body[part.At] == '"':
			return violation{fault: emptyMessage, at: part.At, message: "this message has no content"}
		case part.Text.Empty():
			return violation{fault: emptyText, at: part.At, message: "this text block is empty"}
		case !worded && isBlank(part.Text):
			blank = part
		default:
			worded = true
		}
	}
	switch {
	case len(message.Parts) == 0:
		return violation{fault: emptyMessage, at: message.At, message: "this message has no content"}
	case blank != nil && !worded:
		return violation{fault: blankText, at: blank.At, message: "this message holds nothing but white space"}
	}
	return violation{}
}

// isBlank is [wire.Text.Blank], with a quick answer for text that begins with a word.
func isBlank(text wire.Text) bool {
	source := text.Source()
	return source == "" || !alphanumeric[source[0]] && text.Blank()
}

func checkContent(p *pass) {
	parsed, apart := p.Profile.checks(unparsedArguments), p.Profile.checks(textBesideResult)
	planned, blind := p.Profile.checks(textBesideCall), p.Profile.checks(imageRefused)
	for i, part := range p.parts {
		switch {
		case p.count > 0:
			return
		case part.Kind == wire.KindText && planned && part.More().Type != api.ToolPlan && !part.Text.Empty() && hasKind(p.req.Messages[i].Parts, wire.KindCall):
			p.report(violation{fault: textBesideCall, at: part.At, message: "this message holds both calls and text", fix: "send the text of a turn with calls as its `" + api.ToolPlan + "`"})
		case part.Kind == wire.KindMedia && blind && api.MediaClass(part.More()) == "image":
			p.report(violation{fault: imageRefused, at: part.At, message: Excerpt(p.req.Model) + " cannot read images", fix: "describe the image in text, or use a model that can see"})
		case part.Kind == wire.KindCall && parsed && part.Detail == nil && !jsontree.Valid(part.Text.String()):
			p.report(violation{
				fault: unparsedArguments, at: part.At, message: fmt.Sprintf("the arguments of this call are not JSON\n  %s", strings.TrimSpace(CallLine(part))),
				fix: "put {} in the history for arguments that do not parse, and report the failure in the result",
			})
		case part.Kind != wire.KindResult:
		case apart && part == &p.req.Messages[i].Parts[0] && hasKind(p.req.Messages[i].Parts, wire.KindText):
			p.report(violation{fault: textBesideResult, at: p.req.Messages[i].At, message: "this message holds both results and text"})
		case part.Detail != nil:
			for j := range part.Detail.Content {
				if inner := &part.Detail.Content[j]; inner.Kind == wire.KindMedia && p.count == 0 && api.MediaClass(inner.More()) == "image" {
					p.report(violation{fault: imageInResult, at: inner.At, message: "this result holds an image"})
				}
			}
		}
	}
}
