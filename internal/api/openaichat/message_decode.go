package openaichat

import (
	"cmp"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// A message is the members of a message or delta, whose order means nothing.
type message struct {
	role, content, name, refusal, audio, prefix jsontree.Node
	calls, legacyCall, callID                   jsontree.Node
	reasoningContent, reasoning, details        jsontree.Node
	// foreign is set when a member is not in OpenAI's own specification.
	foreign bool
}

func (m *message) read(node jsontree.Node) {
	for key, value := range node.Members() {
		switch key {
		case "role":
			m.role = value
		case "content":
			m.content = value
		case "tool_calls":
			m.calls = value
		case "tool_call_id":
			m.callID = value
		case "name":
			m.name = value
		case "refusal":
			m.refusal = value
		case "audio":
			m.audio = value
		case "function_call":
			m.legacyCall = value
		case fieldReasoningContent:
			m.reasoningContent, m.foreign = value, true
		case fieldReasoning:
			m.reasoning, m.foreign = value, true
		case fieldDetails:
			m.details, m.foreign = value, true
		case "prefix":
			m.prefix, m.foreign = value, true
		default:
			m.foreign = true
		}
	}
}

func readMessages(d *api.Decoder, list jsontree.Node) {
	d.Expect("", list, jsontree.Array)
	d.NoteIfEmpty("", list)
	d.Reserve(list.Len())
	for node := range list.Items() {
		if d.Expect("messages", node, jsontree.Object) {
			readMessage(d, node)
		}
	}
}

func readMessage(d *api.Decoder, node jsontree.Node) {
	var m message
	m.read(node)
	roleName := m.role.Str()
	role := api.MeantRole(roleName)
	switch roleName {
	case "user", "assistant", "tool", "system", "developer", "function":
	default:
		if d.Require("message", node, "role", jsontree.String).Kind() == jsontree.String {
			d.UnknownRole(m.role)
		} else if tag := node.Get("type"); tag.Kind() == jsontree.String {
			d.UnknownType("message", tag)
		}
		if m.callID.Given() {
			role = wire.RoleTool
		}
	}
	if m.foreign {
		noteForeignKeys(d, roleName, node)
	}
	if m.callID.Given() && role != wire.RoleTool {
		d.UnknownField(roleName, m.callID)
	}
	if m.calls.Given() && role != wire.RoleAssistant {
		d.UnknownField(roleName, m.calls)
	}
	mayLackContent := roleName == "function" || m.calls.First().Exists() || m.legacyCall.Given() || m.refusal.Given() || m.audio.Given()
	if !m.content.Given() && !mayLackContent {
		d.Require(roleName, node, "content", jsontree.String)
	}
	if role == wire.RoleTool {
		readResult(d, roleName, node, &m)
	} else {
		readParts(d, roleName, &m)
	}
	d.EndMessage(role, roleName, node)
	d.Messages[len(d.Messages)-1].Prefix = m.prefix.Bool()
}

// noteForeignKeys notes even the keys that are read, since Groq refuses them.
func noteForeignKeys(d *api.Decoder, within string, node jsontree.Node) {
	for key, value := range node.Members() {
		switch key {
		case "role", "content", "tool_calls", "tool_call_id", "name", "refusal", "audio", "function_call":
		default:
			d.UnknownField(within, value)
			if key == "cache_control" {
				d.MarkCache(value)
			}
		}
	}
}

func readResult(d *api.Decoder, within string, node jsontree.Node, m *message) {
	result := wire.Part{Kind: wire.KindResult, At: node.At(), ID: m.callID.Str(), Name: m.name.Str(), Legacy: within == "function"}
	switch {
	case result.Legacy:
		d.Require("function-message", node, "name", jsontree.String)
	case m.callID.Kind() != jsontree.String:
		d.Require(within, node, "tool_call_id", jsontree.String)
		result.ID = api.MisnamedID(node)
	}
	if m.content.Kind() == jsontree.Array {
		readContent(d, within, m.content)
		api.SetContent(&result, d.TakeParts())
	} else {
		result.Text = api.Payload(m.content)
		result.JSON = m.content.Given() && !d.Expect(within, m.content, jsontree.String)
	}
	d.Add(result)
}

// readParts adds the parts of a message that is not a result, in the order in
// which a model makes them.
func readParts(d *api.Decoder, within string, m *message) {
	if m.foreign {
		readReasoning(d, m)
	}
	readContent(d, within, m.content)
	if !m.refusal.Text().Empty() {
		d.Add(wire.Part{Kind: wire.KindText, At: m.refusal.At(), Text: m.refusal.Text()})
	}
	if m.audio.Given() {
		d.Add(api.Verbatim(wire.KindOther, typeAudio, m.audio))
	}
	d.Allow(within, m.calls, jsontree.Array)
	d.NoteIfEmpty(within, m.calls)
	for node := range m.calls.Items() {
		if d.Expect("tool_calls", node, jsontree.Object) {
			readCall(d, node)
		}
	}
	if d.Allow(within, m.legacyCall, jsontree.Object) {
		call := wire.Part{Kind: wire.KindCall, At: m.legacyCall.At(), Legacy: true}
		readFunction(d, &call, "function_call", m.legacyCall)
		d.Add(call)
	}
}

func readCall(d *api.Decoder, node jsontree.Node) {
	const within = "tool_call"
	call := wire.Part{Kind: wire.KindCall, At: node.At()}
	var id, tag, function, custom jsontree.Node
	for key, value := range node.Members() {
		switch key {
		case "id":
			id = value
		case "type":
			tag = value
		case "function":
			function = value
		case "custom":
			custom = value
		case "extra_content":
			call.Signature = thoughtSignature(value)
		case "cache_control":
			d.MarkCache(value)
		case "index":
		default:
			d.UnknownField(within, value)
		}
	}
	if call.ID = id.Str(); id.Kind() != jsontree.String {
		d.Require(within, node, "id", jsontree.String)
		call.ID = api.MisnamedID(node)
	}
	switch tag.Str() {
	case "function", typeCustom:
	case "":
		d.Require(within, node, "type", jsontree.String)
	default:
		d.UnknownType(within, tag)
	}
	switch {
	case function.Kind() == jsontree.Object && tag.Str() != typeCustom:
		readFunction(d, &call, "function", function)
	case custom.Kind() == jsontree.Object:
		call.Name, call.Text = custom.Get("name").Str(), api.Payload(custom.Get("input"))
		call.Detail = &wire.Detail{Type: typeCustom, Raw: node.Raw()}
	default:
		d.Require(within, node, "function", jsontree.Object)
		call.Name = node.Get("name").Str()
		call.Text = api.Payload(api.FirstOf(node, "arguments", "input", "args"))
	}
	d.Add(call)
}

func thoughtSignature(extra jsontree.Node) string {
	return extra.Get("google").Get("thought_signature").Str()
}

func readFunction(d *api.Decoder, call *wire.Part, within string, function jsontree.Node) {
	var name, arguments jsontree.Node
	for key, value := range function.Members() {
		switch key {
		case "name":
			name = value
		case "arguments":
			arguments = value
		default:
			d.UnknownField(within, value)
		}
	}
	if name.Kind() != jsontree.String {
		d.Require(within, function, "name", jsontree.String)
	}
	if arguments.Kind() != jsontree.String {
		arguments = cmp.Or(d.Require(within, function, "arguments", jsontree.String), function.Get("input"), function.Get("args"))
	}
	call.Name, call.Text = name.Str(), api.Payload(arguments)
}

// readReasoning adds a message's reasoning. Gateways repeat it in "reasoning",
// which therefore counts only when it is alone.
func readReasoning(d *api.Decoder, m *message) {
	if m.reasoningContent.Kind() == jsontree.String {
		d.Add(plainReasoning(m.reasoningContent))
	}
	if m.reasoning.Kind() == jsontree.String && m.reasoningContent.Text().Empty() && !m.detailsHaveText() {
		d.Add(plainReasoning(m.reasoning))
	}
	for node := range m.details.Items() {
		d.Add(detailedReasoning(node))
	}
}

func (m *message) detailsHaveText() bool {
	for node := range m.details.Items() {
		if !detailText(node).Empty() {
			return true
		}
	}
	return false
}

func detailText(node jsontree.Node) wire.Text {
	return cmp.Or(node.Get("text").Text(), node.Get("summary").Text())
}

func plainReasoning(field jsontree.Node) wire.Part {
	return wire.Part{Kind: wire.KindReasoning, At: field.At(), Text: field.Text(), Detail: &wire.Detail{Type: field.Key()}}
}

func detailedReasoning(node jsontree.Node) wire.Part {
	return wire.Part{
		Kind: wire.KindReasoning, At: node.At(), Text: detailText(node),
		Redacted:  node.Get("type").Str() == "reasoning.encrypted",
		Signature: cmp.Or(node.Get("signature").Str(), node.Get("data").Str()),
		Detail:    &wire.Detail{Type: fieldDetails, ItemID: node.Get("id").Str()},
	}
}

func readContent(d *api.Decoder, within string, content jsontree.Node) {
	switch content.Kind() {
	case jsontree.Missing, jsontree.Null:
	case jsontree.Array:
		d.NoteIfEmpty(within, content)
		for node := range content.Items() {
			d.Add(readBlock(d, within, node))
		}
	default:
		d.Expect(within, content, jsontree.String)
		d.Add(wire.Part{Kind: wire.KindText, At: content.At(), Text: api.Payload(content)})
	}
}

// readBlock reads one element of a content array.
func readBlock(d *api.Decoder, within string, node jsontree.Node) wire.Part {
	if !d.Expect(within, node, jsontree.Object) {
		return wire.Part{Kind: wire.KindText, At: node.At(), Text: api.Payload(node)}
	}
	tag := d.Require(within, node, "type", jsontree.String)
	kind := tag.Str()
	switch kind {
	case "text", "refusal":
		return wire.Part{Kind: wire.KindText, At: node.At(), Text: api.Payload(blockValue(d, node, kind, jsontree.String))}
	case "image_url", "file", "input_audio":
		return readMedia(d, node, kind)
	case "document_url", "video_url":
		return api.Verbatim(wire.KindMedia, kind, node)
	case "thinking":
		// Mistral's holds a list; Anthropic's block of the same name holds a string.
		if chunks := node.Get(kind); chunks.Kind() == jsontree.Array {
			return wire.Part{Kind: wire.KindReasoning, At: node.At(), Text: wire.Plain(chunkText(chunks)), Detail: &wire.Detail{Type: fieldContent}}
		}
	}
	if kind != "" {
		d.UnknownType(within, tag)
	}
	if text := node.Get("text"); text.Kind() == jsontree.String {
		return wire.Part{Kind: wire.KindText, At: node.At(), Text: text.Text()}
	}
	return api.Verbatim(wire.KindOther, kind, node)
}

func chunkText(chunks jsontree.Node) string {
	var text strings.Builder
	for chunk := range chunks.Items() {
		text.WriteString(chunk.Get("text").Str())
	}
	return text.String()
}

// blockValue returns the member that is named after the block's type.
func blockValue(d *api.Decoder, node jsontree.Node, kind string, want jsontree.Kind) jsontree.Node {
	for key, value := range node.Members() {
		switch key {
		case "type", kind:
		case "cache_control", "prompt_cache_breakpoint":
			d.MarkCache(value)
		default:
			d.UnknownField(kind, value)
		}
	}
	return d.Require(kind, node, kind, want)
}

func readMedia(d *api.Decoder, node jsontree.Node, kind string) wire.Part {
	// Mistral's audio is a bare string, with no format.
	if kind == "input_audio" && node.Get(kind).Kind() == jsontree.String {
		return api.Verbatim(wire.KindMedia, kind, node)
	}
	value := blockValue(d, node, kind, jsontree.Object)
	media := &wire.Detail{Type: kind}
	switch kind {
	case "image_url":
		api.SetMediaURL(media, cmp.Or(value.Get("url"), value).Str())
	case "file":
		api.SetMediaURL(media, value.Get("file_data").Str())
	default:
		format := value.Get("format").Str()
		if format == "mp3" {
			format = "mpeg"
		}
		media.MediaType, media.Data = "audio/"+format, value.Get("data").Str()
	}
	if media.Data == "" && media.URL == "" {
		return api.Verbatim(wire.KindMedia, kind, node)
	}
	return wire.Part{Kind: wire.KindMedia, At: node.At(), Detail: media}
}
