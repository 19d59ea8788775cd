package anthropic

import (
	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

const commandSchema = `{"type":"object","properties":{"command":{"type":"string"},"path":{"type":"string"}},"required":["command"]}`

// Their calls and results are ordinary blocks.
var clientTools = []api.ClientTool{
	{Type: "bash_", Schema: `{"type":"object","properties":{"command":{"type":"string"},"restart":{"type":"boolean"}},"minProperties":1}`, Example: `{"command":"echo hi"}`},
	{Type: "text_editor_", Schema: commandSchema, Example: `{"command":"view","path":"README.md"}`},
	{Type: "memory_", Schema: commandSchema, Example: `{"command":"view","path":"/memories"}`},
	{Type: "computer_", Schema: api.ActionSchema, Example: screenshot, Harmless: true},
	{Type: "computer_toolset_", Name: "computer", Schema: api.ActionSchema, Example: screenshot, Harmless: true, Address: addressMember},
	{Type: "browser_toolset_", Name: "browser", Schema: api.ActionSchema, Example: screenshot, Harmless: true, Address: addressMember},
	{Type: "wait_", Example: "{}", Harmless: true},
}

const screenshot = `{"action":"screenshot"}`

// addressMember calls one of a toolset's members.
func addressMember(call *wire.Part, toolset jsontree.Node) {
	call.Detail.Namespace = call.Name
	api.CallAction(call, toolset)
}

// toolsetOf returns the toolset of a call or result. A namespace that came from Responses is not one.
func toolsetOf(part *wire.Part) string {
	if part.Detail != nil && part.Detail.ItemID == "" && (part.Detail.Namespace == "computer" || part.Detail.Namespace == "browser") {
		return part.Detail.Namespace
	}
	return ""
}
