package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/schema"
	"github.com/steptwo/steptwo/stub/wire"
)

// These rules need the output of one part of a loop, which only Go tests have.
var (
	misparsed = define(Rule{
		ID: "misparsed", Summary: "has a parser that returned a different turn from the one that the stub sent", Class: wire.Broken, Cause: Parser,
		Why: "Whatever the parser loses or changes is lost to the tools and to the history.",
		Fix: "keep every part, join fragments by index, and return an error for a stream that is not whole",
	})
	DefinitionChanged = define(Rule{
		ID: "definition-changed", Summary: "has an emitter that changed or left out a tool's definition", Class: wire.Broken, Cause: Emitter,
		Why: "The model writes arguments for the schema that it sees, not for the one that the tool has.",
		Fix: "carry each tool's name, description and schema into its definition",
	})
)

// CheckParsed compares what a parser returned with the turn that was sent.
func CheckParsed(sent *wire.Exchange, got *wire.Turn, err error) (_ wire.Finding, wrong bool) {
	var problem string
	switch reported := err != nil || got != nil && got.Error != nil; {
	case sent.Turn == nil || sent.Broken && reported:
	case sent.Broken:
		problem = "broke off, and the parser returned no error"
	case err != nil && stopsShort(sent.Turn.Finish):
		// A parser may tell of these by an error.
	case err != nil:
		problem = "was whole, and the parser returned an error: " + err.Error()
	case got == nil:
		problem = "was whole, and the parser returned no turn"
	default:
		problem = differenceOf(sent.Turn, got)
	}
	return misparsed.Finding(sent.Step, "turn %d %s", sent.Step, problem), problem != ""
}

func stopsShort(finish wire.Finish) bool {
	return finish == wire.FinishLength || finish == wire.FinishRefusal
}

func contrast(what, sent, parsed string) string {
	sent, parsed = aroundDifference(sent, parsed)
	return fmt.Sprintf("was parsed with %s\n  sent    %s\n  parsed  %s", what, sent, parsed)
}

// differenceOf describes the first thing that a loop needs and a parser lost, or returns "".
func differenceOf(sent, got *wire.Turn) string {
	if problem := differenceInCalls(sent, got.Calls()); problem != "" {
		return problem
	}
	// Parsers join and trim blocks of text as they please.
	squeezed := func(turn *wire.Turn, kind wire.Kind) (text string) {
		for i := range turn.Parts {
			if turn.Parts[i].Kind == kind {
				text += turn.Parts[i].Text.String()
			}
		}
		return strings.Join(strings.Fields(text), "")
	}
	if squeezed(sent, wire.KindText) != squeezed(got, wire.KindText) {
		return contrast("other text", sent.Text(), got.Text())
	}
	if want, have := squeezed(sent, wire.KindReasoning), squeezed(got, wire.KindReasoning); want != have {
		return contrast("other reasoning", want, have)
	}
	for _, part := range sent.Parts {
		kept := func(p wire.Part) bool {
			return p.Signature != "" && (p.Signature == part.Signature || p.Signature == part.More().Reissued)
		}
		if part.Signature != "" && !slices.ContainsFunc(got.Parts, kept) {
			return "was parsed without the signature " + Excerpt(part.Signature)
		}
	}
	// Whether there are calls shows in the calls, so only other endings need telling.
	if (stopsShort(sent.Finish) || sent.Finish == wire.FinishPause) && got.Finish != sent.Finish {
		return contrast("another Finish", string(sent.Finish), string(got.Finish))
	}
	return ""
}

func differenceInCalls(turn *wire.Turn, got []wire.Call) string {
	sent := turn.Calls()
	if turn.Finish == wire.FinishLength && len(got) == len(sent)-1 {
		// The cut call may be left out.
		sent = sent[:len(got)]
	}
	if len(sent) != len(got) {
		var rows strings.Builder
		for i, call := range slices.Concat(sent, got) {
			label := "sent  "
			if part := call.Part(); i < 12 {
				if i >= len(sent) {
					label = "parsed"
				}
				fmt.Fprintf(&rows, "\n  %s  %s", label, CallLine(&part))
			}
		}
		return fmt.Sprintf("made %s, and was parsed with %d%s", Count(len(sent), "call"), len(got), &rows)
	}
	for i, call := range sent {
		switch {
		case call.Name != got[i].Name:
			return contrast(fmt.Sprintf("another name for call %d", i+1), call.Name, got[i].Name)
		case call.ID != "" && call.ID != got[i].ID:
			return contrast(fmt.Sprintf("another id for call %d", i+1), call.ID, got[i].ID)
		case !jsontree.SameArguments(call.Arguments, got[i].Arguments) && (turn.Finish != wire.FinishLength || i < len(sent)-1):
			return contrast(fmt.Sprintf("other arguments for call %d", i+1), call.Arguments, got[i].Arguments)
		}
	}
	return ""
}

// CheckDeclared compares the tools in a request with those that an emitter was given.
func CheckDeclared(tools []wire.Tool, req *wire.Request) (_ wire.Finding, wrong bool) {
	for _, tool := range tools {
		declared := req.Tool(tool.Name)
		if declared == nil {
			return DefinitionChanged.Finding(1, "%s is not declared", Excerpt(tool.Name)), true
		}
		problem := differenceInSchemas(tool.Schema, declared.Schema)
		if !strings.Contains(declared.Description.String(), strings.TrimSpace(tool.Description.String())) {
			problem = "has lost its description"
		}
		if problem != "" {
			finding := DefinitionChanged.Finding(1, "%s %s", Excerpt(tool.Name), problem)
			finding.Path = req.Path(declared.At)
			return finding, true
		}
	}
	return wire.Finding{}, false
}

// differenceInSchemas compares by example, since an emitter may rightly rewrite
// a schema into its provider's dialect.
func differenceInSchemas(given, declared string) string {
	own := schema.Compile(jsontree.Bytes(given))
	for _, flavour := range []schema.Flavour{schema.Plain, schema.Empty} {
		example, err := schema.Compile(jsontree.Bytes(declared)).Example(0, flavour)
		if err != nil {
			continue
		}
		// Strict mode spells an optional property as one that may be null.
		if err := own.Validate(example); err != nil && !strings.Contains(string(example), "null") {
			return fmt.Sprintf("is declared with a schema that allows what the tool's own does not\n  arguments  %s\n  schema     %v", Excerpt(string(example)), err)
		}
	}
	return ""
}
