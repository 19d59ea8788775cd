package conversation

import (
	"container/list"
	"iter"
	"slices"
)

// Floors under [Tree.Memory].
const (
	// maxWaiting is the room for conversations under way, whose verdicts need their requests.
	maxWaiting = 64 << 20
	// maxThin is the room for the last turns of conversations, without their
	// requests: about four thousand with short prompts. Their earlier turns get a quarter as much.
	maxThin = 4 << 20
	// maxForgotten is how many ids of dropped turns are known, at least.
	maxForgotten = 1 << 15
)

// memory lets turns go in three stages. A turn that waits for its next step
// keeps its request. Once settled, it keeps it while there is room. It is then
// thin: enough to judge a step that only appends. At last only its ids are left.
type memory struct {
	waiting               list.List
	waitingBytes          int
	settled, thin, passed queue
	forgotten             [2]map[uint64]struct{}
}

// A queue holds turns, oldest first, and counts their bytes.
type queue struct {
	nodes []*Node
	bytes int
}

func (q *queue) push(n *Node) { q.nodes, q.bytes = append(q.nodes, n), q.bytes+n.size }

func (q *queue) pop() *Node {
	n := q.nodes[0]
	q.nodes[0], q.nodes, q.bytes = nil, q.nodes[1:], q.bytes-n.size
	return n
}

// Bytes estimates the memory that the tree holds.
func (t *Tree) Bytes() int { return t.waitingBytes + t.settled.bytes + t.thin.bytes + t.passed.bytes }

// Tips returns the turns from which no request went on, in the order of their serving.
func (t *Tree) Tips() (tips []*Node) {
	all := slices.Concat(t.thin.nodes, t.settled.nodes)
	for e := t.waiting.Front(); e != nil; e = e.Next() {
		all = append(all, e.Value.(*Node))
	}
	tips = slices.DeleteFunc(all, func(n *Node) bool { return !n.IsTip() })
	slices.SortFunc(tips, func(a, b *Node) int { return a.number - b.number })
	return tips
}

// IsTip reports whether a conversation ends at this turn.
func (n *Node) IsTip() bool { return n.Continued == 0 && !n.Superseded }

// recent yields the turns that wait for a step, latest first.
func (t *Tree) recent() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		e := t.waiting.Back()
		for n := 0; e != nil && n < maxScanned && yield(e.Value.(*Node)); n++ {
			e = e.Prev()
		}
	}
}

// lastSettled returns the turns among which a recent side request is looked for.
func (t *Tree) lastSettled() []*Node {
	const most = 64
	return t.settled.nodes[max(0, len(t.settled.nodes)-most):]
}

func (t *Tree) keep(n *Node) {
	req := n.history.Request
	n.size = n.thinSize() + len(req.Body) + 192*(len(req.Messages)+len(req.Tools))
	n.waiting = t.waiting.PushBack(n)
	if t.waitingBytes += n.size; !n.Awaits && !n.Failed && !n.MayStop && !n.Open() {
		t.settle(n)
	}
	if t.Memory == 0 {
		return
	}
	for t.waitingBytes > max(t.Memory, maxWaiting) && t.waiting.Len() > 1 {
		t.settle(t.waiting.Front().Value.(*Node))
	}
	// The last two are a step and its parent, which a retry needs.
	for t.settled.bytes > t.Memory && len(t.settled.nodes) > 2 {
		n := t.settled.pop()
		if n.history, n.task, n.taskArguments, n.size = nil, nil, nil, n.thinSize(); n.IsTip() {
			t.thin.push(n)
		} else {
			t.passed.push(n)
		}
	}
	for t.thin.bytes > max(t.Memory, maxThin) {
		// An earlier turn that outlasted the last would be taken for the parent.
		for len(t.passed.nodes) > 0 && t.passed.nodes[0].number < t.thin.nodes[0].number {
			t.drop(t.passed.pop())
		}
		t.drop(t.thin.pop())
	}
	for t.passed.bytes > max(t.Memory, maxThin)/4 {
		t.drop(t.passed.pop())
	}
}

// settle notes that a turn no longer waits.
func (t *Tree) settle(n *Node) {
	if n.waiting != nil {
		t.waiting.Remove(n.waiting)
		t.waitingBytes, n.waiting = t.waitingBytes-n.size, nil
		t.settled.push(n)
	}
}

// settleBack settles a turn and, if it failed, the one that was waiting for its retry.
func (t *Tree) settleBack(n *Node) {
	for n := range n.Lineage {
		if t.settle(n); !n.Failed {
			return
		}
	}
}

func (n *Node) thinSize() int {
	size := 1000
	if n.IsTip() {
		// A conversation's turns share it, and the last of them is the last to go.
		size += n.Store.Bytes()
	}
	for i := range n.Turn.Parts {
		// A scenario's texts are shared by all their servings.
		if part := &n.Turn.Parts[i]; n.Recorded || part.Name != "" {
			size += len(part.Text.Source()) + len(part.Signature)
		}
		size += 160
	}
	return size
}

func (t *Tree) drop(n *Node) {
	if t.Dropped != nil {
		t.Dropped(n)
	}
	if t.forgotten[0] == nil || len(t.forgotten[0]) >= maxForgotten {
		t.forgotten = [2]map[uint64]struct{}{{}, t.forgotten[0]}
	}
	for id := range n.ids {
		t.forgotten[0][fold(idKey, id)] = struct{}{}
	}
	for i := range n.links {
		t.unlink(&n.links[i])
	}
	if n.child != nil && n.child.parent == n {
		n.child.parent = nil
	}
	n.parent, n.child, n.about, n.delegation, n.delegations, n.Aside, n.Restart = nil, nil, nil, nil, nil, nil, nil
}

// forgot reports whether a request with no parent shows a turn that was dropped.
func (t *Tree) forgot(h *History) bool {
	known := func(id string) bool {
		_, newer := t.forgotten[0][fold(idKey, id)]
		_, older := t.forgotten[1][fold(idKey, id)]
		return id != "" && (newer || older)
	}
	switch id := h.Request.PreviousID; {
	case t.forgotten[0] == nil:
		return false
	case id != "":
		// Once ids too have been let go, an unknown one proves nothing.
		return known(id) || t.forgotten[1] != nil && t.ByID(id) == nil
	case len(h.rounds) == 0:
		return false
	}
	echo, _ := h.partsOf(max(0, len(h.rounds)-searchedRounds), len(h.rounds)-1, nil, nil)
	for _, part := range echo {
		if known(idOf(part)) {
			return true
		}
	}
	return false
}
