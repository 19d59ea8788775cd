// Package conversation follows an agent's history.
//
// A conversation is a tree of served turns, and each serving is a [Node] of its
// own. [Tree.Place] finds a request's parent: the latest served turn that the
// request shows, by id or by content, in its proper place or quoted in text. A
// request with no parent is an opening. One that only asks about a conversation,
// as for a summary, is a side request. Any other is a step, and
// [Place.Changes] says how its history differs from that of the step before.
package conversation

import (
	"container/list"
	"iter"
	"slices"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/cache"
	"github.com/steptwo/steptwo/internal/mint"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// A Plan is what a turn's author knows about it.
type Plan struct {
	// Script names the scenario or cassette, and Calls holds a scenario's own
	// entry for each of the turn's calls.
	Script string
	Calls  []*scenarios.Call
	// Awaits is set when the script goes on after this turn.
	Awaits bool
	// BeforePrompt is set when it goes on with the user's next prompt, and Prompted when the turn answers one.
	BeforePrompt, Prompted bool
	// Failed is set for an error or a broken stream. Whole then counts the
	// parts that were sent to their end.
	Failed bool
	Whole  int
	// Random is set for a failure that no script holds.
	Random bool
	// Final is set when the turn's calls are to final tools, and need no results.
	Final bool
	// Void is set when none of the turn can be used, so a loop may discard it and ask again.
	Void bool
	// Unusable is set for an answer that is not in the form that the request demanded.
	Unusable bool
	// Recorded is set for a turn that a provider wrote. Endless, MayStop,
	// MayAbandon and MayTrim are as in a scenario.
	Recorded, Endless, MayStop, MayAbandon, MayTrim bool
	// Repeated is set for one of a run of like turns, in which a loop may reach its cap.
	Repeated bool
	// Window is the context window that the request was held to, or 0.
	Window int
}

// A Node is one serving of a turn.
type Node struct {
	Turn *wire.Turn
	Plan
	// Source is the author's own record of where the turn came from.
	Source any
	// Reported identifies the findings already made in this conversation.
	// Faulted is set if any of them fails, and Damaged if one about this very
	// request does. Mending such a request is no further change.
	Reported         []uint64
	Faulted, Damaged bool
	// Store is the conversation's prompt cache, and Cache the request's use of it.
	// HistoryTokens is the size of the history, with this turn.
	Store         *cache.Store
	Cache         cache.Use
	HistoryTokens int
	// Full is set when the usage that the turn reports leaves the window next to no room.
	Full bool

	// The tree sets the rest. Asked outlines the request that the turn answered.
	Asked              Outline
	Conversation, Step int
	Side               bool
	// Unstored is set when the client asked the provider not to keep the turn.
	Unstored bool
	// Forced is set when the request demanded a call.
	Forced bool
	// Continued counts the requests that went on from the turn, or tried it again.
	Continued int
	// Superseded is set when the loop rightly went on from another serving instead.
	Superseded bool
	// Lost is set when the client left before the reply's end.
	Lost bool
	// Repeats counts the earlier servings of the same request, since the last
	// one that the loop went on from.
	Repeats int
	// Nudged is set for a repeat that adds a system message.
	Nudged bool
	// Aside is the latest side request that showed this turn.
	Aside *Node
	// Restart is the serving with which, after this failure, the loop began the same task again.
	Restart *Node
	// Told is set for a sub-agent's failure of which its caller's model was told.
	Told bool
	// Blocked is set once a side request about the turn has been turned away, which explains a loop that stops.
	Blocked bool

	// number counts servings over the whole tree, and began is that of the opening.
	number, began int
	parent, child *Node
	// about is the turn that a side request showed.
	about *Node
	// delegation is set in a sub-agent's conversation, and delegations lists those that this turn started.
	delegation  *delegation
	delegations []*delegation
	shown       Shown
	idle        int
	warmUp      bool
	// prodded is set if the task is only the loop's own words after a blank answer.
	prodded bool
	twins   *twins
	thread  *thread
	links   []link

	// history is the request, and task the prompt that it is working on. Both
	// are let go when memory is short.
	history       *History
	task          []*wire.Part
	taskArguments []taskArgument
	waiting       *list.Element
	size          int
}

// Open reports whether the turn made calls that need results.
func (n *Node) Open() bool { return !n.Failed && !n.Final && n.Turn.Count(wire.KindCall) > 0 }

// Request returns the one that the turn answered, or nil once that has been let go.
func (n *Node) Request() *wire.Request {
	if n.history == nil {
		return nil
	}
	return n.history.Request
}

// MayTrimAfter reports whether a script lets the loop trim in the step after the turn. What
// it allows before an answer holds for the next prompt too, as some loops trim only on saving.
func (n *Node) MayTrimAfter() bool {
	return n.MayTrim || n.parent != nil && n.parent.MayTrim && n.Finished()
}

// Follows reports whether the turn's request went on from an earlier turn.
func (n *Node) Follows() bool { return n.Step > 1 }

// Twins returns how often the turn's request has been served, and how many of
// those servings the loop went on from.
func (n *Node) Twins() (served, continued int) {
	return n.twins.served - n.twins.aside, n.twins.continued
}

// twins counts the servings of requests with one history. streak counts those
// since the loop last went on from any.
type twins struct{ served, aside, continued, streak int }

// A link files a node under a key, in a chain with the others that have the key.
type link struct {
	key          uint64
	node         *Node
	older, newer *link
}

// Seeds keep the kinds of key apart. A request's digest is a key as it is.
const (
	idKey = iota + 2
	contentKey
	heldKey
)

// maxScanned bounds each search among look-alike or waiting turns.
const maxScanned = 1024

// A Tree holds served turns. It is not safe for concurrent use.
type Tree struct {
	// Live is set when the stub wrote the turns, and so each is meant to be
	// continued. In a recording, a look-alike history may be a test's own.
	Live bool
	// Memory is about the most bytes kept for conversations that are not under
	// way; 0 keeps everything. Dropped, if set, is told of each turn that goes.
	Memory  int
	Dropped func(*Node)

	index                         map[uint64]*link
	served, conversations, asides int
	// async is set once a turn has made an async call.
	async bool
	memory
}

// at yields the turns filed under a key, latest first.
func (t *Tree) at(key uint64) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		l := t.index[key]
		for n := 0; l != nil && n < maxScanned && yield(l.node); n++ {
			l = l.older
		}
	}
}

