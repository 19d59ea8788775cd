package interactions

import (
	"slices"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// A schema holds the names in which the two schemas' replies differ.
type schema struct {
	list, item                             string
	created, start, delta, stop, completed string
}

var (
	steps   = &schema{"steps", "step", "interaction.created", "step.start", "step.delta", "step.stop", "interaction.completed"}
	outputs = &schema{"outputs", "content", "interaction.start", "content.start", "content.delta", "content.stop", "interaction.complete"}
)

func schemaOf(req *wire.Request) *schema {
	if req.Dialect == outputsDialect {
		return outputs
	}
	return steps
}

const inProgress = "in_progress"

// statusOf gives a refusal as "completed", since the API has no status for it.
func statusOf(turn *wire.Turn) string {
	switch {
	case turn.Error != nil:
		return "failed"
	case turn.Finish == wire.FinishCalls:
		return "requires_action"
	case turn.Finish == wire.FinishLength || turn.Finish == wire.FinishPause:
		return "incomplete"
	}
	return "completed"
}

// idOf returns the id that a client is told. An interaction that is not stored has none.
func idOf(reply *api.Reply) string {
	if api.Unstored(reply.Request) {
		return ""
	}
	return reply.Turn.ID
}

// writeHead opens an interaction.
func writeHead(w *jsontree.Writer, reply *api.Reply, status string) *jsontree.Writer {
	w.Raw("{").Optional("id", idOf(reply)).Key("status").Str(status).Raw(`,"object":"interaction"`).Optional("model", reply.Turn.Model)
	if agent := api.Named(reply.Request, "agent"); agent != "" {
		w.Key("agent").Raw(jsontree.OneLine(agent))
	}
	return w
}

const times = `,"created":"` + api.CreatedText + `","updated":"` + api.CreatedText + `"`

// writeFinished opens an interaction that has ended, with all but its steps.
func writeFinished(w *jsontree.Writer, reply *api.Reply) {
	in, out := reply.Turn.InputTokens, reply.Turn.OutputTokens
	writeHead(w, reply, statusOf(reply.Turn)).Raw(`,"usage":{"total_tokens":`).Int(in + out).Key("total_input_tokens").Int(in)
	w.Raw(`,"input_tokens_by_modality":[{"modality":"text","tokens":`).Int(in).Raw(`}],"total_cached_tokens":`).Int(reply.Turn.CacheReadTokens).Key("total_output_tokens").Int(out)
	if w.Raw(`,"total_tool_use_tokens":0,"total_thought_tokens":0}` + times + `,"service_tier":"standard"`); schemaOf(reply.Request) == outputs {
		w.Raw(`,"role":"model"`)
	}
}

func (codec) EncodeReply(w *jsontree.Writer, reply *api.Reply) {
	if reply.Request.Background {
		writeHead(w, reply, inProgress).Raw(times + "}")
		return
	}
	writeInteraction(w, reply, nil)
}

// writeInteraction writes one that has ended, with any input before its turn.
func writeInteraction(w *jsontree.Writer, reply *api.Reply, input []wire.Message) {
	writeFinished(w, reply)
	parts := slices.Clone(reply.Turn.Parts)
	for i := range parts {
		if parts[i].Kind == wire.KindCall {
			parts[i].Text = wire.Plain(api.ArgumentsObject(&parts[i]))
		}
	}
	names := schemaOf(reply.Request)
	w.Key(names.list).Raw("[")
	for i := 0; i < len(input) && names == steps; i++ {
		writeSteps(w, input[i].Role, input[i].Parts, false)
	}
	writeSteps(w, wire.RoleAssistant, parts, names == outputs)
	if w.Raw("]"); reply.Turn.Error != nil {
		writeError(w.Key("errors").Raw("["), reply.Turn.Error)
		w.Raw("]")
	}
	w.Raw("}")
}

// A streamer gives each part a step of its own.
type streamer struct {
	*api.Reply
	*schema
	out *api.Frames
}

func (codec) Stream(out *api.Frames, reply *api.Reply) api.Streamer {
	out.ContentType = "text/event-stream"
	return &streamer{Reply: reply, schema: schemaOf(reply.Request), out: out}
}

func (s *streamer) begin(name string) *jsontree.Writer {
	return s.out.BeginEvent(name).Raw(`{"event_type":`).Str(name)
}

func (s *streamer) beginDelta(i int) *jsontree.Writer {
	return s.begin(s.delta).Key("index").Int(i).Key("delta")
}

func (s *streamer) end() {
	s.out.Raw("}")
	s.out.EndEvent()
}

func (s *streamer) Begin() {
	writeHead(s.begin(s.created).Key("interaction"), s.Reply, inProgress).Raw("}")
	s.end()
	s.begin("interaction.status_update").Optional("interaction_id", idOf(s.Reply)).Key("status").Str(inProgress)
	s.end()
}

func (s *streamer) Open(i int) {
	part := &s.Turn.Parts[i]
	if part.Kind != wire.KindText && part.Kind != wire.KindReasoning && part.Kind != wire.KindCall {
		s.openWhole(i)
		return
	}
	w := s.begin(s.start).Key("index").Int(i).Key(s.item)
	switch {
	case part.Kind == wire.KindReasoning:
		w.Raw(`{"type":"thought"}`)
	case part.Kind == wire.KindCall && s.schema == steps:
		writeCallHead(w, part).Raw("{}}")
	case part.Kind == wire.KindCall:
		w.Raw(`{"type":"function_call","id":`).Str(part.ID).Raw("}")
	case s.schema == steps:
		w.Raw(`{"type":"model_output"}`)
	default:
		w.Raw(`{"type":"text"}`)
	}
	s.end()
}

// openWhole sends a part that is never cut: its type and ids, then one delta with the rest.
func (s *streamer) openWhole(i int) {
	var whole jsontree.Writer
	writePart(&whole, &s.Turn.Parts[i])
	doc, err := jsontree.Parse(whole.Buf, traits.Opaque...)
	if err != nil {
		return
	}
	defer doc.Release()
	write := func(w *jsontree.Writer, wanted func(key string) bool) {
		w.Raw("{")
		for key, value := range doc.Root().Members() {
			if key == "type" || wanted(key) {
				w.Key(key).Raw(value.Raw())
			}
		}
		w.Raw("}")
		s.end()
	}
	isID := func(key string) bool { return key == "id" || key == "call_id" }
	if w := s.begin(s.start).Key("index").Int(i).Key(s.item); s.Turn.Parts[i].Kind == wire.KindMedia && s.schema == steps {
		w.Raw(`{"type":"model_output"}`)
		s.end()
	} else {
		write(w, isID)
	}
	write(s.beginDelta(i), func(key string) bool { return !isID(key) || s.schema == outputs })
}

func (s *streamer) Delta(i int, fragment string) {
	switch kind := s.Turn.Parts[i].Kind; {
	case kind == wire.KindText:
		s.beginDelta(i).Raw(`{"type":"text","text":`).Str(fragment).Raw("}")
	case kind == wire.KindReasoning:
		s.beginDelta(i).Raw(`{"type":"thought_summary","content":{"type":"text","text":`).Str(fragment).Raw("}}")
	case s.schema == steps:
		s.beginDelta(i).Raw(`{"type":"arguments_delta","arguments":`).Str(fragment).Raw("}")
	default:
		return
	}
	s.end()
}

func (s *streamer) Close(i int) {
	switch part := &s.Turn.Parts[i]; {
	case part.Kind == wire.KindReasoning && part.Signature != "":
		s.beginDelta(i).Raw(`{"type":"thought_signature","signature":`).Str(part.Signature).Raw("}")
		s.end()
	case part.Kind == wire.KindCall && s.schema == outputs:
		writeCallHead(s.beginDelta(i), part).Raw(api.ArgumentsObject(part)).Raw("}")
		s.end()
	}
	s.begin(s.stop).Key("index").Int(i)
	s.end()
}

func (s *streamer) End() {
	writeFinished(s.begin(s.completed).Key("interaction"), s.Reply)
	s.out.Raw("}")
	s.end()
	s.out.AppendDone("done")
}

func (s *streamer) Fail(failure *wire.Error) {
	writeError(s.begin("error").Key("error"), failure)
	s.end()
}
