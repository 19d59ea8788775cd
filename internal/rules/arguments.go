package rules

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

var (
	argumentsDiffer = newFault("arguments-differ", wire.Broken, "a call comes back with other arguments")
	stringsTrimmed  = newFault("strings-trimmed", wire.Advice, "its strings come back without the white space around them")

	argumentsChanged = define(Rule{
		ID: "arguments-changed", About: aboutCalls, Summary: "echoed other arguments than the model sent",
		Why:   "The tool most likely ran on the changed arguments, and the model is told that it asked for them. Key order, spacing, dropped nulls and a schema's defaults do not count.",
		Cause: Parser, Fix: "keep the arguments as the raw JSON that the model sent",
		area: wire.InHistory, phase: echoPhase, faults: []*fault{argumentsDiffer, stringsTrimmed}, check: checkArguments,
	})
)

// A change is a way in which arguments get damaged.
type change struct {
	how, fix string
	cause    Cause
}

var (
	spliced   = change{how: "spliced with another call's", fix: "collect streamed fragments by their index, and begin another call at each new id"}
	cut       = change{how: "cut short", fix: "collect every fragment by its index, and finish a call only when the stream ends"}
	emptied   = change{how: "emptied", fix: "collect every fragment by its index, and finish a call only when the stream ends"}
	doubled   = change{how: "doubled", fix: "append each fragment once, and start from nothing on a retry"}
	twice     = change{how: "encoded twice", fix: "the arguments are JSON already: send them as they came", cause: Serialiser}
	rounded   = change{how: "rounded", fix: "keep the raw JSON; a float64 cannot hold every number"}
	garbled   = change{how: "garbled", fix: "decode whole lines, not each read: a character can be split across reads"}
	malformed = change{how: "made malformed", fix: "append every fragment exactly as it came"}
	altered   = change{how: "changed"}
	trimmed   = change{how: "trimmed"}
)

func checkArguments(p *pass) {
	e := p.echoedOnAnyAPI()
	// With calls added, call-changed names the cause.
	if e == nil || e.invented() != nil {
		return
	}
	var rows table
	var first *wire.Part
	var worst change
	drops := p.dropsCalls()
	for _, call := range e.calls {
		if call.back == nil || p.renamedAsUnrunnable(call) && TellsFailure(p.Parent.Results) {
			continue
		}
		kind, changed := p.argumentChange(e, call)
		// Another tool's arguments are call-changed's to report.
		if kind == altered && call.back.Name != call.said.Name && call.back.Name != "" && !p.renamedAsUnrunnable(call) {
			continue
		}
		another := func(other echoedCall) bool {
			return jsontree.SameArguments(other.said.Text.String(), call.back.Text.String())
		}
		// Calls that were glued into one are call-dropped's to report.
		taken := func(other echoedCall) bool { return other.back == nil && another(other) }
		if !changed || drops && (kind == emptied || slices.ContainsFunc(e.calls[:min(len(e.calls), maxCompared)], taken)) {
			continue
		}
		// --may edit does not excuse giving a call the arguments of its neighbour.
		if (kind == altered || kind == trimmed) && p.Policy.May(Edit, call.said.Name) && !slices.ContainsFunc(e.calls, another) {
			continue
		}
		if !p.req.Stream && strings.Contains(kind.fix, "fragment") {
			kind.fix, kind.cause = "", Serialiser
		}
		if first == nil || worst == trimmed || kind == spliced && worst != spliced {
			first, worst = call.back, kind
		}
		said, back := aroundDifference(call.said.Text.String(), call.back.Text.String())
		rows.add("call", strings.TrimSpace(Excerpt(call.said.ID)+"  "+Excerpt(call.said.Name)))
		rows.add("sent", said)
		rows.add("echoed", back)
	}
	if first != nil {
		if worst == altered && !p.Policy.May(Edit, first.Name) {
			worst.fix = p.rule.Fix + declare("the loop edits them on purpose", Edit, first.Name)
		}
		p.report(violation{
			fault: pick(worst == trimmed, stringsTrimmed, argumentsDiffer), at: first.At, fix: worst.fix, cause: worst.cause,
			message: rows.under("turn %d's arguments come back %s", p.Parent.Step, worst.how),
		})
	}
}

