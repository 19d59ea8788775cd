package interactions

import (
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// readInput reads a text, or one or several steps, turns or pieces of content.
func readInput(d *api.Decoder, body jsontree.Node) {
	input := body.Get("input")
	continues := d.PreviousID != "" || d.Remote
	switch {
	case input.Kind() == jsontree.String:
		d.Reserve(1)
		readContent(d, "", input)
		d.EndMessage(wire.RoleUser, "", input)
	case input.Kind() == jsontree.Object:
		d.Reserve(1)
		readEntry(d, input)
	case d.Allow("", input, jsontree.Array):
		d.Reserve(input.Len())
		for entry := range input.Items() {
			if d.Expect("input", entry, jsontree.Object) {
				readEntry(d, entry)
			}
		}
		if !continues {
			d.NoteIfEmpty("", input)
		}
	case !input.Given() && !continues:
		d.Missing("", body, "input")
	}
}

func readEntry(d *api.Decoder, entry jsontree.Node) {
	switch name := entry.Get("type").Str(); {
	case name == userInput || name == modelOutput:
		d.UnknownFields(name, entry, "type", "content", "error")
		readContent(d, name, entry.Get("content"))
		role := wire.RoleUser
		if name == modelOutput {
			role = wire.RoleAssistant
		}
		d.EndMessage(role, "", entry)
	case entry.Get("role").Exists():
		readTurn(d, entry)
	default:
		part := readPart(d, "input", entry)
		d.Add(part)
		d.EndMessage(speakerOf(part.Kind), "", entry)
	}
}

// speakerOf returns the role of a part that stands in the input by itself.
func speakerOf(kind wire.Kind) wire.Role {
	switch kind {
	case wire.KindResult:
		return wire.RoleTool
	case wire.KindReasoning, wire.KindCall, wire.KindServerCall, wire.KindServerResult:
		return wire.RoleAssistant
	}
	return wire.RoleUser
}

// readTurn reads an entry with a role, which only the older schema has. Unless the
// client's headers ask for steps, the reply is then in the older schema too.
func readTurn(d *api.Decoder, turn jsontree.Node) {
	role := turn.Get("role")
	name := role.Str()
	if d.Dialect == stepsDialect {
		d.UnknownField("turn", role)
	} else {
		d.Dialect = outputsDialect
	}
	if name != "user" && name != "model" {
		d.UnknownRole(role)
	}
	if tag := turn.Get("type"); tag.Given() {
		d.UnknownType("input", tag)
	}
	d.UnknownFields(name, turn, "type", "role", "content")
	readContent(d, name, turn.Get("content"))
	d.EndMessage(api.MeantRole(name), name, turn)
}

func readContent(d *api.Decoder, within string, content jsontree.Node) {
	switch content.Kind() {
	case jsontree.String:
		d.Add(wire.Part{Kind: wire.KindText, At: content.At(), Text: content.Text()})
	case jsontree.Object:
		d.Add(readPart(d, "content", content))
	default:
		d.Allow(within, content, jsontree.Array)
		for block := range content.Items() {
			if d.Expect("content", block, jsontree.Object) {
				d.Add(readPart(d, "content", block))
			}
		}
	}
}

// readPart reads content, or a step that holds no other. Either may stand in
// the other's place: recordings show that Google accepts a result inside user_input.
func readPart(d *api.Decoder, within string, node jsontree.Node) wire.Part {
	tag := d.Require(within, node, "type", jsontree.String)
	name := tag.Str()
	part := wire.Part{At: node.At()}
	switch name {
	case "text":
		d.UnknownFields(name, node, "type", "text", "annotations")
		part.Kind, part.Text = wire.KindText, d.Require(name, node, "text", jsontree.String).Text()
	case "image", "audio", "video", "document":
		part.Kind = wire.KindMedia
		part.Detail = &wire.Detail{Type: name, MediaType: node.Get("mime_type").Str(), Data: node.Get("data").Str(), URL: node.Get("uri").Str()}
		if part.Detail.Data == "" && part.Detail.URL == "" {
			d.Missing(name, node, "data")
			part.Detail.Raw = node.Raw()
		}
	case thought:
		d.UnknownFields(name, node, "type", "signature", "summary")
		part.Kind, part.Signature, part.Text = wire.KindReasoning, node.Get("signature").Str(), readSummary(d, node.Get("summary"))
	case functionCall:
		d.UnknownFields(name, node, "type", "id", "name", "arguments", "signature")
		d.Require(name, node, "arguments", jsontree.Object)
		part.Kind, part.ID, part.Name = wire.KindCall, d.ReadID(name, node, "id"), d.Require(name, node, "name", jsontree.String).Str()
		part.Text, part.Signature = api.Payload(api.FirstOf(node, "arguments", "args", "input")), node.Get("signature").Str()
	case functionResult:
		d.UnknownFields(name, node, "type", "call_id", "name", "result", "is_error", "signature")
		d.ReadID(name, node, "call_id")
		d.Require(name, node, "name", jsontree.String)
		if !node.Get("result").Exists() {
			d.Missing(name, node, "result")
		}
		return readResult(d, node)
	case "function_response", "function_call_output", "tool_result":
		d.UnknownType(within, tag)
		return readResult(d, node)
	default:
		return readOther(d, within, node)
	}
	return part
}

// readSummary joins its pieces, since a client may keep each delta as one.
func readSummary(d *api.Decoder, summary jsontree.Node) wire.Text {
	if !d.Allow(thought, summary, jsontree.Array) {
		return summary.Text()
	}
	if summary.Len() == 1 {
		return summary.First().Get("text").Text()
	}
	var text strings.Builder
	for piece := range summary.Items() {
		text.WriteString(piece.Get("text").Str())
	}
	return wire.Plain(text.String())
}

func readResult(d *api.Decoder, node jsontree.Node) wire.Part {
	result := wire.Part{Kind: wire.KindResult, At: node.At(), Name: node.Get("name").Str(), IsError: node.Get("is_error").Bool()}
	if result.ID = node.Get("call_id").Str(); result.ID == "" {
		result.ID = api.MisnamedID(node)
	}
	value := api.FirstOf(node, "result", "response", "output", "content")
	if first := value.First().Get("type").Str(); first == "text" || first == "image" {
		d.ReadBlocks(&result, value, func(d *api.Decoder, block jsontree.Node) wire.Part {
			if name := block.Get("type").Str(); name != "text" && name != "image" {
				return api.Verbatim(wire.KindOther, name, block)
			}
			return readPart(d, "result", block)
		})
	} else {
		result.Text, result.JSON = api.Payload(value), value.Given() && value.Kind() != jsontree.String
	}
	return result
}

// serverTools begin the types of the steps that Google's own tools leave.
var serverTools = []string{"code_execution", "file_search", "google_maps", "google_search", "mcp_server_tool", "processing", "retrieval", "tool_search", "url_context"}

func readOther(d *api.Decoder, within string, node jsontree.Node) wire.Part {
	tag := node.Get("type")
	name := tag.Str()
	if tool, ok := strings.CutSuffix(name, "_call"); ok && slices.Contains(serverTools, tool) {
		call := api.Verbatim(wire.KindServerCall, name, node)
		call.ID, call.Name, call.Text = node.Get("id").Str(), tool, api.Payload(node.Get("arguments"))
		return call
	}
	if tool, ok := strings.CutSuffix(name, "_result"); ok && slices.Contains(serverTools, tool) {
		result := api.Verbatim(wire.KindServerResult, name, node)
		result.ID, result.Name = node.Get("call_id").Str(), tool
		return result
	}
	if tag.Given() {
		d.UnknownType(within, tag)
	}
	if text := node.Get("text"); text.Kind() == jsontree.String {
		return wire.Part{Kind: wire.KindText, At: node.At(), Text: text.Text()}
	}
	return api.Verbatim(wire.KindOther, name, node)
}
