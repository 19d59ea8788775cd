package conversation

import (
	"bytes"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/stub/wire"
)

// Mark begins the word that the stub puts in each reply that it makes up, by
// which a summary is known wherever the loop puts it.
const Mark = "steptwo-reply-"

func isMarked(message *wire.Message) bool {
	return slices.ContainsFunc(message.Parts, func(part wire.Part) bool {
		return part.Kind == wire.KindText && strings.Contains(part.Text.Source(), Mark)
	})
}

// findSummarised finds the waiting turn whose task a request for a summary
// quotes, for a loop that leaves the calls out of what it has summarised. The
// task may by now be in an earlier summary, which the request then quotes.
func (p *Place) findSummarised(prompt, all []*wire.Part) *Node {
	if p.ToolNames != 0 || !p.asksForSummary(nil, prompt) {
		return nil
	}
	quoted := passageOf(all)
	for n := range p.tree.recent() {
		if !n.Failed && !n.Side && (slices.ContainsFunc(n.task, quoted.holds) || p.sharesSummary(n)) {
			return n
		}
	}
	return nil
}

// sharesSummary reports whether the request holds a summary that a turn's own request held.
func (p *Place) sharesSummary(n *Node) bool {
	for _, part := range texts(p.Request.Messages, 0) {
		for mark := range marks(part) {
			if n.history != nil && bytes.Contains(n.history.Request.Body, []byte(mark)) {
				return true
			}
		}
	}
	return false
}

// findPassedOver finds the waiting turn of an agent that goes on with a new
// summary, which was written without sight of that turn. The summary is of the
// turn's own conversation, or else the request has its task.
func (p *Place) findPassedOver(prompt, all []*wire.Part) *Match {
	if p.tree.asides == 0 || count(all, Mark) == 0 {
		return nil
	}
	quoted := passageOf(all)
	for n := range p.tree.recent() {
		passesOver := func(aside *Node) bool {
			own := aside.about != nil && aside.about != n && aside.about.Conversation == n.Conversation
			return (own || slices.ContainsFunc(n.task, quoted.holds)) && p.showsReply(aside, n, all)
		}
		refused := n.Failed && n.IsTip() && n.parent != nil
		switch {
		case !n.Open() && !refused || n.Asked.System != p.System || n.Asked.ToolNames != p.ToolNames || !slices.ContainsFunc(p.asidesSince(n), passesOver):
		case refused:
			// The step that overflowed had already answered the turn before.
			return &Match{Node: n.parent, Shown: Replaced, Latest: true, Added: prompt}
		default:
			return &Match{Node: n, Shown: Omitted, Latest: true, Added: prompt}
		}
	}
	return nil
}

// asidesSince returns the latest side requests after a turn whose replies are marked as summaries.
func (p *Place) asidesSince(n *Node) (asides []*Node) {
	for _, aside := range p.tree.lastSettled() {
		if aside.number > n.number && aside.Side && aside.history != nil && strings.Contains(aside.Turn.Text(), Mark) {
			asides = append(asides, aside)
		}
	}
	return asides
}

// IgnoresSummary reports whether, since the parent, the loop has had some of
// this conversation summarised, and leaves that summary out.
func (p *Place) IgnoresSummary() bool {
	return !p.Summarised() && slices.ContainsFunc(p.asidesSince(p.Parent.Node), p.showsOldestCall)
}

func (p *Place) showsOldestCall(aside *Node) bool {
	if p.Parent.history == nil {
		return false
	}
	old, _, _ := exchanges(p.Parent.history, nil)
	shown, _, _ := exchanges(aside.history, nil)
	return len(old) > 0 && (len(shown) > 0 && callContent(shown[0]) == callContent(old[0]) || passageOf(texts(aside.history.Request.Messages, 0)).holdsCall(old[0]))
}

// lostSummary returns an earlier summary that is gone, and that the new one
// cannot stand for. A summariser that is shown only the latest rounds has a limit, and no fault.
func (p *Place) lostSummary() *wire.Part {
	if p.Parent.history == nil {
		return nil
	}
	all, asides := texts(p.Request.Messages, 0), p.asidesSince(p.Parent.Node)
	for _, part := range texts(p.Parent.history.Request.Messages, 0) {
		for mark := range marks(part) {
			saw := func(aside *Node) bool { return bytes.Contains(aside.history.Request.Body, []byte(mark)) }
			used := func(aside *Node) bool { return p.showsReply(aside, p.Parent.Node, all) && p.showsOldestCall(aside) }
			if !bytes.Contains(p.Request.Body, []byte(mark)) && !slices.ContainsFunc(asides, saw) && slices.ContainsFunc(asides, used) {
				return part
			}
		}
	}
	return nil
}

func marks(part *wire.Part) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, after := range strings.Split(part.Text.Source(), Mark)[1:] {
			if !yield(Mark + after[:min(len(after), 8)]) {
				return
			}
		}
	}
}

