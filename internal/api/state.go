package api

import (
	"slices"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/mint"
	"github.com/steptwo/steptwo/stub/wire"
)

// Values of a part's Detail.Type that code outside its codec acts on.
const (
	// ItemReference stands for an item that the provider holds.
	ItemReference = "item_reference"
	// ToolPlan marks the text that a request gives as the plan of its calls.
	ToolPlan = "tool_plan"
	// ReasoningContent is the Chat field in which most hosts send reasoning.
	ReasoningContent = "reasoning_content"
	// Compacted stands for all the history before it. Its Text is the provider's
	// summary, which may be encrypted.
	Compacted = "compaction"
)

// IsReference reports whether a part only names an item that the provider holds.
func IsReference(part *wire.Part) bool {
	return part.Detail != nil && part.Detail.Type == ItemReference
}

// IsCompaction reports whether a part stands for the history before it.
func IsCompaction(part *wire.Part) bool {
	return part.Kind == wire.KindOther && part.Detail != nil && part.Detail.Type == Compacted
}

// A Compaction says how a provider summarises a history.
type Compaction struct {
	// Part returns one that holds a summary, with ids from a source.
	Part func(summary string, ids *mint.Source) wire.Part
	// Threshold reads, from a request's setting of this Name, the size in tokens
	// past which the provider compacts unasked, or 0; and whether it then pauses.
	Name      string
	Threshold func(setting jsontree.Node) (tokens int, pause bool)
}

// Unplaced returns copies of a request's system text and tools without their
// byte offsets, which would be wrong in a later request's body.
func Unplaced(system []wire.Part, tools []wire.Tool) ([]wire.Part, []wire.Tool) {
	system, tools = slices.Clone(system), slices.Clone(tools)
	for i := range system {
		system[i].At = 0
	}
	for i := range tools {
		tools[i].At, tools[i].NameAt, tools[i].SchemaAt = 0, 0, 0
	}
	return system, tools
}

// PlanAsReasoning makes reasoning of a turn's text: see [Traits.ToolPlan].
func PlanAsReasoning(parts []wire.Part) {
	for i := range parts {
		if part := &parts[i]; part.Kind == wire.KindText && !part.Text.Empty() {
			part.Kind, part.Detail = wire.KindReasoning, nil
		}
	}
}
