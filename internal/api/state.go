package api

import "github.com/steptwo/steptwo/stub/wire"

// Values of a part's Detail.Type that code outside its codec acts on.
const (
	// ItemReference stands for an item that the provider holds.
	ItemReference = "item_reference"
	// ReasoningContent is the Chat field in which most hosts send reasoning.
	ReasoningContent = "reasoning_content"
)

// IsReference reports whether a part only names an item that the provider holds.
func IsReference(part *wire.Part) bool {
	return part.Detail != nil && part.Detail.Type == ItemReference
}

// Unstored reports whether a request forbids the provider to keep its reply.
func Unstored(req *wire.Request) bool { return req.Setting(wire.Store).Value == "false" }
