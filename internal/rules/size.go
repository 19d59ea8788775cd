package rules

import (
	"fmt"
	"unicode/utf8"

	"github.com/steptwo/steptwo/stub/wire"
)

var (
	bodyTooLarge    = newFault("body-too-large", "", "the request has too many bytes")
	tooManyMessages = newFault("too-many-messages", "", "the history has too many messages")
	resultTooLong   = newFault("result-too-long", "", "a result's text has too many characters")

	_ = define(Rule{
		ID: "too-large", Summary: "sent more than the provider takes in one request",
		Why:   "One large result, or a run of screenshots, stays in the history, so every later request fails too.",
		Cause: Loop, Fix: "trim the history, and replace old images and files by references",
		area: wire.InHistory, phase: contentPhase, faults: []*fault{bodyTooLarge, tooManyMessages, resultTooLong}, check: checkSize,
	})
)

func checkSize(p *pass) {
	if size := len(p.req.Body); size > p.Profile.limit(bodyTooLarge) {
		p.report(violation{fault: bodyTooLarge, size: size, message: "this request has " + Count(size, "byte")})
	} else if size := len(p.req.Messages); size > p.Profile.limit(tooManyMessages) {
		p.report(violation{fault: tooManyMessages, at: p.req.Messages[size-1].At, size: size, message: "this history has " + Count(size, "message")})
	}
	limit := p.Profile.limit(resultTooLong)
	if len(p.req.Body) <= limit {
		return
	}
	for _, part := range p.parts {
		if part.Kind != wire.KindResult || len(part.Text.Source()) <= limit || len(part.More().Content) > 0 {
			continue
		}
		size := utf8.RuneCountInString(part.Text.String())
		p.report(violation{
			fault: resultTooLong, at: part.At, size: size, message: fmt.Sprintf("this result has %d characters", size),
			fix: "cut a tool's output to a size that the model can use", cause: Dispatcher,
		})
	}
}
