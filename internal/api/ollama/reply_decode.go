package ollama

import (
	"bytes"
	"cmp"
	"errors"
	"iter"
	"net/http"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

var errNotReply = errors.New("not an Ollama reply: it has neither a message nor an error")

func (codec) DecodeReply(a *api.Assembler, body []byte) error {
	r := replyReader{Assembler: a, scratch: api.Decoder{Request: &wire.Request{}}}
	// A reply that is one value may be indented, so it is not read by lines.
	if a.Whole(body, traits.Opaque, r.read) == nil {
		a.Streamed = a.Finish == "" && a.Error == nil
	} else if err := a.Each(lines(body), traits.Opaque, func(_ []byte, line jsontree.Node) { r.read(line) }); err != nil {
		return err
	}
	if !r.recognised {
		return errNotReply
	}
	return nil
}

// lines yields each line that is not blank, as an event with no name.
func lines(body []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, data []byte) bool) {
		for line := range bytes.Lines(body) {
			if api.FirstByte(line) != 0 && !yield(nil, line) {
				return
			}
		}
	}
}

type replyReader struct {
	*api.Assembler
	// scratch takes the flaws of a reply's calls, which nobody judges.
	scratch    api.Decoder
	recognised bool
}

func (r *replyReader) read(node jsontree.Node) {
	if node.Get("error").Given() {
		r.Error = api.ReadError(cmp.Or(node.Get("status").Int(), http.StatusInternalServerError), node)
		r.recognised = true
		return
	}
	r.recognised = r.recognised || node.Get("done").Exists() || node.Get("message").Kind() == jsontree.Object
	r.Model = cmp.Or(r.Model, node.Get("model").Str())
	var m message
	m.read(node.Get("message"))
	if text := m.thinking.Str(); text != "" {
		r.Append(r.Continue(wire.KindReasoning), text)
	}
	if text := m.content.Str(); text != "" {
		r.Append(r.Continue(wire.KindText), text)
	}
	for item := range m.calls.Items() {
		call := readCall(&r.scratch, item)
		call.At = 0
		r.Append(r.Open(call), call.Text.String())
	}
	if !node.Get("done").Bool() {
		return
	}
	r.InputTokens, r.OutputTokens = node.Get("prompt_eval_count").Int(), node.Get("eval_count").Int()
	if r.Finish = r.NormalFinish(); node.Get("done_reason").Str() == "length" {
		r.Finish = wire.FinishLength
	}
}