func (t *Tree) latest(key uint64) *Node {
	if l := t.index[key]; l != nil {
		return l.node
	}
	return nil
}

// ByID returns the turn whose reply had this id, or nil.
func (t *Tree) ByID(id string) *Node {
	for n := range t.at(fold(idKey, id)) {
		if n.Turn.ID == id {
			return n
		}
	}
	return nil
}

// Served counts the servings so far of requests with this history.
func (t *Tree) Served(h *History) int {
	if twin := t.latest(h.Digest); twin != nil {
		return twin.twins.served
	}
	return 0
}

// Serial returns a number that no earlier serving had.
func (t *Tree) Serial() uint64 { return uint64(t.served) + 1 }

// Abandon notes that the stub has turned a request away for good, so that
// nothing will follow its earlier servings.
func (t *Tree) Abandon(p *Place) {
	if p.Repeats == 0 {
		return
	}
	for n := range t.at(p.Digest) {
		if n.IsTip() && n.parent == p.Parent.node() {
			t.Supersede(n)
		}
	}
}

// Follow notes that a step went on from its parent, whether or not it gets a turn.
func (t *Tree) Follow(p *Place) {
	if p.Side {
		return
	}
	for _, n := range [...]*Node{p.Parent.node(), p.Retries} {
		if n != nil {
			n.Continued++
			n.twins.continued++
			n.twins.streak = 0
		}
	}
	if p.Retries != nil {
		t.settle(p.Retries)
	}
}

