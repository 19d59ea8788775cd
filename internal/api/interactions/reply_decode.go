package interactions

import (
	"cmp"
	"errors"
	"net/http"
	"slices"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

var errNotReply = errors.New("not an Interactions reply: it is neither an interaction nor a known event")

func (codec) DecodeReply(a *api.Assembler, body []byte) (err error) {
	r := replyReader{Assembler: a, scratch: api.Decoder{Request: &wire.Request{}}}
	if api.FirstByte(body) == '{' {
		err = a.Whole(body, traits.Opaque, r.whole)
	} else {
		r.open = map[int]int{}
		err = a.Each(api.Events(body), traits.Opaque, r.event)
	}
	if err == nil && !r.recognised {
		return errNotReply
	}
	return err
}

type replyReader struct {
	*api.Assembler
	// scratch takes the flaws of a reply, which nobody judges.
	scratch api.Decoder
	// open leads from a stream's index to the latest part of that step.
	open       map[int]int
	recognised bool
}

func (r *replyReader) whole(interaction jsontree.Node) {
	list := api.FirstOf(interaction, steps.list, outputs.list)
	if r.recognised = interaction.Get("object").Str() == "interaction" || list.Given() && interaction.Get("status").Given(); !r.recognised {
		return
	}
	for step := range list.Items() {
		// A fetched interaction begins with its input.
		if name := step.Get("type").Str(); name == userInput || name == functionResult {
			r.Parts = nil
		} else {
			r.step(step)
		}
	}
	r.interaction(interaction)
}

// step adds the parts of a step, or of an output of the older schema.
func (r *replyReader) step(step jsontree.Node) {
	if step.Get("type").Str() != modelOutput {
		r.add(step)
		return
	}
	for block := range step.Get("content").Items() {
		r.add(block)
	}
}

func (r *replyReader) read(node jsontree.Node) wire.Part {
	part := readPart(&r.scratch, "", node)
	// A call may repeat its thought's signature, for which the SDKs have no field.
	signed := func(p wire.Part) bool { return p.Kind == wire.KindReasoning && p.Signature != "" }
	if part.At = 0; part.Kind == wire.KindCall && slices.ContainsFunc(r.Parts, signed) {
		part.Signature = ""
	}
	return part
}

func (r *replyReader) add(node jsontree.Node) int { return r.Open(r.read(node)) }

func (r *replyReader) interaction(node jsontree.Node) {
	r.ID, r.Model = cmp.Or(node.Get("id").Str(), r.ID), cmp.Or(node.Get("model").Str(), r.Model)
	if usage := node.Get("usage"); usage.Given() {
		r.InputTokens, r.OutputTokens = usage.Get("total_input_tokens").Int(), usage.Get("total_output_tokens").Int()
		r.CacheReadTokens = usage.Get("total_cached_tokens").Int()
	}
	switch status := node.Get("status").Str(); status {
	case "completed", "requires_action":
		r.Finish = r.NormalFinish()
	case "incomplete", "budget_exceeded":
		r.Finish = wire.FinishLength
	case "requires_continuation":
		r.Finish = wire.FinishPause
	case "failed", "cancelled":
		if failure := cmp.Or(node.Get("errors").First(), node.Get("error")); failure.Given() {
			r.Error = readError(failure)
		} else if r.Error == nil {
			r.Error = &wire.Error{Status: http.StatusInternalServerError, Message: "the interaction's status is " + status}
		}
	}
}

func (r *replyReader) event(name []byte, event jsontree.Node) {
	index := event.Get("index").Int()
	switch cmp.Or(event.Get("event_type").Str(), string(name)) {
	case steps.created, outputs.created, steps.completed, outputs.completed:
		r.interaction(event.Get("interaction"))
	case steps.start, outputs.start:
		delete(r.open, index)
		if step := api.FirstOf(event, steps.item, outputs.item); step.Given() {
			r.start(index, step)
		}
	case steps.delta, outputs.delta:
		r.delta(index, event.Get("delta"))
	case "error":
		r.Error = readError(event)
	default:
		return
	}
	r.recognised = true
}

func (r *replyReader) start(index int, step jsontree.Node) {
	first := len(r.Parts)
	r.step(step)
	for i := first; i < len(r.Parts); i++ {
		// Deltas replace a call's opening {}, and go on from an opening text.
		if r.open[index] = i; r.Parts[i].Kind == wire.KindText || r.Parts[i].Kind == wire.KindReasoning {
			r.Append(i, r.Parts[i].Text.String())
		}
	}
}

// partAt returns the open part of a step, or a new one if that is of another kind.
func (r *replyReader) partAt(index int, kind wire.Kind) int {
	if i, open := r.open[index]; !open || r.Parts[i].Kind != kind {
		r.open[index] = r.Open(wire.Part{Kind: kind})
	}
	return r.open[index]
}

func (r *replyReader) delta(index int, delta jsontree.Node) {
	switch name := delta.Get("type").Str(); name {
	case "text":
		r.Append(r.partAt(index, wire.KindText), delta.Get("text").Str())
	case "thought_summary":
		r.Append(r.partAt(index, wire.KindReasoning), delta.Get("content").Get("text").Str())
	case "thought_signature":
		// Empty ones come between the pieces of a summary.
		i := r.partAt(index, wire.KindReasoning)
		r.Parts[i].Signature = cmp.Or(delta.Get("signature").Str(), r.Parts[i].Signature)
	case "arguments_delta":
		if i, open := r.open[index]; open && r.Parts[i].Kind == wire.KindCall {
			r.Append(i, delta.Get("arguments").Str())
		}
	case functionCall:
		i, call := r.partAt(index, wire.KindCall), r.read(delta)
		call.ID, call.Name = cmp.Or(call.ID, r.Parts[i].ID), cmp.Or(call.Name, r.Parts[i].Name)
		r.Replace(i, call)
	default:
		if i, open := r.open[index]; open && r.Parts[i].More().Type == name && r.Parts[i].More().Raw != "" {
			r.merge(i, delta)
		} else if part := r.read(delta); part.Kind == wire.KindMedia {
			r.open[index] = r.Open(part)
		}
	}
}

// merge adds a delta's members to a step that is kept as JSON.
func (r *replyReader) merge(i int, delta jsontree.Node) {
	raw := r.Parts[i].Detail.Raw
	for key, value := range delta.Members() {
		raw = api.WithMember(raw, key, value.Raw())
	}
	if doc, err := jsontree.ParseString(raw, traits.Opaque...); err == nil {
		defer doc.Release()
		r.Replace(i, r.read(doc.Root()))
	}
}
