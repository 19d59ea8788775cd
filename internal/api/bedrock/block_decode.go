package bedrock

import (
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// readBlock reads a content block of a request or a reply. A cache point is
// only a mark, so it gives a part of no kind.
func readBlock(d *api.Decoder, block jsontree.Node) wire.Part {
	if !d.Expect("content", block, jsontree.Object) {
		return api.Verbatim(wire.KindOther, "", block)
	}
	if tag := block.Get("type"); tag.Kind() == jsontree.String && !block.Get("text").Exists() && !hasOwnKey(block) {
		// Another API's block: its type says more than each of its keys would.
		d.UnknownType("content", tag)
		return api.Verbatim(wire.KindOther, tag.Str(), block)
	}
	var part wire.Part
	var unknown string
	cachePoint := false
	for key, value := range block.Members() {
		if !value.Given() {
			continue
		}
		switch key {
		case "text":
			d.Expect("content", value, jsontree.String)
			part = wire.Part{Kind: wire.KindText, Text: value.Text()}
		case "json":
			d.Expect("toolResult", value, jsontree.Object)
			part = wire.Part{Kind: wire.KindText, Text: wire.Plain(value.Raw()), JSON: true}
		case "toolUse":
			part = readCall(d, block, value)
		case "toolResult":
			part = readResult(d, block, value)
		case "reasoningContent":
			part = readReasoning(d, value)
		case "image", "document", "video", "audio":
			part = readMedia(d, key, block, value)
		case "citationsContent":
			part = readCited(value)
		case "guardContent":
			part = api.Verbatim(wire.KindOther, key, block)
			if text := value.Get("text").Get("text"); text.Exists() {
				part = wire.Part{Kind: wire.KindText, Text: text.Text(), Detail: &wire.Detail{Type: key}}
			}
		case "searchResult", "toolAddition", "toolRemoval":
			part = api.Verbatim(wire.KindOther, key, block)
		case "cachePoint":
			cachePoint = true
			d.MarkCache(value)
		default:
			unknown = key
			d.UnknownField("content", value)
		}
	}
	if part.Kind == 0 && !cachePoint {
		if unknown == "" {
			d.Missing("content", block, "text")
		}
		part = api.Verbatim(wire.KindOther, unknown, block)
	}
	part.At = block.At()
	return part
}

func hasOwnKey(block jsontree.Node) bool {
	return api.FirstOf(block, "json", "toolUse", "toolResult", "reasoningContent", "image", "document").Exists()
}

// checkKeys notes an object of the wrong type, or its unknown members.
func checkKeys(d *api.Decoder, within string, object jsontree.Node, known ...string) {
	d.Expect(within, object, jsontree.Object)
	d.UnknownFields(within, object, known...)
}

func readCall(d *api.Decoder, block, node jsontree.Node) wire.Part {
	checkKeys(d, "toolUse", node, "toolUseId", "name", "input", "type")
	call := wire.Part{Kind: wire.KindCall}
	if kind := node.Get("type").Str(); kind == "server_tool_use" {
		call = api.Verbatim(wire.KindServerCall, kind, block)
	}
	call.ID, call.Name = d.ReadID("toolUse", node, "toolUseId"), d.Require("toolUse", node, "name", jsontree.String).Str()
	call.Text = d.ReadInput("toolUse", node)
	return call
}

func readResult(d *api.Decoder, block, node jsontree.Node) wire.Part {
	checkKeys(d, "toolResult", node, "toolUseId", "content", "status", "type")
	id := d.ReadID("toolResult", node, "toolUseId")
	// A system tool's result is typed after it: "nova_grounding_result".
	if kind := node.Get("type").Str(); strings.HasSuffix(kind, "_result") && kind != "tool_result" {
		result := api.Verbatim(wire.KindServerResult, kind, block)
		result.ID, result.Name = id, strings.TrimSuffix(kind, "_result")
		return result
	}
	status := node.Get("status")
	result := wire.Part{Kind: wire.KindResult, ID: id, IsError: status.Str() == "error"}
	if d.Allow("toolResult", status, jsontree.String) && !result.IsError && status.Str() != "success" {
		d.UnknownType("status", status)
	}
	if content := d.Require("toolResult", node, "content", jsontree.Array); content.Kind() == jsontree.Array {
		d.ReadBlocks(&result, content, readBlock)
	} else {
		result.Text = api.Payload(content)
	}
	return result
}

func readReasoning(d *api.Decoder, node jsontree.Node) wire.Part {
	checkKeys(d, "reasoningContent", node, "reasoningText", "redactedContent")
	if redacted := node.Get("redactedContent"); redacted.Given() {
		return wire.Part{Kind: wire.KindReasoning, Redacted: true, Signature: redacted.Str()}
	}
	// A loop that stores a stream's deltas as they came leaves out this level.
	if inner := d.Require("reasoningContent", node, "reasoningText", jsontree.Object); inner.Kind() == jsontree.Object {
		node = inner
		d.Require("reasoningText", node, "text", jsontree.String)
	}
	return wire.Part{Kind: wire.KindReasoning, Text: node.Get("text").Text(), Signature: node.Get("signature").Str()}
}

// readCited reads cited text as plain text, which is how a stream sends it.
func readCited(node jsontree.Node) wire.Part {
	var text strings.Builder
	for piece := range node.Get("content").Items() {
		text.WriteString(piece.Get("text").Str())
	}
	return wire.Part{Kind: wire.KindText, Text: wire.Plain(text.String())}
}