// Add files the turn that answers a request.
func (t *Tree) Add(p *Place, n *Node) {
	t.served++
	n.number, n.began, n.Asked, n.Step, n.Side = t.served, t.served, p.Outline, p.Step(), p.Side
	n.Unstored, n.thread, n.history, n.task = api.Unstored(p.Request), p.opensThread(), p.History, p.task()
	n.Repeats, n.Nudged, n.idle, n.Forced = p.Repeats, p.Nudged, p.Idle(), p.Request.Choice.Mode == wire.ChoiceRequired
	n.warmUp, n.prodded = p.Request.Wants == wire.WantWarmUp, p.prods() && !n.Prompted
	if from := p.from(); from != nil {
		n.Conversation, n.began, n.delegation = from.Conversation, from.began, from.delegation
	} else {
		t.conversations++
		n.Conversation = t.conversations
		if caller := p.Caller; caller != nil {
			n.delegation = &delegation{caller: caller, call: p.call}
			caller.delegations = append(caller.delegations[max(0, len(caller.delegations)-maxDelegations):], n.delegation)
		}
	}
	if n.delegation != nil && (!p.Side || p.Parent == nil) {
		n.delegation.note(n)
	}
	if n.twins = new(twins); p.twin != nil {
		n.twins = p.twin.twins
	}
	n.twins.served++
	n.twins.streak++
	switch {
	case p.Side:
		n.twins.aside++
		t.asides++
		if n.about = p.About(); n.about != nil {
			n.about.Aside = n
		}
	case p.Parent != nil:
		n.parent, n.shown, p.Parent.child = p.Parent.Node, p.Parent.Shown, n
		if !n.Failed {
			t.settleBack(n.parent)
			t.unlink(&n.parent.links[0])
		}
	}
	if p.Retries != nil && !p.Side {
		// Or a later turn with the same words could be taken for the broken one.
		t.unlink(&p.Retries.links[0])
	}
	if p.Replaces != nil && !p.Side {
		t.Supersede(p.Replaces)
	}
	if p.restarts != nil && !p.Side {
		p.restarts.Restart = n
	}
	t.file(n)
	t.keep(n)
}

// Complete gives a node the turn that came only after its reply. The exchange
// that holds the old one sees it too.
func (t *Tree) Complete(n *Node, turn *wire.Turn, plan Plan) {
	for i := range n.links {
		t.unlink(&n.links[i])
	}
	*n.Turn, n.Plan = *turn, plan
	n.Awaits = n.Open()
	t.file(n)
}

// Supersede notes that nothing need follow a turn.
func (t *Tree) Supersede(n *Node) {
	n.Superseded = true
	t.settle(n)
}

// End notes that a conversation is over at a turn, which will not be tried again if it failed.
func (t *Tree) End(n *Node) {
	n.Superseded = true
	t.settleBack(n)
}

// file indexes a turn. Its first link is by content, and lasts until a step
// follows; ids and the request's digest find it for as long as it is kept.
func (t *Tree) file(n *Node) {
	if t.index == nil {
		t.index = map[uint64]*link{}
	}
	t.async = t.async || slices.ContainsFunc(n.Turn.Parts, func(part wire.Part) bool { return part.Async })
	content := keyOf(Pointers(n.Turn.Parts), nil)
	if hasCallIDs(n.Turn.Parts) {
		// Under other ids, only the same prompt could show that a round is this turn.
		content = mint.Mix(content, n.Asked.Latest)
	}
	n.links = append(make([]link, 0, 3+len(n.Turn.Parts)), link{key: content}, link{key: n.Asked.Digest})
	if n.Asked.Held != 0 && !n.Failed && !n.Side {
		n.links = append(n.links, link{key: n.Asked.Held + 1})
	}
	for id := range n.ids {
		n.links = append(n.links, link{key: fold(idKey, id)})
	}
	for i := range n.links {
		l := &n.links[i]
		if l.node, l.older = n, t.index[l.key]; l.older != nil {
			l.older.newer = l
		}
		t.index[l.key] = l
	}
}

// ids yields the ids and signatures by which a request can show the turn.
func (n *Node) ids(yield func(string) bool) {
	if n.Turn.ID != "" && !yield(n.Turn.ID) {
		return
	}
	for _, parts := range append([][]wire.Part{n.Turn.Parts}, n.Turn.Alternatives...) {
		for i := range parts {
			if id := idOf(&parts[i]); id != "" && !yield(id) {
				return
			}
		}
	}
}

func (t *Tree) unlink(l *link) {
	switch {
	case l.node == nil:
		return
	case l.newer != nil:
		l.newer.older = l.older
	case l.older != nil:
		t.index[l.key] = l.older
	default:
		delete(t.index, l.key)
	}
	if l.older != nil {
		l.older.newer = l.newer
	}
	*l = link{key: l.key}
}

// Lineage yields the turn, and then those before it in its conversation.
func (n *Node) Lineage(yield func(*Node) bool) {
	for n != nil && yield(n) {
		n = n.parent
	}
}
