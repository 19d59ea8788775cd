package conversation

import (
	"regexp"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/stub/wire"
)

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
		if n.Failed || n.Side || n.Asked.Digest == p.Digest && n.Asked.System == p.System || echoed != nil && (n.Conversation != echoed.Conversation || n.number < echoed.number) {
			continue
		}
		if n.Aside != nil && p.showsReply(n.Aside, n, all) || p.takesOver(n, all) {
			found, shown = n, Replaced
			break
		}
		if grade := p.quotes(n, all); grade > top {
			found, shown, top = n, Quoted, grade
		} else if found == nil && n.Void && n.parent == echoed.node() && p.System == n.Asked.System && p.ToolNames == n.Asked.ToolNames && p.Extends(n) {
			// The loop has thrown the turn away, and written its complaint into the prompt.
			found, shown = n, Omitted
		}
	}
	prompt := p.Prompt()
	switch twin := p.twin; {
	case found == nil && echoed == nil && twin != nil && twin.parent != nil && twin.shown >= Quoted && twin.Asked.System == p.System:
		found, shown = twin.parent, twin.shown
	case found == nil && echoed == nil:
		p.about, p.Parent = p.findSummarised(prompt, all), p.findPassedOver(prompt, all)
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
	case slices.Contains(p.unquoted, call.Name):
	case count(all, call.Name) == 0:
		p.unquoted = append(p.unquoted, call.Name)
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

var handoffName = regexp.MustCompile(`(?i)^(transfer|hand_?o(ff|ver))(_?to|_?back|$)`)

// IsHandoff reports whether a tool is named as frameworks name those that hand
// the conversation to another agent.
func IsHandoff(tool string) bool { return handoffName.MatchString(tool) }

func handsOver(n *Node) bool {
	return slices.ContainsFunc(n.Turn.Parts, func(part wire.Part) bool { return part.Kind == wire.KindCall && IsHandoff(part.Name) })
}

// HandedOver reports whether the request is another agent's, to which the parent's call has handed the work.
func (p *Place) HandedOver() bool {
	m := p.Parent
	return p.System != m.Asked.System && p.ToolNames != m.Asked.ToolNames && handsOver(m.Node)
}

// takesOver reports whether another agent is given the task after a handoff,
// whose own call a filter has left out.
func (p *Place) takesOver(n *Node, all []*wire.Part) bool {
	return p.System != n.Asked.System && p.ToolNames != n.Asked.ToolNames && handsOver(n) &&
		p.quotes(n, all) == unlike && slices.ContainsFunc(n.task, passageOf(all).holds)
}

// Extends reports whether an opening holds the prompt of an earlier one, and more.
func (p *Place) Extends(n *Node) bool {
	return p.Digest != n.Asked.Digest && sameTask(n.task, p.Prompt())
}
