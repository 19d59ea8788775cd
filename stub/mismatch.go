package stub

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/ledger"
	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/stub/wire"
)

// checkScripted reports arguments that break their tool's schema by accident.
func (v *visit) checkScripted(c *cue, calls []wire.Call) (ok bool) {
	key := v.History.Tools
	for _, call := range calls {
		key = ledger.MixText(ledger.MixText(key, call.Name), call.Arguments)
	}
	if c.valid.Load() == key {
		return true
	}
	i := -1
	for _, part := range c.content {
		if part.Call == nil {
			continue
		}
		i++
		generated := part.Call.Arguments == "" && len(samplesOf(c.script.Tools, calls[i].Name)) == 0
		if generated || part.Call.Invalid || part.Call.Generate != "" {
			continue
		}
		tool := v.Request.Tool(calls[i].Name)
		if err := schemaOf(tool).Validate(jsontree.Bytes(calls[i].Arguments)); err != nil {
			finding := rules.ScriptMismatch.Finding(0, "scenario %s, turn %d, calls %s with arguments that its schema forbids\n  arguments  %s\n  schema     %v",
				c.name(), c.number+1, rules.Excerpt(tool.Name), rules.Excerpt(calls[i].Arguments), err)
			finding.Path = v.Request.Path(tool.SchemaAt)
			v.report(finding)
			return false
		}
	}
	c.valid.Store(key)
	return true
}

func (v *visit) reportMismatch(c *cue, err error) {
	undeclared, ok := errors.AsType[undeclaredError](err)
	prior := v.Case.Prior
	switch {
	case ok && c.script != nil && c.script.ruledOutBy(v.Request):
		v.reportForced(c)
	case ok && prior != nil && prior.Asked.ToolSet != v.History.ToolSet:
		v.report(rules.ToolsDropped.Finding(0, "the next turn calls %s, which this request no longer declares\n  declared  %s",
			rules.Excerpt(undeclared.tool), toolNames(v.Request)))
	case ok:
		v.report(rules.ScriptMismatch.Finding(0, "%s calls %s, which the request does not declare\n  declared  %s",
			c.name(), rules.Excerpt(undeclared.tool), toolNames(v.Request)))
	default:
		finding := rules.ScriptMismatch.Finding(0, "%v", err)
		finding.Fix = "give the call its arguments, or the tool a sample"
		v.report(finding)
	}
}

// ruledOutBy reports whether tool_choice names tools, and none of the script's.
func (s *script) ruledOutBy(req *wire.Request) bool {
	return len(req.Choice.Names) > 0 && !slices.ContainsFunc(s.named, func(name string) bool { return allowed(req, name) })
}

func (v *visit) reportForced(c *cue) {
	finding := rules.ScriptMismatch.Finding(0, "tool_choice demands a call to %s, which %s does not name",
		cmp.Or(rules.Excerpt(strings.Join(v.Request.Choice.Names, " or ")), "a tool"), c.name())
	finding.Path, finding.Cause = v.Request.Path(v.Request.Choice.At), ""
	finding.Fix = "name that tool in the scenario or with --tool: steptwo calls no other"
	v.report(finding)
}

func toolNames(req *wire.Request) string {
	names := make([]string, len(req.Tools))
	for i, tool := range req.Tools {
		names[i] = cmp.Or(tool.Name, tool.Type)
	}
	const most = 40
	if len(names) > most {
		names = append(names[:most], "…")
	}
	return cmp.Or(phrase.Printable(strings.Join(names, ", ")), "no tools")
}
