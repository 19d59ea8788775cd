package play

import (
	"slices"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/mint"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// compacts reports whether the provider would sum a request's history up, as it
// does when asked or past a threshold, and whether it would then say no more.
func (b *builder) compacts() (compacts, pauses bool) {
	return compactsAt(b.r, b.r.HistoryTokens+b.added)
}

func compactsAt(r *judge.Request, history int) (compacts, pauses bool) {
	req, how := r.Request, r.Profile.Traits.Compaction
	if how == nil || req.Wants == wire.WantCompaction {
		return how != nil, how != nil
	}
	setting := api.Named(req, how.Name)
	if setting == "" || r.Side || len(req.Messages) == 0 {
		return false, false
	}
	tokens := api.Inspect(setting, func(setting jsontree.Node) (tokens int) {
		tokens, pauses = how.Threshold(setting)
		return tokens
	})
	// A summary that nothing follows is not summed up again.
	last := req.Messages[len(req.Messages)-1].Parts
	compacts = tokens > 0 && history > tokens && (len(last) == 0 || !api.IsCompaction(&last[len(last)-1]))
	return compacts, compacts && pauses
}

// compact begins the turn with a summary of the history.
func (b *builder) compact() {
	out := b.Turn
	ids := mint.Source(mint.MixText(0, out.ID))
	summary := "The conversation so far. " + conversation.Mark + out.ID[len(out.ID)-8:]
	out.Parts = slices.Insert(out.Parts, 0, b.r.Profile.Traits.Compaction.Part(summary, &ids))
}

// pauseToCompact makes a turn of the summary alone. The turn that was due is still due after it.
func (b *builder) pauseToCompact() *Reply {
	b.Plan = conversation.Plan{Script: b.Script, Awaits: !b.r.Side, Whole: 1}
	b.identify()
	b.compact()
	b.size = b.count(true)
	b.Delivery, b.Source, b.Turn.Finish = scenarios.Turn{}, b.choice, wire.FinishPause
	return b.Reply
}
