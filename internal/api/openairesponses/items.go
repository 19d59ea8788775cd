package openairesponses

import (
	"cmp"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// Item and content types that both the reader and the writers name.
const (
	functionCall   = "function_call"
	functionOutput = "function_call_output"
	customCall     = "custom_tool_call"
	customOutput   = "custom_tool_call_output"
	refusal        = "refusal"
	reasoningText  = "reasoning_text"
)

// A reader turns items, of a request or of a reply, into parts.
type reader struct {
	*api.Decoder
	// details allocates Details in batches, since most items have an id and so need one.
	details []wire.Detail
	// hosted holds the ids of shell calls that ran in the provider's container.
	hosted map[string]bool
	// declared holds the tools' names, once an item has loaded more of them.
	declared map[[2]string]bool
}

func (r *reader) detail(detail wire.Detail) *wire.Detail {
	if len(r.details) == cap(r.details) {
		r.details = make([]wire.Detail, 0, min(2*cap(r.details)+2, 64))
	}
	r.details = append(r.details, detail)
	return &r.details[len(r.details)-1]
}

// item adds an item's parts, and returns its role and that role's name.
func (r *reader) item(item jsontree.Node) (wire.Role, string) {
	tag := item.Get("type")
	switch kind := tag.Str(); kind {
	case "", "message":
		if kind == "" && !item.Get("role").Exists() {
			return r.untyped(item)
		}
		return r.message(item)
	case functionCall, customCall:
		r.call(item, kind)
	case functionOutput, customOutput:
		r.result(item, kind)
		return wire.RoleTool, ""
	case "reasoning":
		r.reasoning(item)
	default:
		return r.verbatim(item, tag), ""
	}
	return wire.RoleAssistant, ""
}

// untyped reads an item with neither type nor role. A bare id is a reference.
func (r *reader) untyped(item jsontree.Node) (wire.Role, string) {
	switch {
	case item.Get("call_id").Exists():
		r.Missing("", item, "type")
		if item.Get("arguments").Exists() {
			r.call(item, functionCall)
			return wire.RoleAssistant, ""
		}
		r.result(item, functionOutput)
		return wire.RoleTool, ""
	case item.Get("id").Exists() && !item.Get("content").Exists():
		part := api.Verbatim(wire.KindOther, api.ItemReference, item)
		part.Detail.ItemID = r.id(api.ItemReference, item.Get("id"))
		r.Remote = true
		r.Add(part)
		return wire.RoleAssistant, ""
	}
	return r.message(item)
}

// id reads an identifier, which may be null or absent but not empty.
func (r *reader) id(within string, value jsontree.Node) string {
	if r.Allow(within, value, jsontree.String) && value.Text().Empty() {
		r.Empty(within, value)
	}
	return value.Str()
}

// need notes a required string that is missing or has another type.
func (r *reader) need(within string, item, value jsontree.Node, key string) {
	if !value.Exists() {
		r.Missing(within, item, key)
	}
	r.Expect(within, value, jsontree.String)
}

func (r *reader) message(item jsontree.Node) (wire.Role, string) {
	role, name := r.ReadRole("message", item, "user", "assistant", "system", "developer")
	var content jsontree.Node
	var id, phase, callID string
	for key, value := range item.Members() {
		switch key {
		case "type", "role", "status":
		case "content":
			content = value
		case "id":
			id = r.id(name, value)
		case "phase":
			phase = value.Str()
		case "tool_call_id", "call_id":
			callID = value.Str()
			fallthrough
		default:
			r.UnknownField(name, value)
		}
	}
	if role == wire.RoleTool {
		r.Add(wire.Part{Kind: wire.KindResult, At: item.At(), ID: callID, Text: api.Payload(content)})
		return role, name
	}
	add := func(part wire.Part) {
		if id != "" || phase != "" {
			detail := part.More()
			detail.ItemID, detail.Phase = id, phase
			part.Detail = r.detail(detail)
		}
		r.Add(part)
	}
	switch content.Kind() {
	case jsontree.String:
		add(wire.Part{Kind: wire.KindText, At: content.At(), Text: content.Text()})
	case jsontree.Array:
		for block := range content.Items() {
			add(r.content(name, block))
		}
	case jsontree.Missing:
		r.Missing(name, item, "content")
	default:
		r.Expect(name, content, jsontree.String)
	}
	return role, name
}

// content reads one element of a message's content or of a result's output.
func (r *reader) content(within string, block jsontree.Node) wire.Part {
	if !r.Expect(within, block, jsontree.Object) {
		return wire.Part{Kind: wire.KindText, At: block.At(), Text: api.Payload(block)}
	}
	tag := r.Require(within, block, "type", jsontree.String)
	kind := tag.Str()
	fromModel := kind == "output_text" || kind == refusal
	fromClient := kind == "input_text" || kind == "input_image" || kind == "input_file" || kind == "input_audio"
	if fits := fromModel == (within == "assistant") && (fromModel || fromClient); !fits && kind != "" {
		r.UnknownType(within, tag)
	}
	switch kind {
	case "input_text", "output_text", "text":
		var text jsontree.Node
		for key, value := range block.Members() {
			switch key {
			case "text":
				text = value
			case "prompt_cache_breakpoint":
				r.MarkCache(value)
			case "type", "annotations", "logprobs":
			default:
				r.UnknownField(kind, value)
			}
		}
		r.need(kind, block, text, "text")
		return wire.Part{Kind: wire.KindText, At: block.At(), Text: text.Text()}
	case refusal:
		return wire.Part{Kind: wire.KindText, At: block.At(), Text: block.Get(refusal).Text(), Detail: &wire.Detail{Type: refusal}}
	case "input_image", "input_file", "input_audio":
		return r.media(kind, block)
	}
	return api.Verbatim(wire.KindOther, kind, block)
}

func (r *reader) media(kind string, block jsontree.Node) wire.Part {
	part := wire.Part{Kind: wire.KindMedia, At: block.At(), Detail: &wire.Detail{Type: kind}}
	for key, value := range block.Members() {
		switch key {
		case "image_url", "file_url", "file_data":
			if !r.Allow(kind, value, jsontree.String) {
				continue
			}
			if url := value.Str(); key != "file_data" || strings.HasPrefix(url, "data:") {
				api.SetMediaURL(part.Detail, url)
			}
		case "input_audio":
			part.Detail.MediaType, part.Detail.Data = "audio/"+value.Get("format").Str(), value.Get("data").Str()
		case "filename":
			part.Name = value.Str()
		case "prompt_cache_breakpoint":
			r.MarkCache(value)
		case "type", "detail", "file_id":
		default:
			r.UnknownField(kind, value)
		}
	}
	if part.Detail.Data == "" && part.Detail.URL == "" {
		part.Detail.Raw = block.Raw()
	}
	return part
}

func (r *reader) call(item jsontree.Node, kind string) {
	argumentsKey := "arguments"
	if kind == customCall {
		argumentsKey = "input"
	}
	var callID, name, arguments jsontree.Node
	var id, namespace string
	var async bool
	for key, value := range item.Members() {
		switch key {
		case "call_id":
			callID = value
		case "name":
			name = value
		case argumentsKey:
			arguments = value
		case "id":
			id = r.id(kind, value)
		case "namespace":
			namespace = value.Str()
		case "async":
			async = value.Bool()
		case "type", "status", "caller":
		default:
			r.UnknownField(kind, value)
		}
	}
	r.need(kind, item, callID, "call_id")
	r.need(kind, item, name, "name")
	r.need(kind, item, arguments, argumentsKey)
	part := wire.Part{Kind: wire.KindCall, At: item.At(), ID: r.id(kind, callID), Name: name.Str(), Text: api.Payload(arguments), Async: async}
	if !callID.Exists() {
		part.ID = id
	}
	if kind == customCall {
		part.Detail = r.detail(wire.Detail{Type: kind, Raw: item.Raw(), ItemID: id, Namespace: namespace})
	} else if id != "" || namespace != "" {
		part.Detail = r.detail(wire.Detail{ItemID: id, Namespace: namespace})
	}
	r.Add(part)
}

func (r *reader) result(item jsontree.Node, kind string) {
	part := wire.Part{Kind: wire.KindResult, At: item.At()}
	var callID, output jsontree.Node
	var id, misnamedID string
	for key, value := range item.Members() {
		switch key {
		case "call_id":
			callID = value
		case "output":
			output = value
		case "id":
			id = r.id(kind, value)
		case "name":
			part.Name = value.Str()
		case "type", "status", "namespace", "caller":
		case "tool_call_id", "tool_use_id", "toolUseId", "callId":
			misnamedID = value.Str()
			fallthrough
		default:
			r.UnknownField(kind, value)
		}
	}
	if !callID.Given() && misnamedID == "" && part.Name != "" && kind == functionOutput {
		// An output may name its tool and answer no call.
		r.Add(api.Verbatim(wire.KindOther, kind, item))
		return
	}
	r.need(kind, item, callID, "call_id")
	part.ID = cmp.Or(r.id(kind, callID), misnamedID)
	if kind == customOutput {
		part.Detail = r.detail(wire.Detail{Type: kind, Raw: item.Raw(), ItemID: id})
	} else if id != "" {
		part.Detail = r.detail(wire.Detail{ItemID: id})
	}
	if output.Kind() == jsontree.Array {
		content := make([]wire.Part, 0, output.Len())
		for block := range output.Items() {
			content = append(content, r.content(kind, block))
		}
		api.SetContent(&part, content)
	} else {
		r.need(kind, item, output, "output")
		part.Text, part.JSON = api.Payload(output), output.Given() && output.Kind() != jsontree.String
	}
	r.Add(part)
}

func (r *reader) reasoning(item jsontree.Node) {
	const kind = "reasoning"
	part := wire.Part{Kind: wire.KindReasoning, At: item.At()}
	var detail wire.Detail
	var content jsontree.Node
	for key, value := range item.Members() {
		switch key {
		case "id":
			detail.ItemID = r.id(kind, value)
		case "encrypted_content":
			part.Signature = value.Str()
		case "content":
			content = value
		case "type", "summary":
		case "status":
			// The specification has this field. What is refused is the null
			// that dumping an SDK's object puts there.
			if !value.Given() {
				r.UnknownField(kind, value)
			}
		default:
			r.UnknownField(kind, value)
		}
	}
	part.Text = paragraphs(r.Require(kind, item, "summary", jsontree.Array))
	if full := paragraphs(content); part.Text.Empty() && !full.Empty() {
		part.Text, detail.Type = full, reasoningText
	}
	if detail.ItemID != "" || detail.Type != "" {
		part.Detail = r.detail(detail)
	}
	r.Add(part)
}

// paragraphBreak stands between the pieces of one reasoning item's text.
const paragraphBreak = "\n\n"

func paragraphs(list jsontree.Node) wire.Text {
	if list.Len() <= 1 {
		return list.First().Get("text").Text()
	}
	var texts []string
	for piece := range list.Items() {
		texts = append(texts, piece.Get("text").Str())
	}
	return wire.Plain(strings.Join(texts, paragraphBreak))
}

// verbatim reads an item that only this API can write again.
func (r *reader) verbatim(item, tag jsontree.Node) wire.Role {
	kind := tag.Str()
	part := api.Verbatim(wire.KindOther, kind, item)
	part.Detail.ItemID = r.id(kind, item.Get("id"))
	callID := item.Get("call_id").Str()
	role := wire.RoleAssistant
	switch kind {
	case computerCall, localShellCall, shellCall, patchCall, searchCall, approvalCall:
		part.Kind = wire.KindCall
	case "computer_call_output", "local_shell_call_output", "shell_call_output", "apply_patch_call_output", "tool_search_output":
		part.Kind = wire.KindResult
	case "mcp_approval_response":
		part.Kind, callID = wire.KindResult, item.Get("approval_request_id").Str()
	case "web_search_call", "file_search_call", "code_interpreter_call", "image_generation_call", "mcp_call", "program":
		part.Kind = wire.KindServerCall
	case "program_output":
		part.Kind = wire.KindServerResult
	case api.ItemReference:
		r.Remote = true
	case "additional_tools", "configuration_update":
		role = wire.RoleSystem
	case "compaction_trigger":
		role, r.Wants = wire.RoleSystem, wire.WantCompaction
	case api.Compacted:
		part.Text = item.Get("encrypted_content").Text()
	case "mcp_list_tools":
	default:
		r.UnknownType("", tag)
	}
	if tools := item.Get("tools"); kind == "additional_tools" || kind == "tool_search_output" || kind == "configuration_update" {
		r.loadTools(cmp.Or(tools.Get("add"), tools))
	}
	if kind == shellCall && inContainer(item) {
		if r.hosted == nil {
			r.hosted = map[string]bool{}
		}
		r.hosted[callID] = true
	}
	// A tool search is the provider's unless it says otherwise.
	hosted := r.hosted[callID] || strings.HasPrefix(kind, "tool_search") && searchesOnServer(item)
	switch part.Kind {
	case wire.KindCall, wire.KindServerCall:
		if hosted {
			part.Kind = wire.KindServerCall
		}
		part.ID = cmp.Or(callID, part.Detail.ItemID)
		part.Name = cmp.Or(item.Get("name").Str(), strings.TrimSuffix(kind, "_call"))
		part.Text = firstOf(item, "arguments", "action", "actions", "operation", "queries", "code")
	case wire.KindResult, wire.KindServerResult:
		if hosted {
			part.Kind = wire.KindServerResult
		}
		if part.ID = callID; kind == "local_shell_call_output" {
			part.ID = cmp.Or(callID, part.Detail.ItemID)
		}
		part.Text = firstOf(item, "output", "result", "tools", "approve")
		if part.Kind == wire.KindResult {
			role, part.IsError = wire.RoleTool, item.Get("status").Str() == "failed"
		}
	}
	r.Add(part)
	return role
}

func firstOf(item jsontree.Node, keys ...string) wire.Text {
	for _, key := range keys {
		if value := item.Get(key); value.Given() {
			return api.Payload(value)
		}
	}
	return wire.Text{}
}
