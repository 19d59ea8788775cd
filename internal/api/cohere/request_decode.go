package cohere

import (
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

func (codec) DecodeRequest(d *api.Decoder, body jsontree.Node) {
	for key, value := range body.Members() {
		d.Area = wire.InSettings
		switch key {
		case "model":
			d.Allow("", value, jsontree.String)
			d.Model = value.Str()
		case "stream":
			d.Stream = d.Allow("", value, jsontree.Bool) && value.Bool()
		case "messages":
			d.ReadBlockMessages(value, readMessage)
		case "tools":
			readTools(d, value, body.Get("strict_tools").Bool())
		case "strict_tools":
			d.Allow("", value, jsontree.Bool)
		case "tool_choice":
			readChoice(d, value)
		case "thinking":
			readThinking(d, value)
		case "response_format":
			readFormat(d, value)
		case "max_tokens", "temperature", "seed":
			d.Set(wire.SettingKey(key), value)
		case "p":
			d.Set(wire.TopP, value)
		case "k":
			d.Set(wire.TopK, value)
		case "stop_sequences":
			d.Set(wire.StopSequences, value)
		case "documents":
			// Some clients always send the list.
			if value.Raw() != "[]" {
				d.Set("", value)
			}
		case "citation_options", "safety_mode", "frequency_penalty", "presence_penalty", "logprobs", "priority":
			d.Set("", value)
		default:
			d.Set("", value)
			d.UnknownField("", value)
		}
	}
	if d.Area = wire.InSettings; d.Model == "" {
		d.Missing("", body, "model")
	}
	if d.Area = wire.InHistory; !body.Get("messages").Exists() {
		d.Missing("", body, "messages")
	}
}

func readTools(d *api.Decoder, list jsontree.Node, strict bool) {
	d.Area = wire.InTools
	d.Allow("", list, jsontree.Array)
	for node := range list.Items() {
		if !d.Expect("tools", node, jsontree.Object) {
			continue
		}
		if tag := node.Get("type"); tag.Given() && tag.Str() != "function" {
			d.UnknownType("tool", tag)
		}
		// Strict mode is for all tools or none.
		if own := node.Get("function").Get("strict"); own.Exists() {
			d.UnknownField("function", own)
		}
		tool := d.NestedFunction(node)
		tool.Strict = strict
		d.Tools = append(d.Tools, tool)
	}
}

func readChoice(d *api.Decoder, choice jsontree.Node) {
	if d.Area = wire.InChoice; !choice.Given() {
		return
	}
	d.Choice.At = choice.At()
	if !d.Expect("", choice, jsontree.String) {
		return
	}
	// Recordings show that Cohere accepts lower case too.
	name := strings.ToLower(choice.Str())
	if name != "required" && name != "none" {
		d.UnknownType("tool_choice", choice)
	}
	switch name {
	case "required", "any":
		d.Choice.Mode = wire.ChoiceRequired
	case "none":
		d.Choice.Mode = wire.ChoiceNone
	}
}

func readThinking(d *api.Decoder, thinking jsontree.Node) {
	if !d.Allow("", thinking, jsontree.Object) {
		return
	}
	d.Reasoning = wire.Reasoning{Mode: wire.ReasoningOn, At: thinking.At()}
	for key, value := range thinking.Members() {
		switch {
		case key == "token_budget":
			d.Reasoning.Budget = value.Int()
		case key != "type":
			d.UnknownField("thinking", value)
		case value.Str() == "disabled":
			d.Reasoning.Mode = wire.ReasoningOff
		case value.Str() != "enabled":
			d.UnknownType("thinking", value)
		}
	}
}

// readFormat also takes the type json_schema, which Cohere accepts in recordings but does not document.
func readFormat(d *api.Decoder, format jsontree.Node) {
	if !d.Allow("", format, jsontree.Object) {
		return
	}
	switch tag := format.Get("type"); tag.Str() {
	case "json_object", "json_schema":
		d.Output.JSON = true
		if schema := api.FirstOf(format, "json_schema", "schema"); schema.Given() {
			d.Output.Schema, d.Output.SchemaAt = schema.Raw(), schema.At()
		}
	case "text", "":
	default:
		d.UnknownType("response_format", tag)
	}
}

func readMessage(d *api.Decoder, node jsontree.Node) {
	role, name := d.ReadRole("messages", node, "user", "assistant", "tool", "system")
	for key, value := range node.Members() {
		switch {
		case key == "role" || key == "content":
		case role == wire.RoleTool && key == "tool_call_id":
		case role == wire.RoleAssistant && (key == "tool_calls" || key == api.ToolPlan || key == "citations"):
		default:
			d.UnknownField(name, value)
		}
	}
	content := node.Get("content")
	if role != wire.RoleAssistant && !content.Exists() {
		d.Missing(name, node, "content")
	}
	switch role {
	case wire.RoleTool:
		result := wire.Part{Kind: wire.KindResult, At: node.At(), ID: d.ReadID(name, node, "tool_call_id")}
		if content.Kind() == jsontree.Array {
			d.ReadBlocks(&result, content, readResultBlock)
		} else {
			d.Allow(name, content, jsontree.String)
			result.Text, result.JSON = api.Payload(content), content.Kind() == jsontree.Object
		}
		d.Add(result)
	case wire.RoleAssistant:
		readTurn(d, node)
	default:
		readContent(d, name, content)
	}
	d.EndMessage(role, name, node)
}

// readTurn adds the parts of the model's message, which has one form in a request and a reply.
func readTurn(d *api.Decoder, message jsontree.Node) {
	const within = "assistant"
	content, calls := message.Get("content"), message.Get("tool_calls")
	// Beside calls, "" is how many clients say that there is no text.
	if content.Raw() != `""` || !calls.First().Exists() {
		readContent(d, within, content)
	}
	if plan := message.Get(api.ToolPlan); d.Allow(within, plan, jsontree.String) && !plan.Text().Empty() {
		d.Add(wire.Part{Kind: wire.KindText, At: plan.At(), Text: plan.Text(), Detail: &wire.Detail{Type: api.ToolPlan}})
	}
	d.Allow(within, calls, jsontree.Array)
	for call := range calls.Items() {
		if d.Expect("tool_calls", call, jsontree.Object) {
			d.Add(readCall(d, call))
		}
	}
}

func readContent(d *api.Decoder, within string, content jsontree.Node) {
	if content.Given() && content.Kind() != jsontree.Array {
		d.Expect(within, content, jsontree.String)
		d.Add(wire.Part{Kind: wire.KindText, At: content.At(), Text: api.Payload(content)})
	}
	for block := range content.Items() {
		if part := readBlock(d, block); part.Kind != 0 {
			d.Add(part)
		}
	}
}

func readBlock(d *api.Decoder, block jsontree.Node) wire.Part {
	if !d.Expect("content", block, jsontree.Object) {
		return wire.Part{}
	}
	tag := d.Require("content", block, "type", jsontree.String)
	name := tag.Str()
	part := wire.Part{At: block.At()}
	switch name {
	case "text":
		part.Kind, part.Text = wire.KindText, d.Require(name, block, name, jsontree.String).Text()
	case "thinking":
		part.Kind, part.Text = wire.KindReasoning, d.Require(name, block, name, jsontree.String).Text()
	case "image_url":
		part.Kind, part.Detail = wire.KindMedia, &wire.Detail{Type: name}
		api.SetMediaURL(part.Detail, d.Require(name, block, name, jsontree.Object).Get("url").Str())
	default:
		if tag.Given() {
			d.UnknownType("content", tag)
		}
		if text := block.Get("text"); text.Given() {
			return wire.Part{Kind: wire.KindText, At: block.At(), Text: text.Text()}
		}
		return api.Verbatim(wire.KindOther, name, block)
	}
	d.UnknownFields(name, block, "type", name)
	return part
}

// readResultBlock reads a document as the text or JSON that it holds.
func readResultBlock(d *api.Decoder, block jsontree.Node) wire.Part {
	if block.Get("type").Str() != "document" {
		return readBlock(d, block)
	}
	data := d.Require("document", block, "document", jsontree.Object).Get("data")
	return wire.Part{Kind: wire.KindText, At: block.At(), Text: api.Payload(data), JSON: data.Kind() == jsontree.Object}
}

func readCall(d *api.Decoder, node jsontree.Node) wire.Part {
	const within = "tool_call"
	call := wire.Part{Kind: wire.KindCall, At: node.At(), ID: d.ReadID(within, node, "id")}
	for key, value := range node.Members() {
		switch {
		case key == "type" && value.Given() && value.Str() != "function":
			d.UnknownType(within, value)
		case key != "type" && key != "id" && key != "function":
			d.UnknownField(within, value)
		}
	}
	function := d.Require(within, node, "function", jsontree.Object)
	for key, value := range function.Members() {
		if key == "name" || key == "arguments" {
			d.Allow("function", value, jsontree.String)
		} else {
			d.UnknownField("function", value)
		}
	}
	if !function.Given() {
		function = node
	}
	call.Name, call.Text = function.Get("name").Str(), api.Payload(api.FirstOf(function, "arguments", "input", "args"))
	return call
}
