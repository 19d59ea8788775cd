package conversation

import (
	"slices"

	"github.com/steptwo/steptwo/internal/mint"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// A Place says where a request stands.
type Place struct {
	*History
	// Parent is the latest served turn that the request shows, or nil.
	Parent *Match
	// Retries is the failed serving that the request tries again, or nil.
	Retries *Node
	// Replaces is a serving that the loop has passed over for this one, or nil.
	Replaces *Node
	// Repeats and Nudged are as for a [Node].
	Repeats int
	Nudged  bool
	// Caller is the turn whose call holds an opening's prompt, or nil.
	Caller *Node
	// Side is set for a side request. MaybeSide is set for one that has other
	// tools than its parent, and other instructions or a question of its own:
	// that is a handoff, a demand for the final answer, or a side request.
	Side, MaybeSide bool
	// Forgotten is set when the parent is a turn that the tree has let go.
	Forgotten bool
	// UnknownPrevious is set when the request names a stored reply that was never stored.
	UnknownPrevious bool
	// Warmed is the warm-up that the request names, or nil.
	Warmed *Node

	tree *Tree
	// twin is the latest serving of the same history, about a turn that a request
	// with no parent quotes, and restarts a failure whose task it begins again.
	twin, about, restarts *Node
	call                  int // among the Caller's
	// unquoted lists tools' names that the request's texts were searched for in vain.
	unquoted []string
	changes  []Change
	compared bool
}

// A Match is a served turn, and what a request holds in its place.
type Match struct {
	*Node
	Shown Shown
	// Echo holds the model's parts as the request repeats them, and Results the
	// answers that follow. Added holds the user's texts after them.
	Echo, Results, Added []*wire.Part
	// At is the offset of the echo's first message.
	At int
	// Latest is set when no other turn of the model comes after it.
	Latest bool
	// before is the digest of the history before the turn.
	before uint64
}

// Shown is a way in which a request shows its parent.
type Shown uint8

// The ways.
const (
	Echoed   Shown = iota // in its proper place
	Named                 // by the id under which the provider holds it
	Omitted               // not at all, though the request goes on from where it stood
	Quoted                // as text, in a text protocol or a nested handoff
	Replaced              // by a summary of it, or by a handoff that it asked for
)

func (m *Match) node() *Node {
	if m == nil {
		return nil
	}
	return m.Node
}

// ParentNode returns the parent's turn, or nil.
func (p *Place) ParentNode() *Node { return p.Parent.node() }

// Step returns the request's number within its conversation.
func (p *Place) Step() int {
	if p.Parent == nil {
		return 1
	}
	return p.Parent.Step + 1
}

// About returns the turn that a side request asks about, or nil.
func (p *Place) About() *Node {
	if p.Parent != nil && !p.Parent.Side {
		return p.Parent.Node
	}
	return p.about
}

// from returns the turn whose conversation the request belongs to, or nil.
func (p *Place) from() *Node {
	if p.Parent != nil {
		return p.Parent.Node
	}
	return p.Retries
}

// Place finds where a request stands. It changes nothing in the tree. History
// that was not served here is taken as given.
func (t *Tree) Place(h *History) *Place {
	p := &Place{History: h, tree: t, twin: t.latest(h.Digest)}
	named := p.findNamed()
	if t.served > 0 {
		p.findParent(named)
		p.findEarlierAttempt()
	}
	p.findRole()
	return p
}

func (p *Place) findParent(named *Node) {
	t := p.tree
	if p.Parent = p.findEchoed(named); p.Parent == nil {
		p.Parent = p.findHeld()
	}
	if p.Parent == nil && p.Warmed != nil && p.Warmed.about != nil {
		// The results went with the warm-up, and were judged there.
		p.Parent = &Match{Node: p.Warmed.about, Shown: Replaced, Latest: true, Added: p.Prompt()}
		return
	}
	if omitted := p.findOmitted(); omitted != nil {
		p.Parent = omitted
	}
	m := p.Parent
	switch {
	case m == nil || m.Continued > 0 || m.Side:
		p.findQuoted()
	case m.Shown == Omitted && m.Aside != nil && p.showsReply(m.Aside, m.Node, texts(p.Request.Messages, 0)):
		m.Shown = Replaced
	case m.Shown == Omitted && p.System == m.Asked.System:
		// The same agent must be shown its own turn, and not only be told of it.
	case m.Shown != Named && m.Open() && len(m.Results) == 0 && countCalls(m.Echo) == 0 && p.quotes(m.Node, texts(p.Request.Messages, 0)) > 0:
		m.Shown = Quoted
	}
	if p.Parent == nil && t.forgot(p.History) {
		p.Forgotten, p.UnknownPrevious = true, false
	}
}

// findHeld finds the turn that new items follow in a conversation that the
// provider holds. Only a turn that waits counts, since tests use one id again and again.
func (p *Place) findHeld() *Match {
	if p.Held == 0 || p.Rounds > 0 {
		return nil
	}
	n := p.tree.latest(p.Held + 1)
	if n == nil || !n.Awaits || n.Open() && (!n.IsTip() || n.Asked.Digest == p.Digest) {
		return nil
	}
	m := &Match{Node: n, Shown: Named, Latest: true, Added: p.Prompt()}
	if len(p.rounds) > 0 {
		_, m.Results = p.partsOf(0, 0, nil, nil)
	}
	return m
}

// findOmitted finds a turn whose whole request this one repeats, and then goes
// on from without it. In a recording that may be another episode, so only a
// turn with nothing to echo counts there.
func (p *Place) findOmitted() *Match {
	for i := len(p.gaps); i >= 0; i-- {
		at, added := p.Digest, len(p.gaps)-i
		if added > 0 {
			at = p.gaps[i]
		}
		for n := range p.tree.at(at) {
			// Its own next step may be what the request tries again.
			awaited := n.IsTip() || n.child != nil && n.child.shown == Omitted && n.child.IsTip() && (n.child.Failed || n.child.Asked.Digest == p.Digest)
			// A loop may roll back to an empty answer, from a later prompt that failed.
			if added > 0 && len(n.Turn.Parts) == 0 && !awaited {
				awaited = n.last().Failed && n.last().IsTip()
			}
			// The whole of a blank turn's request is better evidence than an earlier turn's likeness.
			follows := n.lastShown() == p.Parent.node() || added > 0 && n.blank() && (p.Parent == nil || p.Parent.Conversation == n.Conversation && p.Parent.Step < n.Step)
			if !follows || !awaited || n.Failed || n.Side || n.Lost || n.Asked.ToolNames != p.ToolNames {
				continue
			}
			// Under other system text, it is another agent hearing what this one said.
			expected := p.tree.Live && (n.Awaits || n.Follows()) && (n.Asked.System == p.System || n.Open())
			// As after a failure, the same opening is taken to ask again, though it could be a twin's.
			askedAgain := n.Void && (n.Follows() || n.Asked.System == p.System)
			if added > 0 && (expected || len(n.Turn.Parts) == 0) || askedAgain {
				prompt := texts(p.Request.Messages, wire.RoleUser)
				return &Match{Node: n, Shown: Omitted, Latest: true, Added: prompt[max(0, len(prompt)-added):], before: at}
			}
		}
	}
	return p.findBlank()
}

// findBlank finds a blank turn that a request goes on from with another history, as after
// a summary. The turn's prompt is there and a newer one follows, or the prompt that failed after it is there.
func (p *Place) findBlank() *Match {
	if p.Parent == nil || p.Parent.child == nil {
		return nil
	}
	last, added := p.Parent.last(), p.Parent.Added
	if last.lastShown() != p.Parent.Node || last.Asked.System != p.System {
		return nil
	}
	for i, text := range slices.Backward(added) {
		switch {
		case mint.MixText(0, text.Text.Source()) != last.Asked.Latest:
		case last.blank() && i < len(added)-1 && last.Asked.Latest != p.Latest:
			return &Match{Node: last, Shown: Omitted, Latest: true, Added: added[i+1:]}
		case last.Failed && last.shown == Omitted && last.parent.blank():
			return &Match{Node: last.parent, Shown: Omitted, Latest: true, Added: added[i:]}
		}
	}
	return nil
}

// lastShown returns the latest turn before this one that its request shows.
func (n *Node) lastShown() *Node {
	for n.parent != nil && n.shown == Omitted {
		n = n.parent
	}
	return n.parent
}

// findEarlierAttempt finds the serving that this request tries again or passes over.
func (p *Place) findEarlierAttempt() {
	if p.Parent != nil {
		last := p.Parent.child
		switch {
		case last == nil || !last.IsTip():
		case last.Failed:
			p.Retries = last
		default:
			if p.Replaces = last; last.Asked.Digest == p.Digest && last.Asked.System == p.System {
				p.Repeats, p.Nudged = last.Repeats+1, p.Notes > last.Asked.Notes
			}
		}
	} else if p.twin != nil {
		// Openings show no ids, so a second one is a retry only on the client's own evidence.
		p.Repeats = p.twin.twins.streak
		for n := range p.tree.at(p.Digest) {
			if p.retriesOpening(n) {
				p.Retries = n
			} else if n.IsTip() && !n.Failed && !n.Side && (n.Lost || p.Retry) {
				p.Replaces = n
			} else if n.waiting != nil || n.Continued == 0 {
				continue
			}
			break
		}
	}
	if p.Retries == nil && (p.Parent == nil || len(p.Parent.Results) == 0 && len(p.Parent.Added) > 0) {
		p.findSameTask()
	}
}

// retriesOpening reports whether a turn is a failed opening that this request
// could be trying again, and is not a guardrail or a title beside it.
func (p *Place) retriesOpening(n *Node) bool {
	sameKind := n.Asked.ToolNames != 0 && p.ToolNames != 0 || n.Asked.ToolNames == p.ToolNames && n.Asked.System == p.System
	return n.Failed && n.IsTip() && !n.Follows() && p.Parent == nil && sameKind
}

// findSameTask looks among the waiting turns for one that explains a new
// prompt: a failure of the same task, or a call that holds the prompt.
func (p *Place) findSameTask() {
	var prompt []*wire.Part
	for n := range p.tree.recent() {
		delegates := p.Parent == nil && p.about == nil && p.Caller == nil && n.Open() && n.Asked.Latest != p.Latest
		if !delegates && (!n.Failed || !n.IsTip()) {
			continue
		}
		if prompt == nil {
			prompt = p.Prompt()
		}
		switch {
		case delegates:
			if p.call = p.delegatedBy(n, prompt); p.call >= 0 {
				p.Caller = n
			}
		case p.retriesOpening(n) && sameTask(n.task, prompt):
			p.Retries = n
			return
		case n.parent != nil && n.parent.Open() && p.ToolNames != 0 && p.restarts == nil && sameTask(n.task, prompt):
			p.restarts = n
		}
	}
}

// findRole tells a side request from a step, as far as the requests show it.
func (p *Place) findRole() {
	// Warming a cache, or probing a quota, leaves no room for a turn.
	if limit := p.Request.Setting(wire.MaxTokens).Value; limit == "0" || limit == "1" || p.Request.Wants != "" {
		p.Side = true
	}
	m := p.Parent
	if m == nil || m.Side {
		return
	}
	if m.Shown == Replaced {
		// A title that is asked for during a handoff has the task too, and a summariser is shown the last summary.
		another := p.ToolNames == 0 && m.Asked.ToolNames != 0 && p.System != m.Asked.System
		p.MaybeSide = another || p.ToolNames == 0 && handsOver(m.Node)
		p.Side = p.Side || another && p.asksForSummary(nil, m.Added)
		return
	}
	otherTools, otherSystem := p.ToolNames != m.Asked.ToolNames, p.System != m.Asked.System && p.System != 0
	p.MaybeSide = otherTools && (otherSystem || len(m.Added) > 0)
	p.Side = p.Side || p.asksForSummary(m.Node, m.Added) || p.IsAside() && m.interrupted()
}

// interrupted reports whether the user stopped the loop while the turn's tools ran, so that no answer is awaited.
func (n *Node) interrupted() bool {
	return slices.ContainsFunc(n.Calls, func(call *scenarios.Call) bool {
		return call != nil && (call.Probe == scenarios.ProbeCancel || call.Probe == scenarios.ProbeKill)
	})
}

// IsAside reports whether a request shows a conversation to another agent,
// which has no tools and was not handed the work.
func (p *Place) IsAside() bool {
	if p.Parent == nil {
		return p.about != nil && p.ToolNames == 0
	}
	return p.MaybeSide && p.ToolNames == 0 && p.System != p.Parent.Asked.System && !handsOver(p.Parent.Node)
}

// task returns the prompt that the request is working on.
func (p *Place) task() []*wire.Part {
	switch m := p.Parent; {
	case m == nil:
		return p.Prompt()
	case m.beginsTask():
		return m.Added
	default:
		return m.task
	}
}

func (m *Match) beginsTask() bool {
	return len(m.Added) > 0 && (m.Finished() || m.MayAbandon || m.Shown == Replaced)
}

// prods reports whether the request's task came after a blank answer, as "Please answer now" does.
func (p *Place) prods() bool {
	m := p.Parent
	return m != nil && (m.beginsTask() && m.blank() || !m.beginsTask() && m.prodded)
}

// blank reports whether a turn came to its end with neither text nor calls.
func (n *Node) blank() bool {
	return !n.Failed && !slices.ContainsFunc(n.Turn.Parts, func(part wire.Part) bool {
		return part.Kind != wire.KindReasoning && (part.Kind != wire.KindText || !part.Text.Blank())
	})
}

// Finished reports whether a turn ended the work on its prompt.
func (n *Node) Finished() bool {
	return !n.Open() && !n.Failed && n.Turn.Finish != wire.FinishPause && n.Turn.Finish != wire.FinishLength
}

// FromFailure reports whether a call has the id of one in a stream that broke.
func (p *Place) FromFailure(call *wire.Part) bool {
	for n := range p.tree.at(fold(idKey, call.ID)) {
		if n.Failed {
			return true
		}
	}
	return false
}

// Idle counts the steps in a row, up to this one, that followed an answer and
// added nothing, or only the same words again.
func (p *Place) Idle() int {
	m := p.Parent
	if m == nil || m.Open() || m.Failed || len(m.Added) > 0 && p.Latest != m.Asked.Latest {
		return 0
	}
	return m.idle + 1
}

// Restarts reports whether a turn's conversation opened after an earlier one
// had stopped short, under the same script and system text, with another prompt.
func (n *Node) Restarts(earlier *Node) bool {
	return n.began > earlier.number && earlier.Awaits && !earlier.Open() && n.Script == earlier.Script && n.Asked.System == earlier.Asked.System && n.Asked.Latest != earlier.Asked.Latest
}
