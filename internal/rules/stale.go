package rules

import (
	"maps"

	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

var staleCassette = define(Rule{
	ID: "stale-cassette", Summary: "changed a tool's schema, so that a recorded call no longer fits it", Class: wire.Broken,
	Why: "The model would not make that call now, so the replay tests only how the tool fails.",
	Fix: "record the cassette again",
})

// Stale finds a recorded call that fitted its tool as that was declared then,
// and does not fit it now. place says where in the cassette the turn is.
func (c *Case) Stale(then *conversation.History, turn *wire.Turn, cassette, place string) *wire.Finding {
	if then.Tools == c.Tools || c.Policy.Allows(staleCassette) {
		return nil
	}
	for _, call := range turn.Calls() {
		was, is := then.Request.Tool(call.Name), c.Request.Tool(call.Name)
		if was == nil || is == nil || is.Type != "" || was.Schema == is.Schema {
			continue
		}
		// APIs write one schema in different ways: strict mode requires what is optional elsewhere.
		if then.API != c.API && maps.Equal(parameterNames(was.Schema), parameterNames(is.Schema)) {
			continue
		}
		if flaw := ArgumentsFlaw(call.Arguments, is.Schema); flaw != "" && ArgumentsFlaw(call.Arguments, was.Schema) == "" {
			finding := staleCassette.Finding(0, "%s was recorded with another schema for %s\n  recorded in  %s\n  arguments    %s\n  they now     %s",
				cassette, Excerpt(call.Name), place, Excerpt(call.Arguments), flaw)
			finding.Path, finding.Fix = c.Request.Path(is.SchemaAt), "record "+cassette+" again"
			return &finding
		}
	}
	return nil
}

// parameterNames returns those of a schema's properties, at any depth.
func parameterNames(jsonSchema string) map[string]bool {
	names := map[string]bool{}
	var walk func(n jsontree.Node, named bool)
	walk = func(n jsontree.Node, named bool) {
		for key, value := range n.Members() {
			if named {
				names[key] = true
			}
			walk(value, !named && key == "properties")
		}
		for item := range n.Items() {
			walk(item, false)
		}
	}
	if doc, err := jsontree.ParseString(jsonSchema); err == nil {
		defer doc.Release()
		walk(doc.Root(), false)
	}
	return names
}
