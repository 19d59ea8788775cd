package api

import (
	"bytes"
	"iter"
	"slices"

	"github.com/steptwo/steptwo/internal/jsontree"
)

// Frames is a reply's body, with the boundaries of its events.
type Frames struct {
	jsontree.Writer
	ContentType string
	// Ends holds the offset at which each event ends.
	Ends []int

	// space follows a field's colon, and newline ends a line.
	space, newline string
	comments       bool
}

// Reset empties the frames for a new reply, keeping their memory.
func (f *Frames) Reset(habits Habits) {
	f.Buf, f.Ends, f.ContentType = f.Buf[:0], f.Ends[:0], "application/json"
	f.space, f.newline, f.comments = " ", "\n", habits.Has(SSEComments)
	if habits.Has(SSENoSpace) {
		f.space = ""
	}
	if habits.Has(SSECRLF) {
		f.UseCRLF()
	}
}

// EndFrame marks the end of an event, in any framing.
func (f *Frames) EndFrame() { f.Ends = append(f.Ends, len(f.Buf)) }

// BeginEvent opens a server-sent event, whose data the caller then writes on
// one line. The name may be empty.
func (f *Frames) BeginEvent(name string) *jsontree.Writer {
	if f.comments {
		f.Raw([]string{": ping", ":"}[len(f.Ends)%2]).Raw(f.newline).Raw(f.newline)
	}
	if name != "" {
		f.Raw("event:").Raw(f.space).Raw(name).Raw(f.newline)
	}
	return f.Raw("data:").Raw(f.space)
}

// EndEvent closes a server-sent event.
func (f *Frames) EndEvent() {
	f.Raw(f.newline).Raw(f.newline)
	f.EndFrame()
}

// AppendDone adds a closing [DONE] to the last event's frame, so that a stream
// without its last frame lacks the event that ends the turn.
func (f *Frames) AppendDone(name string) {
	f.Ends = f.Ends[:len(f.Ends)-1]
	f.BeginEvent(name).Raw("[DONE]")
	f.EndEvent()
}

// UseCRLF ends lines as Google's servers do.
func (f *Frames) UseCRLF() { f.newline = "\r\n" }

// Events yields the name and data of each server-sent event that has data. A
// last event without its blank line counts: recorders trim it.
func Events(body []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, data []byte) bool) {
		body = bytes.TrimPrefix(body, []byte("\xef\xbb\xbf"))
		if bytes.IndexByte(body, '\n') < 0 {
			body = bytes.ReplaceAll(body, []byte("\r"), []byte("\n"))
		}
		var name, data []byte
		for line := range bytes.Lines(body) {
			line = bytes.TrimRight(line, "\r\n")
			field, value, _ := bytes.Cut(line, []byte(":"))
			value = bytes.TrimPrefix(value, []byte(" "))
			switch {
			case len(line) == 0:
				if len(data) > 0 && !yield(name, data) {
					return
				}
				name, data = nil, nil
			case string(field) == "event":
				name = value
			case string(field) == "data" && data == nil:
				// Clipped, so that a second line is appended to a copy.
				data = slices.Clip(value)
			case string(field) == "data":
				data = append(append(data, '\n'), value...)
			}
		}
		if len(data) > 0 {
			yield(name, data)
		}
	}
}

// ContentType tells a reply's media type from its body.
func ContentType(body []byte) string {
	switch first := FirstByte(body); {
	case IsEventStream(body):
		return EventStreamType
	case first == '{' && bytes.Contains(body, []byte("}\n{")):
		return "application/x-ndjson"
	case first == '{' || first == '[':
		return "application/json"
	}
	return "text/event-stream"
}
