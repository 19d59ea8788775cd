package stub

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/schema"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// errNoRoom marks a call that the loop's tools give no way to make, so that
// its scenario does not apply.
var errNoRoom = schema.ErrNoRoom

// An undeclaredError says that a script calls a tool that the request lacks.
type undeclaredError struct{ tool string }

func (e undeclaredError) Error() string { return "the request does not declare " + e.tool }

var flavours = map[scenarios.Generate]schema.Flavour{
	scenarios.GenerateUnicode:    schema.Unicode,
	scenarios.GenerateLong:       schema.Long,
	scenarios.GenerateBigInteger: schema.BigInteger,
	scenarios.GenerateRepeated:   schema.RepeatedDigits,
	scenarios.GenerateEmpty:      schema.Empty,
	scenarios.GenerateBlank:      schema.Empty,
	scenarios.GenerateJSONNull:   schema.Empty,
	scenarios.GenerateMistyped:   schema.Invalid,
}

// makeCalls gives each of a cue's calls a tool and arguments. The first call is
// the script's nth, plus extra, which keeps generated arguments distinct.
func (c *cue) makeCalls(req *wire.Request, extra int) ([]wire.Call, error) {
	calls := make([]wire.Call, 0, c.calls)
	for _, part := range c.content {
		if part.Call == nil {
			continue
		}
		scripted := *part.Call
		if scripted.SameTool && len(calls) > 0 {
			scripted.Name = calls[len(calls)-1].Name
		}
		call, err := c.makeCall(req, &scripted, c.callsBefore+len(calls)+extra)
		if err != nil {
			return nil, err
		}
		calls = append(calls, call)
	}
	return calls, nil
}

func (c *cue) makeCall(req *wire.Request, scripted *scenarios.Call, n int) (wire.Call, error) {
	call := wire.Call{ID: scripted.ID, Name: scripted.Name, Arguments: scripted.Arguments}
	var tools []scenarios.Tool
	if c.script != nil {
		tools = c.script.Tools
	}
	if call.Name != "" {
		tool := req.Tool(call.Name)
		var err error
		switch {
		case tool == nil && !scripted.Invalid:
			err = undeclaredError{call.Name}
		case tool == nil && call.Arguments == "":
			call.Arguments = "{}"
		case call.Arguments == "":
			call.Arguments, err = makeArguments(tool, samplesOf(tools, call.Name), scripted.Generate, n)
		}
		return call, err
	}
	// Calls take the tools in rotation, passing over those that do not suit.
	var firstErr error
	for i := range tools {
		named := tools[(n+i)%len(tools)]
		tool := req.Tool(named.Name)
		if tool == nil || !allowed(req, named.Name) {
			continue
		}
		var err error
		if call.Name = named.Name; scripted.Arguments == "" {
			call.Arguments, err = makeArguments(tool, named.Samples, scripted.Generate, n)
		}
		if err == nil {
			return call, nil
		}
		if firstErr == nil {
			firstErr = err
		}
	}
	if firstErr == nil {
		firstErr = undeclaredError{strings.Join(c.script.named, " or ")}
	}
	return call, firstErr
}

// allowed reports whether a request's tool_choice lets the model call a tool.
func allowed(req *wire.Request, name string) bool {
	return len(req.Choice.Names) == 0 || slices.Contains(req.Choice.Names, name)
}

func samplesOf(tools []scenarios.Tool, name string) []string {
	if i := slices.IndexFunc(tools, func(t scenarios.Tool) bool { return t.Name == name }); i >= 0 {
		return tools[i].Samples
	}
	return nil
}

func makeArguments(tool *wire.Tool, samples []string, kind scenarios.Generate, n int) (string, error) {
	flavour, special := flavours[kind]
	var arguments string
	switch {
	case tool.Strict && (kind == scenarios.GenerateMistyped || kind == scenarios.GenerateMalformed):
		return "", fmt.Errorf("%w for %s arguments: %s is strict, so the provider would not send them", errNoRoom, kind, tool.Name)
	case len(samples) > 0 && special:
		// Samples are given for tools that must not be run on anything else.
		return "", fmt.Errorf("%w for %s arguments: %s is called only with its samples", errNoRoom, kind, tool.Name)
	case len(samples) > 0:
		arguments = samples[n%len(samples)]
	default:
		example, err := schemaOf(tool).Example(n, flavour)
		if errors.Is(err, errNoRoom) {
			return "", fmt.Errorf("%s: %w", tool.Name, err)
		} else if err != nil {
			return "", fmt.Errorf("no arguments could be made for %s (%w): give a sample, as in --tool '%s={…}'", tool.Name, err, tool.Name)
		}
		arguments = string(example)
	}
	switch kind {
	case scenarios.GenerateMalformed:
		return strings.TrimSuffix(strings.TrimSuffix(strings.TrimSpace(arguments), "}"), `"`), nil
	case scenarios.GenerateBlank:
		return "", nil
	case scenarios.GenerateJSONNull:
		return "null", nil
	}
	return arguments, nil
}

func schemaOf(tool *wire.Tool) *schema.Schema { return schema.Compile(jsontree.Bytes(tool.Schema)) }
