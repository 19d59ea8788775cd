package interactions

import (
	"cmp"
	"slices"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

func (codec) EncodeRequest(w *jsontree.Writer, req *wire.Request) {
	w.Raw("{").Optional("model", req.Model).Optional(previousField, req.PreviousID)
	system, messages := api.LiftSystem(req)
	w.Optional("system_instruction", (&wire.Request{System: system}).SystemText())
	if len(messages) > 0 {
		w.Key("input").Raw("[")
		for i := range messages {
			writeSteps(w, messages[i].Role, messages[i].Parts, false)
		}
		w.Raw("]")
	}
	if len(req.Tools) > 0 {
		w.Key("tools").Raw("[")
		for i := range req.Tools {
			writeTool(w.Next(), &req.Tools[i])
		}
		w.Raw("]")
	}
	api.WriteUnlessEmpty(w, generationConfig, func() { writeConfig(w, req) })
	if req.Output.JSON {
		if w.Key("response_format").Raw(`{"type":"text","mime_type":"` + jsonType + `"`); req.Output.Schema != "" {
			w.Key("schema").Raw(req.Output.Schema)
		}
		w.Raw("}")
	}
	if store := req.Setting(wire.Store).Value; store != "" {
		w.Key("store").Raw(store)
	}
	api.WriteNested(w, req, "")
	if req.Stream {
		w.Key("stream").Bool(true)
	}
	w.Raw("}")
}

func writeTool(w *jsontree.Writer, tool *wire.Tool) {
	if tool.Raw != "" {
		w.Raw(tool.Raw)
		return
	}
	w.Raw(`{"type":"function","name":`).Str(tool.Name).Optional("description", tool.Description.String())
	if tool.Schema != "" {
		w.Key("parameters").Raw(tool.Schema)
	}
	if tool.Deferred {
		w.Key("defer_loading").Bool(true)
	}
	w.Raw("}")
}

var choiceModes = map[wire.ChoiceMode]string{wire.ChoiceAuto: "auto", wire.ChoiceNone: "none", wire.ChoiceRequired: "any"}

func writeConfig(w *jsontree.Writer, req *wire.Request) {
	inside := slices.DeleteFunc(slices.Clone(req.Settings), func(s wire.Setting) bool { return s.Key == wire.Store })
	api.WriteKeyed(w, &wire.Request{Settings: inside}, &traits)
	api.WriteNested(w, req, generationConfig)
	switch effort := req.Reasoning.Effort; effort {
	case "minimal", "low", "medium", "high":
		w.Key("thinking_level").Str(effort)
	case "xhigh", "max":
		w.Key("thinking_level").Str("high")
	}
	if req.Reasoning.Summary {
		w.Key("thinking_summaries").Str("auto")
	}
	if mode := choiceModes[req.Choice.Mode]; len(req.Choice.Names) == 0 {
		w.Optional("tool_choice", mode)
	} else {
		w.Key("tool_choice").Raw(`{"allowed_tools":{"mode":`).Str(cmp.Or(mode, "auto")).Key("tools").Strs(req.Choice.Names).Raw("}}")
	}
}

func isContent(part *wire.Part) bool {
	return part.Kind == wire.KindText || part.Kind == wire.KindMedia
}

// writeSteps writes a message's parts as items of a list. Neighbouring content
// shares a step, except in a reply of the older schema, where it stands bare.
func writeSteps(w *jsontree.Writer, role wire.Role, parts []wire.Part, bare bool) {
	holder := userInput
	if role == wire.RoleAssistant {
		holder = modelOutput
	}
	for i := range parts {
		held := !bare && isContent(&parts[i])
		if held && (i == 0 || !isContent(&parts[i-1])) {
			w.Next().Raw(`{"type":`).Str(holder).Raw(`,"content":[`)
		}
		writePart(w, &parts[i])
		if held && (i == len(parts)-1 || !isContent(&parts[i+1])) {
			w.Raw("]}")
		}
	}
}

// writePart writes a part as the next item of a list, if the API has a form for it.
func writePart(w *jsontree.Writer, part *wire.Part) {
	detail := part.More()
	switch {
	case detail.Raw != "":
		w.Next().Raw(jsontree.OneLine(detail.Raw))
		return
	case part.Kind == wire.KindText:
		w.Next().Raw(`{"type":"text","text":`).Text(part.Text)
	case part.Kind == wire.KindMedia:
		w.Next().Raw(`{"type":`).Str(api.MediaClass(detail)).Optional("mime_type", detail.MediaType).Optional("data", detail.Data).Optional("uri", detail.URL)
	case part.Kind == wire.KindReasoning:
		if w.Next().Raw(`{"type":"thought"`).Optional("signature", part.Signature); !part.Text.Empty() {
			w.Raw(`,"summary":[{"type":"text","text":`).Text(part.Text).Raw("}]")
		}
	case part.Kind == wire.KindCall:
		writeCallHead(w.Next(), part)
		api.WriteInput(w, part.Text)
	case part.Kind == wire.KindResult:
		writeResult(w.Next(), part)
	case part.Kind == wire.KindServerCall:
		w.Next().Raw(`{"type":"google_search_call","id":`).Str(part.ID).Raw(`,"arguments":{"queries":[`).Str(api.SearchQuery(part)).Raw("]}")
	case part.Kind == wire.KindServerResult:
		w.Next().Raw(`{"type":"google_search_result","call_id":`).Str(part.ID).Raw(`,"result":[{"search_suggestions":`).Text(part.Text).Raw(`}],"is_error":false`)
	default:
		return
	}
	w.Raw("}")
}

// writeCallHead writes a call up to the value of its arguments.
func writeCallHead(w *jsontree.Writer, call *wire.Part) *jsontree.Writer {
	return w.Raw(`{"type":"function_call","id":`).Str(call.ID).Optional("signature", call.Signature).Key("name").Str(call.Name).Key("arguments")
}

func writeResult(w *jsontree.Writer, result *wire.Part) {
	w.Raw(`{"type":"function_result","call_id":`).Str(result.ID).Optional("name", result.Name).Key("result")
	switch content := result.More().Content; {
	case len(content) > 0:
		w.Raw("[")
		for i := range content {
			writePart(w, &content[i])
		}
		w.Raw("]")
	case result.JSON && api.FirstByte(jsontree.Bytes(result.Text.String())) == '{':
		api.WriteInput(w, result.Text)
	default:
		w.Text(result.Text)
	}
	if result.IsError {
		w.Key("is_error").Bool(true)
	}
}
