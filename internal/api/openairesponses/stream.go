package openairesponses

import (
	"cmp"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// A channel names the events that carry one kind of text.
type channel struct {
	delta, done string
	// key holds the whole text in the done event.
	key string
	// added and closed frame a piece of an item that can have several, and index numbers it.
	added, closed, index string
	// extra ends both delta and done events.
	extra string
}

// obfuscation is the padding that hides a delta's length.
const obfuscation = `,"obfuscation":"x"`

const partAdded, partDone = "response.content_part.added", "response.content_part.done"

var (
	textChannel      = channel{"response.output_text.delta", "response.output_text.done", "text", partAdded, partDone, "content_index", `,"logprobs":[]`}
	refusalChannel   = channel{"response.refusal.delta", "response.refusal.done", refusal, partAdded, partDone, "content_index", ""}
	thoughtChannel   = channel{"response.reasoning_text.delta", "response.reasoning_text.done", "text", partAdded, partDone, "content_index", ""}
	argumentsChannel = channel{delta: "response.function_call_arguments.delta", done: "response.function_call_arguments.done", key: "arguments"}
	inputChannel     = channel{delta: "response.custom_tool_call_input.delta", done: "response.custom_tool_call_input.done", key: "input"}
	summaryChannel   = channel{
		"response.reasoning_summary_text.delta", "response.reasoning_summary_text.done", "text",
		"response.reasoning_summary_part.added", "response.reasoning_summary_part.done", "summary_index", "",
	}
)

// A lane is where one part's events go.
type lane struct {
	// channel is nil for a part that has no deltas.
	channel *channel
	// output is the item's index, and piece the part's index within the item.
	output, piece int
	// address is where its item_id and indexes were first written, to be copied into later events.
	address span
}

type streamer struct {
	responseWriter
	out      *api.Frames
	lanes    []lane
	items    int
	sequence int
}

func (codec) Stream(out *api.Frames, reply *api.Reply) api.Streamer {
	out.ContentType = "text/event-stream; charset=utf-8"
	return &streamer{
		responseWriter: responseWriter{w: &out.Writer, req: reply.Request, turn: reply.Turn},
		out:            out,
		lanes:          make([]lane, len(reply.Turn.Parts)),
	}
}

func (s *streamer) begin(event string) *jsontree.Writer {
	s.sequence++
	return s.out.BeginEvent(event).Raw(`{"type":"`).Raw(event).Raw(`","sequence_number":`).Int(s.sequence - 1)
}

func (s *streamer) end() {
	s.w.Raw("}")
	s.out.EndEvent()
}

// beginAbout opens an event about one part.
func (s *streamer) beginAbout(i int, event string) *jsontree.Writer {
	w, l := s.begin(event), &s.lanes[i]
	if l.address.to > 0 {
		l.address.copyTo(w)
		return w
	}
	part, from := &s.turn.Parts[i], len(w.Buf)
	w.Raw(`,"item_id":`).Str(cmp.Or(itemID(part), part.ID)).Raw(`,"output_index":`).Int(l.output)
	if l.channel != nil && l.channel.index != "" {
		w.Key(l.channel.index).Int(l.piece)
	}
	l.address = span{from, len(w.Buf)}
	return w
}

func (s *streamer) responseEvent(event, status string) {
	s.begin(event).Raw(`,"response":`)
	s.response(status)
	s.end()
}

func (s *streamer) itemEvent(event string, i int, status string) {
	s.begin(event).Raw(`,"output_index":`).Int(s.lanes[i].output).Raw(`,"item":`)
	s.item(i, status)
	s.end()
}

func (s *streamer) pieceEvent(event string, i int, text wire.Text) {
	if event == "" {
		return
	}
	w, part := s.beginAbout(i, event).Raw(`,"part":`), &s.turn.Parts[i]
	if part.Kind == wire.KindText {
		writeOutputText(w, text, s.refuses(part))
	} else {
		writeReasoningText(w, text, isFullReasoning(part))
	}
	s.end()
}

func (s *streamer) channelOf(part *wire.Part) *channel {
	switch {
	case isVerbatim(part), isBuiltIn(part):
		return nil
	case part.Kind == wire.KindText && s.refuses(part):
		return &refusalChannel
	case part.Kind == wire.KindText:
		return &textChannel
	case part.Kind == wire.KindCall && isCustom(part):
		return &inputChannel
	case part.Kind == wire.KindCall:
		return &argumentsChannel
	case part.Kind != wire.KindReasoning || part.Text.Empty():
		return nil
	case isFullReasoning(part):
		return &thoughtChannel
	}
	return &summaryChannel
}

func (s *streamer) Begin() {
	if s.req.Background {
		s.responseEvent("response.created", queued)
		s.responseEvent("response.queued", queued)
	} else {
		s.responseEvent("response.created", inProgress)
	}
	s.responseEvent("response.in_progress", inProgress)
}

func (s *streamer) Open(i int) {
	l, part := &s.lanes[i], &s.turn.Parts[i]
	l.channel = s.channelOf(part)
	if s.continuesMessage(i) {
		l.output, l.piece = s.lanes[i-1].output, s.lanes[i-1].piece+1
	} else if s.beginsItem(i) {
		l.output = s.items
		s.items++
		s.itemEvent("response.output_item.added", i, inProgress)
	}
	if l.channel != nil {
		s.pieceEvent(l.channel.added, i, wire.Text{})
	}
}

func (s *streamer) Delta(i int, fragment string) {
	if c := s.lanes[i].channel; c != nil {
		s.beginAbout(i, c.delta).Raw(`,"delta":`).Str(fragment).Raw(c.extra).Raw(obfuscation)
		s.end()
	}
}

var searchEvents = [...]string{"response.web_search_call.in_progress", "response.web_search_call.searching", "response.web_search_call.completed"}

func (s *streamer) Close(i int) {
	l, part := &s.lanes[i], &s.turn.Parts[i]
	if c := l.channel; c != nil {
		s.beginAbout(i, c.done).Key(c.key).Text(part.Text).Raw(c.extra)
		s.end()
		s.pieceEvent(c.closed, i, part.Text)
	}
	if isBuiltIn(part) && !isVerbatim(part) {
		s.streamBuiltIn(i)
	}
	if part.Kind == wire.KindServerCall && (!isVerbatim(part) || part.Detail.Type == "web_search_call") {
		for _, event := range searchEvents {
			s.beginAbout(i, event)
			s.end()
		}
	}
	if first := i - l.piece; s.beginsItem(first) && !s.continuesMessage(i+1) {
		s.itemEvent("response.output_item.done", first, s.itemStatus(i))
	}
}

func (s *streamer) End() {
	status := s.finalStatus()
	s.responseEvent("response."+status, status)
}

func (s *streamer) Fail(failure *wire.Error) {
	api.WriteOpenAIError(s.begin("error").Raw(`,"error":`), failure)
	s.end()
	s.responseEvent("response.failed", failed)
}