// Shrank reports whether a step has less of the history than the step before it.
func (p *Place) Shrank() bool {
	m := p.Parent
	if m == nil || m.before == m.Asked.Digest && m.Shown == Echoed && !p.compacted() {
		return m == nil
	}
	return p.Summarised() || slices.ContainsFunc(p.Changes(), func(c Change) bool { return c.Kind.Trims() && c.Kind != Reworded })
}

// Summarised reports whether the request holds a summary that the step before it did not.
func (p *Place) Summarised() bool {
	m := p.Parent
	return m.Shown == Replaced && m.Aside != nil || p.compacted() || p.summarisedSince(m, texts(p.Request.Messages, 0))
}

// Recalls reports whether a request with no parent has something in place of a turn's
// answer: its words, a message of the model's that may be a tidied copy, or a newer summary.
func (p *Place) Recalls(n *Node) bool {
	all := append(Pointers(p.Request.System), texts(p.Request.Messages, 0)...)
	return len(p.rounds) > 0 || passageOf(all).holds(&wire.Part{Text: wire.Plain(n.Turn.Text())}) || p.summarisedSince(&Match{Node: n}, all)
}

func (p *Place) summarisedSince(m *Match, all []*wire.Part) bool {
	for _, part := range all {
		for mark := range marks(part) {
			if gained(m.Node, all, mark) {
				return true
			}
		}
	}
	// Recorded and scripted summaries have no mark. The parent's own words are
	// none, though another conversation was served the same.
	all = slices.DeleteFunc(all, func(part *wire.Part) bool { return slices.Contains(m.Echo, part) })
	return m.history != nil && slices.ContainsFunc(p.tree.lastSettled(), func(n *Node) bool {
		return n.number > m.began && (n.Side || n.Conversation != m.Conversation) && p.showsReply(n, m.Node, all)
	})
}

// SummarisedText reports whether a new summary was written with sight of the parent's text.
// A loop may then keep the turn's calls alone, so that their results have a place.
func (p *Place) SummarisedText() bool {
	aside := p.Parent.Aside
	return aside != nil && aside.history != nil && p.Summarised() && passageOf(texts(aside.history.Request.Messages, 0)).holdsText(p.Parent.Turn.Text())
}

// These match an order to sum a conversation up, and one that is for later.
var (
	summaryOrder = regexp.MustCompile(`(?i)\b(summari[sz]e|condense|compact|compress|recap)\b[^.\n]{0,60}\b(conversation|context|history|session|transcript|thread|chat|discussion|so far|above|work|progress|messages)\b` +
		`|\b(conversation|history|transcript) to summari[sz]e|\b(write|create|produce|provide|generate|give)s?\b[^.\n]{0,40}\bsummar(y|ies)\b[^.\n]{0,60}\b(conversation|context|history|session|transcript|so far|above|resume)\b` +
		`|\b(compaction|summari[sz]ation|summari[sz]er)\b`)
	deferred = regexp.MustCompile(`(?i)\b(when|once|after|finally|at the end|was|been)\b[^.\n]*$`)
)

// asksForSummary reports whether the words that a request adds after a turn
// order a summary. A request may keep its tools for the prompt cache's sake, and
// then only its words tell it from a step with a note.
func (p *Place) asksForSummary(n *Node, added []*wire.Part) bool {
	var orders []string
	if len(added) > 0 && (n == nil || p.Latest != n.Asked.Latest) {
		orders = append(orders, added[len(added)-1].Text.String())
	}
	if p.ToolNames == 0 && (n == nil || p.System != n.Asked.System) {
		orders = append(orders, p.Request.SystemText())
	}
	return slices.ContainsFunc(orders, func(text string) bool {
		// An order stands at one end of a text, and a long text is mostly quotation.
		const reach = 600
		if len(text) > 2*reach {
			text = text[:reach] + "\n" + text[len(text)-reach:]
		}
		lower := strings.ToLower(text)
		if n != nil && gained(n, added, Mark) || !slices.ContainsFunc([]string{"summar", "condense", "comp", "recap"}, func(word string) bool { return strings.Contains(lower, word) }) {
			return false
		}
		return slices.ContainsFunc(summaryOrder.FindAllStringIndex(text, -1), func(at []int) bool { return !deferred.MatchString(text[:at[0]]) })
	})
}

// MayWantSummary reports whether a side request's reply could stand for some of
// a conversation. A sub-agent's task cannot, nor can one short question that
// names none of the conversation's tools.
func (p *Place) MayWantSummary(tools []string) bool {
	const short = 256
	all, size := texts(p.Request.Messages, wire.RoleUser), 0
	for _, part := range all {
		size += len(part.Text.Source())
	}
	return p.Caller == nil && (p.About() != nil || len(p.rounds) > 0 || size > short || slices.ContainsFunc(tools, p.Mentions) || p.asksForSummary(nil, all))
}
