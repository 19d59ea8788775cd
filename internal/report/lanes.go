package report

import (
	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/api/all"
	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/internal/secret"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// What the page keeps of a stream.
const (
	// maxRun is the most fragments drawn in a row for one part. It is the
	// changes of lane that show interleaving.
	maxRun       = 8
	maxFragments = 160
	fragmentText = 32
)

type pageReply struct {
	Parts []pagePart `json:"parts"`
	// More counts the parts that were left out.
	More   int         `json:"more,omitempty"`
	Finish wire.Finish `json:"finish,omitempty"`
	Stream *lanes      `json:"stream,omitempty"`
}

// lanes is a stream's fragments in order of arrival.
type lanes struct {
	Fragments []fragment `json:"fragments"`
	// Count is the number in the whole stream, and More those beyond Fragments.
	Count int `json:"count"`
	More  int `json:"more,omitempty"`
	// Interleaved is set if a call went on after another had begun.
	Interleaved bool `json:"interleaved,omitempty"`
}

// A fragment has one of Text, Opens and Run. There are many, so keys are short.
type fragment struct {
	// Part indexes the reply's parts.
	Part  int    `json:"p"`
	Text  string `json:"t,omitempty"`
	Opens bool   `json:"o,omitempty"`
	// Run stands for this many further fragments of the part.
	Run int `json:"n,omitempty"`
}

func replyOf(e *stub.Exchange, q quoter) *pageReply {
	if e.Turn == nil {
		return nil
	}
	reply := &pageReply{Parts: []pagePart{}, Finish: e.Turn.Finish}
	parts := e.Turn.Parts
	if codec := all.For(apiOf(e)); codec != nil && (e.Request == nil || e.Request.Stream) {
		// The bytes are read again, so that the page shows what was on the wire
		// even of a stream that broke. What came before an error is still drawn.
		traced := api.Assembler{Trace: true}
		if _ = traced.Read(codec, e.Reply); traced.Streamed {
			scrubFragments(&traced, q)
			parts, reply.Finish, reply.Stream = traced.Parts, traced.Finish, lanesOf(&traced)
		}
	}
	reply.More = max(0, len(parts)-maxParts)
	calls := 0
	for i := range parts[:len(parts)-reply.More] {
		part := partOf(&parts[i], q)
		if parts[i].Kind == wire.KindCall {
			calls++
			part.Call = calls
		}
		reply.Parts = append(reply.Parts, part)
	}
	return reply
}

// scrubFragments removes the secrets that a part's fragments spell together.
// The placeholder goes where each began.
func scrubFragments(traced *api.Assembler, q quoter) {
	texts := make([][]byte, len(traced.Parts))
	for _, f := range traced.Fragments {
		texts[f.Part] = append(texts[f.Part], f.Text...)
	}
	found, offsets := make([][]secret.Match, len(texts)), make([]int, len(texts))
	for i, text := range texts {
		found[i] = q.Find(text)
	}
	for i := range traced.Fragments {
		f := &traced.Fragments[i]
		text, at, end := texts[f.Part], offsets[f.Part], offsets[f.Part]+len(f.Text)
		offsets[f.Part], f.Text = end, ""
		for len(found[f.Part]) > 0 && found[f.Part][0].Start < end {
			m := found[f.Part][0]
			if m.Start >= at {
				f.Text += string(text[at:m.Start]) + secret.Placeholder
			}
			if at = min(m.End, end); m.End > end {
				break
			}
			found[f.Part] = found[f.Part][1:]
		}
		f.Text += string(text[at:end])
	}
}

func lanesOf(traced *api.Assembler) *lanes {
	l := &lanes{Fragments: []fragment{}, Count: len(traced.Fragments)}
	run, newestCall := 0, 0
	for i, f := range traced.Fragments {
		if traced.Parts[f.Part].Kind == wire.KindCall {
			l.Interleaved, newestCall = l.Interleaved || f.Part < newestCall, max(newestCall, f.Part)
		}
		if run++; i > 0 && traced.Fragments[i-1].Part != f.Part {
			run = 1
		}
		switch {
		case l.More > 0 || len(l.Fragments) == maxFragments || f.Part >= maxParts:
			l.More++
		case run > maxRun+1:
			l.Fragments[len(l.Fragments)-1].Run++
		case run > maxRun:
			l.Fragments = append(l.Fragments, fragment{Part: f.Part, Run: 1})
		case len(f.Text) > fragmentText:
			l.Fragments = append(l.Fragments, fragment{Part: f.Part, Text: phrase.Prefix(f.Text, fragmentText) + "…"})
		default:
			l.Fragments = append(l.Fragments, fragment{Part: f.Part, Text: f.Text, Opens: f.Opens})
		}
	}
	return l
}
