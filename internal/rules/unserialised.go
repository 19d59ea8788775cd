package rules

import (
	"fmt"
	"strings"

	"github.com/steptwo/steptwo/stub/wire"
)

var (
	describedResult = newFault("described-result", wire.Broken, "a result is [object Object], [object Promise], or Python's text for a coroutine or generator")

	_ = define(Rule{
		ID: "unserialised-result", About: aboutCalls, Summary: "sent text such as `[object Object]` in place of a tool's output",
		Why:   "An object was turned into a string, or a promise or coroutine was never awaited, so the model learns nothing from the tool.",
		Cause: Serialiser, Fix: "await the tool, and encode what it returns as JSON",
		area: wire.InHistory, phase: echoPhase, faults: []*fault{describedResult}, check: checkUnserialised,
	})
)

// valueNames are what JavaScript and Python print when an object or a pending result is made a string.
var valueNames = []struct{ start, end string }{
	{"[object Object]", ""}, {"[object Promise]", ""}, {"<coroutine object ", ">"}, {"<generator object ", ">"},
}

func checkUnserialised(p *pass) {
	if p.Parent == nil {
		return
	}
	const longest = 200
	for _, result := range p.Parent.Results {
		if len(result.Text.Source()) > longest {
			continue
		}
		text := result.Text.String()
		for _, name := range valueNames {
			if text == name.start || name.end != "" && strings.HasPrefix(text, name.start) && strings.HasSuffix(text, name.end) {
				p.report(violation{fault: describedResult, at: result.At, message: fmt.Sprintf("the result for %s is %s", resultName(result), Excerpt(text))})
				return
			}
		}
	}
}
