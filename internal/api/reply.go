package api

import (
	"cmp"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// Created is the time that every reply claims, so that replies are deterministic.
const (
	Created     = 1767225600
	CreatedText = "2026-01-01T00:00:00Z"
)

// A Reply is a turn, the request that it answers, and how to stream it. The
// turn already has its ids and signatures, and only parts that the request allows.
type Reply struct {
	Request *wire.Request
	Turn    *wire.Turn
	// Store is what the provider holds. It is nil outside a run.
	Store *Store
	// Interleaved alternates the fragments of neighbouring calls. Where calls
	// arrive whole, it gives each a chunk of its own.
	Interleaved bool
	// Chunk is the number of characters in a delta; 0 picks a size.
	Chunk  int
	Habits Habits
	Style  Style
	// Cut stops the stream halfway through its last part. If the turn has an
	// Error, the stream is cut and then reports it.
	Cut bool
	// Intact moves the cut in a call to just before its arguments' closing brace.
	Intact bool
}

// Candidates returns how many answers the request asks for, from 1 to most.
func (r *Reply) Candidates(most int) int {
	value := r.Request.Setting(wire.Candidates).Value
	if value == "" {
		return 1
	}
	n, _ := strconv.Atoi(value)
	return min(max(n, 1), most)
}

// CallStyle returns how the stream carries calls. Whatever its provider's style,
// a reply needs fragments if it is interleaved, cut, divided within a call's
// arguments, or has a habit that concerns fragments.
func (r *Reply) CallStyle() CallStyle {
	if r.Style.Calls == UsualCalls || r.Interleaved || r.Cut || r.Turn.Error != nil || slices.ContainsFunc(r.Habits, Habit.shapesCalls) {
		return UsualCalls
	}
	for i := range r.Turn.Parts {
		if part := &r.Turn.Parts[i]; r.Chunk > 0 && part.Kind == wire.KindCall && utf8.RuneCountInString(part.Text.String()) > r.Chunk {
			return UsualCalls
		}
	}
	return r.Style.Calls
}

// A Streamer writes one turn's events. Parts are named by their index in the
// turn. Text, reasoning and calls get deltas; other parts only open and close.
type Streamer interface {
	Begin()
	Open(part int)
	Delta(part int, fragment string)
	Close(part int)
	// End finishes a whole stream, and Fail one that reports an error. A
	// stream that is merely cut gets neither.
	End()
	Fail(failure *wire.Error)
}

// Encode writes a reply's body into out, streamed if its request asks for that.
func Encode(codec Codec, out *Frames, reply *Reply) {
	out.Reset(reply.Habits)
	out.comments = out.comments || reply.Style.Comments
	if !reply.Request.Stream {
		out.ContentType = cmp.Or(codec.Traits().ContentType, out.ContentType)
		codec.EncodeReply(&out.Writer, reply)
		out.EndFrame()
		return
	}
	s := codec.Stream(out, reply)
	s.Begin()
	parts := reply.Turn.Parts
	cut := reply.Cut || reply.Turn.Error != nil
	for first := 0; first < len(parts); {
		end := first + 1
		for reply.Interleaved && parts[first].Kind == wire.KindCall && end < len(parts) && parts[end].Kind == wire.KindCall {
			end++
		}
		streamTogether(s, reply, first, end, cut && end == len(parts))
		first = end
	}
	if reply.Turn.Error != nil {
		s.Fail(reply.Turn.Error)
	} else if !cut {
		s.End()
	}
}

// streamTogether opens the parts from first to end, then alternates their fragments.
func streamTogether(s Streamer, reply *Reply, first, end int, cut bool) {
	type lane struct {
		rest string
		size int
	}
	lanes := make([]lane, 0, 4)
	for i := first; i < end; i++ {
		s.Open(i)
		var text string
		switch part := &reply.Turn.Parts[i]; part.Kind {
		case wire.KindText, wire.KindReasoning, wire.KindCall:
			text = part.Text.String()
		}
		if cut && reply.Intact && reply.Turn.Parts[i].Kind == wire.KindCall {
			text = jsontree.Unclosed(text)
		} else if cut {
			text = text[:prefixLen(text, utf8.RuneCountInString(text)/2)]
		}
		lanes = append(lanes, lane{text, reply.fragmentSize(text)})
	}
	for more := true; more; {
		more = false
		for i := range lanes {
			if l := &lanes[i]; l.rest != "" {
				n := prefixLen(l.rest, l.size)
				s.Delta(first+i, l.rest[:n])
				l.rest, more = l.rest[n:], true
			}
		}
	}
	for i := first; i < end && !cut; i++ {
		s.Close(i)
	}
}

// fragmentSize cuts even a short text in three, so that a parser must join
// fragments, and a long one into no more than a few dozen.
func (r *Reply) fragmentSize(text string) int {
	if r.Chunk > 0 {
		return r.Chunk
	}
	return max(1, min(len(text)/3, 12), len(text)/48)
}

// prefixLen returns the length in bytes of the first n characters of s.
func prefixLen(s string, n int) int {
	for offset := range s {
		if n == 0 {
			return offset
		}
		n--
	}
	return len(s)
}

// ArgumentsObject returns a call's arguments for an API that sends them as an
// object. Such an API cannot carry malformed ones, which become {}.
func ArgumentsObject(call *wire.Part) string {
	if text := call.Text.String(); FirstByte(jsontree.Bytes(text)) == '{' && jsontree.Valid(text) {
		return jsontree.OneLine(text)
	}
	return "{}"
}
