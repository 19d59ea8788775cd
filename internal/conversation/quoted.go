package conversation

import (
	"regexp"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// Mark begins the word that the stub puts in each reply that it makes up, by
// which a summary is known wherever the loop puts it.
const Mark = "steptwo-reply-"

// findQuoted looks for a later turn than the parent so far, among those that
// wait for a step: one that is summarised, quoted in text, or hands over.
func (p *Place) findQuoted() {
	echoed := p.Parent
	// A summary can stand in the place of the model's turn.
	if echoed != nil && echoed.Side && echoed.about != nil && p.ToolNames == echoed.about.Asked.ToolNames {
		p.Parent = &Match{Node: echoed.about, Shown: Replaced, Latest: true, Added: echoed.Added}
		return
	}
	if echoed != nil && echoed.Side || p.tree.waiting.Len() == 0 && (p.twin == nil || p.twin.parent == nil) {
		return
	}
	all := texts(p.Request.Messages, 0)
	var found *Node
	shown, top := Quoted, unlike
	for n := range p.tree.recent() {
		if n.Failed || n.Side || n.Asked.Digest == p.Digest && n.Asked.System == p.System || echoed != nil && n.Conversation != echoed.Conversation {
			continue
		}
		if n.Aside != nil && p.showsReply(n.Aside, n, all) || p.takesOver(n, all) {
			found, shown = n, Replaced
			break
		}
		if grade := p.quotes(n, all); grade > top {
			found, top = n, grade
		}
	}
	prompt := p.Prompt()
	switch twin := p.twin; {
	case found == nil && echoed == nil && twin != nil && twin.parent != nil && twin.shown >= Quoted && twin.Asked.System == p.System:
		found, shown = twin.parent, twin.shown
	case found == nil && echoed == nil:
		p.about = p.findSummarised(prompt, all)
		fallthrough
	case found == nil || found == echoed.node():
		return
	}
	// Without tools and under other system text, it is a critic or a summariser.
	sameAgent := p.System == found.Asked.System && p.ToolNames == found.Asked.ToolNames
	if shown == Quoted && echoed == nil && !sameAgent && (p.ToolNames == 0 && !handsOver(found) || !found.Open()) {
		p.about = found
		return
	}
	p.Parent = &Match{Node: found, Shown: shown, Latest: true, Added: prompt}
}

// findSummarised finds the waiting turn whose task a request for a summary
// quotes, for a loop that leaves the calls out of what it has summarised.
func (p *Place) findSummarised(prompt, all []*wire.Part) *Node {
	if p.ToolNames != 0 || !p.asksForSummary(nil, prompt) {
		return nil
	}
	quoted := passageOf(all)
	for n := range p.tree.recent() {
		if !n.Failed && !n.Side && slices.ContainsFunc(n.task, quoted.holds) {
			return n
		}
	}
	return nil
}

// count returns how often some texts hold a word that needs no escaping.
func count(parts []*wire.Part, word string) (n int) {
	for _, part := range parts {
		n += strings.Count(part.Text.Source(), word)
	}
	return n
}

// gained reports whether the request holds a word more often than n's own request did.
func gained(n *Node, all []*wire.Part, word string) bool {
	now := count(all, word)
	return word != "" && now > 0 && (n.history == nil || now > count(texts(n.history.Request.Messages, 0), word))
}

// quotes grades the evidence that the request's texts hold a turn: its calls'
// ids, or else its task and what it said.
func (p *Place) quotes(n *Node, all []*wire.Part) likeness {
	i := slices.IndexFunc(n.Turn.Parts, func(part wire.Part) bool { return part.Kind == wire.KindCall })
	if i < 0 {
		if p.showsReply(n, n, all) && (n.task == nil || slices.ContainsFunc(n.task, passageOf(all).holds)) {
			return sameContent
		}
		return unlike
	}
	const leastID = 8
	switch call := &n.Turn.Parts[i]; {
	case count(all, call.Name) == 0:
	case len(call.ID) >= leastID && gained(n, all, call.ID):
		return sameID
	case gained(n, all, call.Name):
		if quoted := passageOf(all); quoted.holdsCall(call) && slices.ContainsFunc(n.task, quoted.holds) {
			return sameContent
		}
	}
	return unlike
}

// Quotes reports whether the request's texts hold a call.
func (p *Place) Quotes(call *wire.Part) bool {
	return passageOf(texts(p.Request.Messages, 0)).holdsCall(call)
}

// QuotesSystem reports whether the request's texts hold its parent's system
// text, as they must for a model that has no place for it.
func (p *Place) QuotesSystem() bool {
	old := p.Parent.history
	return old != nil && passageOf(texts(p.Request.Messages, 0)).holdsText(old.Request.SystemText())
}

// Mentions reports whether the request's texts hold a word that needs no escaping.
func (p *Place) Mentions(word string) bool { return count(texts(p.Request.Messages, 0), word) > 0 }

// showsReply reports whether the request holds a reply's text, and since's request did not.
func (p *Place) showsReply(reply, since *Node, all []*wire.Part) bool {
	text := reply.Turn.Text()
	for _, call := range reply.Turn.Calls() {
		text += call.Arguments
	}
	if at := strings.Index(text, Mark); at >= 0 {
		return gained(since, all, longestWord(text[at:min(len(text), at+len(Mark)+8)]))
	}
	if !gained(since, all, longestWord(text)) {
		return false
	}
	// Loops cut a summary out of its tags, so a line of it will do.
	return passageOf(all).holdsText(longest(strings.Split(text, "\n")))
}

// summarised reports whether the request holds a summary that the step before it did not.
func (p *Place) summarised() bool {
	m, all := p.Parent, texts(p.Request.Messages, 0)
	if m.Shown == Replaced && m.Aside != nil {
		return true
	}
	for _, part := range all {
		for _, after := range strings.Split(part.Text.Source(), Mark)[1:] {
			if gained(m.Node, all, Mark+after[:min(len(after), 8)]) {
				return true
			}
		}
	}
	// Recorded and scripted summaries have no mark. The parent's own words are
	// none, though another conversation was served the same.
	const most = 64
	settled := p.tree.settled
	all = slices.DeleteFunc(all, func(part *wire.Part) bool { return slices.Contains(m.Echo, part) })
	return m.history != nil && slices.ContainsFunc(settled[max(0, len(settled)-most):], func(n *Node) bool {
		return n.number > m.began && (n.Side || n.Conversation != m.Conversation) && p.showsReply(n, m.Node, all)
	})
}

var handoffName = regexp.MustCompile(`(?i)^(transfer|hand_?o(ff|ver))(_?to|_?back|$)`)

// IsHandoff reports whether a tool is named as frameworks name those that hand
// the conversation to another agent.
func IsHandoff(tool string) bool { return handoffName.MatchString(tool) }

func handsOver(n *Node) bool {
	return slices.ContainsFunc(n.Turn.Parts, func(part wire.Part) bool { return part.Kind == wire.KindCall && IsHandoff(part.Name) })
}

// takesOver reports whether another agent is given the task after a handoff,
// whose own call a filter has left out.
func (p *Place) takesOver(n *Node, all []*wire.Part) bool {
	return p.System != n.Asked.System && p.ToolNames != n.Asked.ToolNames && handsOver(n) &&
		p.quotes(n, all) == unlike && slices.ContainsFunc(n.task, passageOf(all).holds)
}

// delegatedBy reports whether a prompt holds an argument of one of a turn's
// calls. A short argument, such as a city, may be in any prompt by chance, so it
// must stand apart there, as a template would set it.
func (p *Place) delegatedBy(n *Node, prompt []*wire.Part) bool {
	const telling = 16
	for _, call := range n.Turn.Calls() {
		for _, value := range jsontree.Strings(call.Arguments) {
			word := longestWord(value)
			if word == "" || count(prompt, word) == 0 || count(n.task, word) > 0 && passageOf(n.task).holdsText(value) {
				continue
			}
			if slices.ContainsFunc(prompt, func(part *wire.Part) bool {
				before, _, found := strings.Cut(part.Text.String(), value)
				before = strings.TrimRight(before, " ")
				return found && (before == "" || strings.ContainsAny(before[len(before)-1:], "\n:>\"'`"))
			}) || (len(value) >= telling || p.System != n.Asked.System && strings.Contains(value, " ")) && passageOf(prompt).holdsText(value) {
				return true
			}
		}
	}
	return false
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
// a conversation. A sub-agent's task cannot, nor can one short question.
func (p *Place) MayWantSummary() bool {
	const short = 256
	all, size := texts(p.Request.Messages, wire.RoleUser), 0
	for _, part := range all {
		size += len(part.Text.Source())
	}
	return p.Caller == nil && (p.About() != nil || len(p.rounds) > 0 || size > short || p.asksForSummary(nil, all))
}

// Extends reports whether an opening holds the prompt of an earlier one, and more.
func (p *Place) Extends(n *Node) bool {
	return p.Digest != n.Asked.Digest && sameTask(n.task, p.Prompt())
}