func (p *pass) argumentChange(e *echo, call echoedCall) (_ change, changed bool) {
	said, back := call.said.Text.String(), call.back.Text.String()
	if said == back || jsontree.SameArguments(said, back) {
		return change{}, false
	}
	if jsontree.SameArguments(said, "{}") {
		said = "{}"
	}
	saidDoc, err := jsontree.ParseString(said)
	if err != nil {
		// A loop may repair or replace malformed arguments. A freeform tool's input
		// is not meant to be JSON, so it must come back unchanged.
		return altered, call.said.More().Type != ""
	}
	defer saidDoc.Release()
	backDoc, err := jsontree.ParseString(back)
	if err != nil {
		return e.brokenJSON(call, said, back), true
	}
	defer backDoc.Release()
	if backDoc.Root().Kind() == jsontree.String && jsontree.Same(said, backDoc.Root().Str()) {
		return twice, true
	}
	if saidDoc.Root().Kind() != jsontree.Object {
		return change{}, false
	}
	differences := slices.DeleteFunc(jsontree.Compare(saidDoc.Root(), backDoc.Root()), func(d jsontree.Difference) bool {
		return d.Old == "null" && d.New == "" || d.Old == "" && (d.New == "null" || p.hasDefault(call.said.Name, d))
	})
	switch {
	case len(differences) == 0:
		return change{}, false
	case backDoc.Root().Len() == 0:
		return emptied, true
	case slices.ContainsFunc(differences, sameFloat):
		return rounded, true
	case onlyTrims(differences):
		return trimmed, true
	case strings.Contains(backDoc.Root().Raw(), "\ufffd") || strings.Contains(back, `\ufffd`):
		return garbled, true
	}
	return altered, true
}

// brokenJSON says how valid arguments came to be invalid.
func (e *echo) brokenJSON(call echoedCall, said, back string) change {
	switch {
	case strings.TrimSpace(back) == "":
		return emptied
	case strings.HasPrefix(said, back):
		return cut
	case e.spliced(call):
		return spliced
	case len(back) > len(said) && strings.HasSuffix(back, said):
		return doubled
	}
	return malformed
}

// spliced reports whether a call's copy has grown by another call's arguments.
func (e *echo) spliced(call echoedCall) bool {
	back := call.back.Text.String()
	if len(back) <= len(call.said.Text.String()) || jsontree.Valid(back) {
		return false
	}
	return slices.ContainsFunc(e.calls, func(other echoedCall) bool {
		return other.said != call.said && (other.back == nil || !jsontree.SameArguments(other.said.Text.String(), other.back.Text.String()))
	})
}

// onlyTrims reports whether each difference is white space gone from around a string.
func onlyTrims(differences []jsontree.Difference) bool {
	return !slices.ContainsFunc(differences, func(d jsontree.Difference) bool {
		old, now := jsontree.Strings(d.Old), jsontree.Strings(d.New)
		return len(old) != 1 || len(now) != 1 || strings.TrimSpace(old[0]) != now[0]
	})
}

func sameFloat(d jsontree.Difference) bool {
	old, errOld := strconv.ParseFloat(d.Old, 64)
	new, errNew := strconv.ParseFloat(d.New, 64)
	return errOld == nil && errNew == nil && old == new
}

// hasDefault reports whether an added value is a default in the tool's schema,
// which validators such as zod fill in.
func (p *pass) hasDefault(toolName string, added jsontree.Difference) bool {
	tool := p.req.Tool(toolName)
	if tool == nil {
		return false
	}
	key := jsontext.Pointer(added.Path).LastToken()
	var search func(jsontree.Node) bool
	search = func(node jsontree.Node) bool {
		for name, value := range node.Members() {
			if name == key && jsontree.Same(value.Get("default").Raw(), added.New) || search(value) {
				return true
			}
		}
		return slices.ContainsFunc(slices.Collect(node.Items()), search)
	}
	return api.Inspect(tool.Schema, search)
}
