package cohere

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

func (codec) EncodeReply(w *jsontree.Writer, reply *api.Reply) {
	turn := reply.Turn
	w.Raw(`{"id":`).Str(turn.ID).Raw(`,"message":{"role":"assistant"`)
	writeParts(w, turn.Parts, func(call *wire.Part) wire.Text {
		if isBare(reply.Request, call) {
			return wire.Plain("null")
		}
		return call.Text
	})
	if cited := citedResult(reply); cited != nil {
		writeCitation(w.Key("citations").Raw("["), turn, cited)
		w.Raw("]")
	}
	writeEnd(w.Raw("}"), turn)
	w.Raw("}")
}

// isBare reports whether a call is to a tool without parameters. Its arguments
// are then "null" in a whole reply, and nothing at all in a stream.
func isBare(req *wire.Request, call *wire.Part) bool {
	tool := req.Tool(call.Name)
	if text := call.Text.Source(); tool == nil || text != "{}" && text != "null" && text != "" {
		return false
	}
	return api.Inspect(tool.Schema, func(schema jsontree.Node) bool { return schema.Get("properties").Len() == 0 })
}

// maxCited is the size of the longest result that a citation repeats.
const maxCited = 1024

// citedResult returns the result that an answer rests on, or nil. Cohere cites
// results unless it is told not to.
func citedResult(reply *api.Reply) *wire.Part {
	req, parts := reply.Request, reply.Turn.Parts
	off := func(s wire.Setting) bool {
		return s.Name == "citation_options" && (strings.Contains(s.Value, "OFF") || strings.Contains(s.Value, "DISABLED"))
	}
	if len(req.Messages) == 0 || len(parts) == 0 || req.Output.JSON || hasCalls(parts) || slices.ContainsFunc(req.Settings, off) {
		return nil
	}
	last, answer := &req.Messages[len(req.Messages)-1], &parts[len(parts)-1]
	if last.Role != wire.RoleTool || len(last.Parts) != 1 || answer.Kind != wire.KindText || answer.Text.Empty() {
		return nil
	}
	if result := &last.Parts[0]; result.Detail == nil && len(result.Text.Source()) <= maxCited {
		return result
	}
	return nil
}

// writeCitation cites a result for the whole of the turn's last part.
func writeCitation(w *jsontree.Writer, turn *wire.Turn, result *wire.Part) {
	text := turn.Parts[len(turn.Parts)-1].Text.String()
	w.Raw(`{"start":0,"end":`).Int(utf8.RuneCountInString(text)).Key("text").Str(text)
	w.Raw(`,"sources":[{"type":"tool","id":`).Str(result.ID + ":0").Raw(`,"tool_output":{"content":`).Text(result.Text)
	if w.Raw(`}}],"type":"TEXT_CONTENT"`); len(turn.Parts) > 1 {
		w.Key("content_index").Int(len(turn.Parts) - 1)
	}
	w.Raw("}")
}

// writeEnd writes why a turn ended, and its usage. Cohere has no reason of its own for a refusal.
func writeEnd(w *jsontree.Writer, turn *wire.Turn) {
	reason := "COMPLETE"
	switch {
	case turn.Error != nil:
		w.Next().Raw(`"finish_reason":"ERROR","usage":{},"error":`).Str(turn.Error.Message)
		return
	case turn.Finish == wire.FinishLength:
		reason = "MAX_TOKENS"
	case turn.Finish == wire.FinishCalls:
		reason = "TOOL_CALL"
	}
	w.Key("finish_reason").Str(reason).Key("usage").Raw("{")
	for _, name := range [...]string{"billed_units", "tokens"} {
		w.Key(name).Raw(`{"input_tokens":`).Int(turn.InputTokens).Key("output_tokens").Int(turn.OutputTokens).Raw("}")
	}
	w.Key("cached_tokens").Int(turn.CacheReadTokens).Raw("}")
}

// A streamer numbers content and calls apart.
type streamer struct {
	*api.Reply
	out *api.Frames
	// firstCall is the index of the turn's first call, or -1.
	firstCall int
	// places holds each opened part's index among the content blocks, or among the calls.
	places          []int
	contents, calls int
}

