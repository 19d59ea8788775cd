package api

import (
	"cmp"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// ReadThinking reads Claude's thinking settings, which Anthropic's API and
// Bedrock Converse both take. Path is where they lie, for [Decoder.SetNested].
func (d *Decoder) ReadThinking(path string, thinking jsontree.Node) {
	if !d.Allow("", thinking, jsontree.Object) {
		return
	}
	d.Reasoning.At = thinking.At()
	d.Reasoning.Mode = wire.ReasoningMode(d.Require("thinking", thinking, "type", jsontree.String).Str())
	if d.Reasoning.Mode == wire.ReasoningOn {
		d.Require("thinking", thinking, "budget_tokens", jsontree.Number)
	}
	for key, value := range thinking.Members() {
		switch {
		case key == "type":
		case key == "budget_tokens":
			d.Reasoning.Budget = value.Int()
		case key == "display" && value.Str() == "summarized":
			d.Reasoning.Summary = true
		default:
			d.SetNested(path, value)
		}
	}
}

// WriteThinking writes the member that [Decoder.ReadThinking] reads, if the
// request has anything to put in it.
func WriteThinking(w *jsontree.Writer, req *wire.Request, path string) {
	reasoning := req.Reasoning
	if reasoning.Mode == "" {
		return
	}
	if reasoning.Mode == wire.ReasoningOn && reasoning.Budget <= 0 {
		// Claude's way to think without a budget.
		reasoning.Mode = wire.ReasoningAdaptive
	}
	w.Key("thinking").Raw(`{"type":`).Str(string(reasoning.Mode))
	if reasoning.Mode == wire.ReasoningOn {
		w.Key("budget_tokens").Int(reasoning.Budget)
	}
	if reasoning.Summary && reasoning.Mode != wire.ReasoningOff {
		w.Raw(`,"display":"summarized"`)
	}
	WriteNested(w, req, path)
	w.Raw("}")
}

// ReadClaudeEffort keeps the effort of an output_config.
func (d *Decoder) ReadClaudeEffort(effort jsontree.Node) {
	d.Reasoning.Effort, d.Reasoning.At = effort.Str(), cmp.Or(d.Reasoning.At, effort.At())
}

// ClaudeEffort returns Claude's nearest word for a reasoning effort.
func ClaudeEffort(effort string) string {
	switch effort {
	case "none":
		return ""
	case "minimal":
		return "low"
	}
	return effort
}
