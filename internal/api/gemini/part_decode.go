package gemini

import (
	"cmp"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// readPart reads one part of a request or a reply.
func readPart(d *api.Decoder, node jsontree.Node) wire.Part {
	const within = "part"
	if !d.Expect("parts", node, jsontree.Object) {
		return wire.Part{Kind: wire.KindText, At: node.At(), Text: api.Payload(node)}
	}
	var part wire.Part
	var signature, unknown string
	var text jsontree.Node
	thought := false
	for key, value := range fields(node) {
		switch key {
		case "text":
			text = value
		case "thought":
			thought = value.Bool()
		case "thoughtSignature":
			if d.Allow(within, value, jsontree.String) {
				signature = standardBase64(value.Str())
			}
		case "functionCall", "functionResponse", "inlineData", "fileData",
			"executableCode", "codeExecutionResult", "toolCall", "toolResponse":
			if d.Allow(within, value, jsontree.Object) {
				part = readData(d, key, value, node)
			}
		case "videoMetadata", "mediaResolution", "partMetadata", "mediaProcessing", "speechMetadata",
			"documentMetadata", "spreadsheetMetadata", "audioMetadata":
		case "audioTranscription":
			if value.Given() {
				unknown = key
			}
		default:
			unknown = key
			d.UnknownField(within, value)
		}
	}
	switch hasText := d.Allow(within, text, jsontree.String); {
	case part.Kind != 0:
	case !hasText && unknown != "":
		part = api.Verbatim(wire.KindOther, unknown, node)
	default:
		if part.Kind, part.Text = wire.KindText, text.Text(); thought {
			part.Kind = wire.KindReasoning
		}
		// SDKs that omit empty text return a stream's last part as a bare signature.
		if !text.Given() && signature == "" && !thought {
			d.Missing(within, node, "data")
		}
	}
	part.At, part.Signature = node.At(), signature
	return part
}

func readData(d *api.Decoder, key string, data, node jsontree.Node) wire.Part {
	switch key {
	case "functionCall":
		return readCall(d, data)
	case "functionResponse":
		return readResult(d, data)
	case "inlineData":
		media := &wire.Detail{MediaType: field(data, "mimeType").Str(), Data: standardBase64(data.Get("data").Str())}
		return wire.Part{Kind: wire.KindMedia, Detail: media}
	case "fileData":
		media := &wire.Detail{MediaType: field(data, "mimeType").Str(), URL: field(data, "fileUri").Str()}
		return wire.Part{Kind: wire.KindMedia, Detail: media}
	}
	part := api.Verbatim(wire.KindServerCall, key, node)
	if key == "codeExecutionResult" || key == "toolResponse" {
		part.Kind = wire.KindServerResult
	}
	part.ID, part.Name = data.Get("id").Str(), cmp.Or(field(data, "toolType").Str(), "codeExecution")
	part.Text = api.Payload(cmp.Or(data.Get("code"), data.Get("output"), data.Get("args"), data.Get("response")))
	return part
}

// readName reads the name of a call or result. Proto JSON treats a null name as a missing one.
func readName(d *api.Decoder, within string, object, name jsontree.Node) string {
	if !name.Given() {
		d.Missing(within, object, "name")
	} else if d.Expect(within, name, jsontree.String) && name.Text().Empty() {
		d.Empty(within, name)
	}
	return name.Str()
}

func readCall(d *api.Decoder, call jsontree.Node) wire.Part {
	const within = "functionCall"
	part := wire.Part{Kind: wire.KindCall, Text: wire.Plain("{}")}
	var name jsontree.Node
	for key, value := range fields(call) {
		switch key {
		case "name":
			name = value
		case "id":
			part.ID = value.Str()
		case "arguments", "input":
			d.UnknownField(within, value)
			part.Text = api.Payload(value)
		case "args":
			if value.Given() {
				d.Expect(within, value, jsontree.Object)
				part.Text = api.Payload(value)
			}
		case "partialArgs", "willContinue":
		default:
			d.UnknownField(within, value)
		}
	}
	part.Name = readName(d, within, call, name)
	return part
}

func readResult(d *api.Decoder, result jsontree.Node) wire.Part {
	const within = "functionResponse"
	part := wire.Part{Kind: wire.KindResult}
	var name, media jsontree.Node
	for key, value := range fields(result) {
		switch key {
		case "name":
			name = value
		case "toolCallId", "toolUseId", "callId":
			d.UnknownField(within, value)
			fallthrough
		case "id":
			part.ID = value.Str()
		case "response":
			if d.Allow(within, value, jsontree.Object) {
				readResponse(&part, value.Raw())
			} else {
				part.Text, part.JSON = api.Payload(value), value.Given() && value.Kind() != jsontree.String
			}
		case "parts":
			media = value
		case "willContinue", "scheduling":
		default:
			d.UnknownField(within, value)
		}
	}
	part.Name = readName(d, within, result, name)
	var content []wire.Part
	for node := range repeated(media) {
		if content == nil && !part.Text.Empty() {
			content = append(content, wire.Part{Kind: wire.KindText, At: result.Get("response").At(), Text: part.Text, JSON: part.JSON})
			part.Text, part.JSON = wire.Text{}, false
		}
		content = append(content, readPart(d, node))
	}
	api.SetContent(&part, content)
	return part
}

// readResponse sets a result from its object, undoing the documented wrappings
// {"output":…} and {"error":…}. An object under "output" stays wrapped, since
// a tool whose output is an object would have been sent without the wrapping.
func readResponse(result *wire.Part, object string) {
	value := soleMember(object, `"output"`)
	if value == "" {
		value = soleMember(object, `"error"`)
		result.IsError = value != "" && value != "null" && value != "false" && value != `""`
		if !result.IsError {
			value = object
		}
	} else if jsontree.KindOf(value) == jsontree.Object {
		value = object
	}
	if jsontree.KindOf(value) == jsontree.String {
		result.Text = wire.Quoted(value)
		return
	}
	result.Text, result.JSON = wire.Plain(value), true
}

// soleMember returns the value of a valid JSON object's only member, if it has
// this quoted key. Results are not indexed, since they can be large.
func soleMember(object, key string) string {
	rest, ok := strings.CutPrefix(strings.TrimSpace(object[1:len(object)-1]), key)
	if !ok {
		return ""
	}
	value := strings.TrimSpace(strings.TrimSpace(rest)[len(":"):])
	if value[0] == '"' && strings.IndexByte(value[1:], '"') == len(value)-2 || jsontree.Valid(value) {
		return value
	}
	return ""
}