func (codec) Stream(out *api.Frames, reply *api.Reply) api.Streamer {
	out.ContentType = "text/event-stream"
	parts := reply.Turn.Parts
	first := slices.IndexFunc(parts, func(part wire.Part) bool { return part.Kind == wire.KindCall })
	return &streamer{Reply: reply, out: out, firstCall: first, places: make([]int, len(parts))}
}

func (s *streamer) Begin() {
	s.out.BeginEvent("message-start").Raw(`{"id":`).Str(s.Turn.ID)
	s.out.Raw(`,"type":"message-start","delta":{"message":{"role":"assistant","content":[],"tool_plan":"","tool_calls":[],"citations":[]}}}`)
	s.out.EndEvent()
}

// contentType returns the type of the block that holds a part, or "".
func (s *streamer) contentType(i int) string {
	switch kind := s.Turn.Parts[i].Kind; {
	case kind == wire.KindReasoning:
		return "thinking"
	case kind == wire.KindText && s.firstCall < 0:
		return "text"
	}
	return ""
}

// delta begins an event, up to the value of one of the message's fields.
func (s *streamer) delta(name string, index int, field string) *jsontree.Writer {
	return s.out.BeginEvent(name).Raw(`{"type":`).Str(name).Key("index").Int(index).Raw(`,"delta":{"message":{`).Key(field)
}

func (s *streamer) endDelta() {
	s.out.Raw("}}}")
	s.out.EndEvent()
}

func (s *streamer) end(name string, index int) {
	s.out.BeginEvent(name).Raw(`{"type":`).Str(name).Key("index").Int(index).Raw("}")
	s.out.EndEvent()
}

func (s *streamer) plan(fragment string) {
	s.out.BeginEvent("tool-plan-delta").Raw(`{"type":"tool-plan-delta","delta":{"message":{"tool_plan":`).Str(fragment)
	s.endDelta()
}

func (s *streamer) Open(i int) {
	if i == s.firstCall {
		// The whole plan comes before any call.
		for _, part := range s.Turn.Parts[i:] {
			if part.Kind == wire.KindText && !part.Text.Empty() {
				s.plan(part.Text.String())
			}
		}
	}
	if part, name := &s.Turn.Parts[i], s.contentType(i); name != "" {
		s.places[i], s.contents = s.contents, s.contents+1
		s.delta("content-start", s.places[i], "content").Raw(`{"type":`).Str(name).Key(name).Raw(`""}`)
		s.endDelta()
	} else if part.Kind == wire.KindCall {
		s.places[i], s.calls = s.calls, s.calls+1
		writeCall(s.delta("tool-call-start", s.places[i], "tool_calls"), part, wire.Text{})
		s.endDelta()
	}
}

func (s *streamer) Delta(i int, fragment string) {
	switch part, name := &s.Turn.Parts[i], s.contentType(i); {
	case name != "":
		s.delta("content-delta", s.places[i], "content").Raw("{").Key(name).Str(fragment).Raw("}")
		s.endDelta()
	case part.Kind == wire.KindText && i < s.firstCall:
		s.plan(fragment)
	case part.Kind == wire.KindCall && (s.Cut || s.Turn.Error != nil || !isBare(s.Request, part)):
		s.delta("tool-call-delta", s.places[i], "tool_calls").Raw(`{"function":{"arguments":`).Str(fragment).Raw("}}")
		s.endDelta()
	}
}

func (s *streamer) Close(i int) {
	if s.Turn.Parts[i].Kind == wire.KindCall {
		s.end("tool-call-end", s.places[i])
	}
	if s.contentType(i) == "" {
		return
	}
	if cited := citedResult(s.Reply); cited != nil && i == len(s.Turn.Parts)-1 {
		writeCitation(s.delta("citation-start", 0, "citations"), s.Turn, cited)
		s.endDelta()
		s.end("citation-end", 0)
	}
	s.end("content-end", s.places[i])
}

func (s *streamer) End() {
	writeEnd(s.out.BeginEvent("message-end").Raw(`{"type":"message-end","delta":{`), s.Turn)
	s.out.Raw("}}")
	s.out.EndEvent()
	s.out.AppendDone("")
}

// Fail ends the stream as usual: only the finish reason tells of the error.
func (s *streamer) Fail(*wire.Error) { s.End() }
