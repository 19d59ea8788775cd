package bedrock

import (
	"cmp"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// searchTool is the system tool that searches the web.
const searchTool = "nova_grounding"

// A blockWriter writes the content blocks of one request or reply.
type blockWriter struct {
	*jsontree.Writer
	documents int
}

func (w *blockWriter) blocks(parts []wire.Part) {
	w.Raw("[")
	for i := range parts {
		w.Next()
		w.block(&parts[i])
	}
	w.Raw("]")
}

func (w *blockWriter) block(part *wire.Part) {
	detail := part.More()
	if detail.Raw != "" {
		w.Raw(jsontree.OneLine(detail.Raw))
		return
	}
	w.Raw("{")
	switch {
	case part.Kind == wire.KindReasoning && part.Redacted:
		w.Raw(`"reasoningContent":{"redactedContent":`).Str(part.Signature).Raw("}")
	case part.Kind == wire.KindReasoning:
		w.Raw(`"reasoningContent":{"reasoningText":{`).Optional("signature", part.Signature).Key("text").Text(part.Text).Raw("}}")
	case part.Kind == wire.KindCall:
		api.WriteInput(w.Raw(`"toolUse":{"input":`), part.Text)
		endCall(w.Writer, part.Name, part.ID, "")
	case part.Kind == wire.KindResult:
		w.result(part)
	case part.Kind == wire.KindMedia:
		w.media(part)
	case part.Kind == wire.KindServerCall:
		endCall(w.Raw(`"toolUse":{"input":`).Raw(api.SearchInput(part)), cmp.Or(part.Name, searchTool), part.ID, "server_tool_use")
	case part.Kind == wire.KindServerResult:
		w.Raw(`"toolResult":{"content":[{"text":`).Text(part.Text).Raw(`}],"status":"success"`)
		w.Key("toolUseId").Str(part.ID).Key("type").Str(searchTool + "_result").Raw("}")
	case detail.Type == "guardContent":
		w.Raw(`"guardContent":{"text":{"text":`).Text(part.Text).Raw("}}")
	// Only an object can go as JSON.
	case part.JSON && jsontree.KindOf(part.Text.String()) == jsontree.Object && jsontree.Valid(part.Text.String()):
		w.Key("json").Raw(part.Text.String())
	default:
		w.Key("text").Text(part.Text)
	}
	w.Raw("}")
}

// endCall writes the members of a toolUse that follow its input, and closes it.
func endCall(w *jsontree.Writer, name, id, kind string) {
	w.Key("name").Str(name).Key("toolUseId").Str(id).Optional("type", kind).Raw("}")
}

func (w *blockWriter) result(result *wire.Part) {
	w.Raw(`"toolResult":{"toolUseId":`).Str(result.ID).Key("content")
	w.blocks(api.ResultParts(result))
	// Only some models take a status, so it is left out for a success.
	if result.IsError {
		w.Raw(`,"status":"error"`)
	}
	w.Raw("}")
}
