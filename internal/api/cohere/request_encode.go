package cohere

import (
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

func (codec) EncodeRequest(w *jsontree.Writer, req *wire.Request) {
	w.Raw("{").Optional("model", req.Model)
	if len(req.System)+len(req.Messages) > 0 {
		w.Key("messages").Raw("[")
		for m := range api.SplitMessages(req) {
			writeMessage(w.Next(), m)
		}
		w.Raw("]")
	}
	writeTools(w, req.Tools)
	if mode := req.Choice.Mode; mode == wire.ChoiceRequired || mode == wire.ChoiceNone {
		w.Key("tool_choice").Str(strings.ToUpper(string(mode)))
	}
	api.WriteKeyed(w, req, &traits)
	api.WriteNested(w, req, "")
	writeThinking(w, req.Reasoning)
	if req.Output.JSON {
		if w.Key("response_format").Raw(`{"type":"json_object"`); req.Output.Schema != "" {
			w.Key("json_schema").Raw(req.Output.Schema)
		}
		w.Raw("}")
	}
	if req.Stream {
		w.Key("stream").Bool(true)
	}
	w.Raw("}")
}

func writeTools(w *jsontree.Writer, tools []wire.Tool) {
	if len(tools) == 0 {
		return
	}
	strict := true
	w.Key("tools").Raw("[")
	for _, tool := range tools {
		strict, tool.Strict = strict && tool.Strict, false
		api.WriteNestedFunction(w.Next(), &tool)
	}
	if w.Raw("]"); strict {
		w.Key("strict_tools").Bool(true)
	}
}

func writeThinking(w *jsontree.Writer, reasoning wire.Reasoning) {
	switch {
	case reasoning.Mode == wire.ReasoningOff || reasoning.Effort == "none":
		w.Key("thinking").Raw(`{"type":"disabled"}`)
	case reasoning.Budget > 0:
		w.Key("thinking").Raw(`{"type":"enabled","token_budget":`).Int(reasoning.Budget).Raw("}")
	case reasoning.Mode != "":
		w.Key("thinking").Raw(`{"type":"enabled"}`)
	}
}

func writeMessage(w *jsontree.Writer, m wire.Message) {
	w.Raw(`{"role":`).Str(m.Role.String())
	parts := m.Parts
	if m.Role == wire.RoleTool {
		w.Key("tool_call_id").Str(parts[0].ID)
		parts = api.ResultParts(&parts[0])
	}
	if len(parts) == 1 && parts[0].Kind == wire.KindText {
		w.Key("content").Text(parts[0].Text)
	} else {
		writeParts(w, parts, func(call *wire.Part) wire.Text { return call.Text })
	}
	w.Raw("}")
}

func hasCalls(parts []wire.Part) bool {
	return slices.ContainsFunc(parts, func(part wire.Part) bool { return part.Kind == wire.KindCall })
}

// writeParts writes a message's content, plan and calls. Text beside calls is the plan.
func writeParts(w *jsontree.Writer, parts []wire.Part, arguments func(call *wire.Part) wire.Text) {
	planned, plan := hasCalls(parts), ""
	before := len(w.Buf)
	opened := len(w.Key("content").Raw("[").Buf)
	for i := range parts {
		switch part := &parts[i]; {
		case part.Kind == wire.KindText && planned:
			plan += part.Text.String()
		case part.Kind == wire.KindText:
			w.Next().Raw(`{"type":"text","text":`).Text(part.Text).Raw("}")
		case part.Kind == wire.KindReasoning:
			w.Next().Raw(`{"type":"thinking","thinking":`).Text(part.Text).Raw("}")
		case part.Kind == wire.KindMedia:
			w.Next().Raw(`{"type":"image_url","image_url":{"url":`).Str(api.MediaURL(part.More())).Raw("}}")
		case part.Kind == wire.KindOther && part.More().Raw != "":
			w.Next().Raw(part.Detail.Raw)
		}
	}
	if planned && len(w.Buf) == opened {
		w.Buf = w.Buf[:before]
	} else {
		w.Raw("]")
	}
	if !planned {
		return
	}
	w.Optional(api.ToolPlan, plan).Key("tool_calls").Raw("[")
	for i := range parts {
		if call := &parts[i]; call.Kind == wire.KindCall {
			writeCall(w.Next(), call, arguments(call))
		}
	}
	w.Raw("]")
}

func writeCall(w *jsontree.Writer, call *wire.Part, arguments wire.Text) {
	w.Raw(`{"id":`).Str(call.ID).Raw(`,"type":"function","function":{"name":`).Str(call.Name).Key("arguments").Text(arguments).Raw("}}")
}
