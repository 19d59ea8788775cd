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
	// maxThin is the room for turns without their requests: about ten thousand.
	maxThin = 7 << 20
	// maxForgotten is how many ids of dropped turns are known, at least.
	maxForgotten = 1 << 15
)

// memory lets turns go in three stages. A turn that waits for its next step
// keeps its request. Once settled, it keeps it while there is room. It is then
// thin: enough to judge a step that only appends. At last only its ids are left.
type memory struct {
	waiting                               list.List
	settled, thin                         []*Node
	waitingBytes, settledBytes, thinBytes int
	forgotten                             [2]map[uint64]struct{}
}

// Bytes estimates the memory that the tree holds.
func (t *Tree) Bytes() int { return t.waitingBytes + t.settledBytes + t.thinBytes }

// Tips returns the turns from which no request went on, in the order of their serving.
func (t *Tree) Tips() (tips []*Node) {
	all := slices.Concat(t.thin, t.settled)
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
	return t.settled[max(0, len(t.settled)-most):]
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
	for t.settledBytes > t.Memory && len(t.settled) > 2 {
		n := pop(&t.settled)
		t.settledBytes -= n.size
		n.history, n.task, n.size = nil, nil, n.thinSize()
		t.thin, t.thinBytes = append(t.thin, n), t.thinBytes+n.size
	}
	for t.thinBytes > max(t.Memory, maxThin) {
		t.drop(pop(&t.thin))
	}
}

// settle notes that a turn no longer waits.
func (t *Tree) settle(n *Node) {
	if n.waiting != nil {
		t.waiting.Remove(n.waiting)
		t.waitingBytes, t.settledBytes = t.waitingBytes-n.size, t.settledBytes+n.size
		t.settled, n.waiting = append(t.settled, n), nil
	}
}

func pop(queue *[]*Node) *Node {
	n := (*queue)[0]
	(*queue)[0], *queue = nil, (*queue)[1:]
	return n
}

func (n *Node) thinSize() int {
	size := 560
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
	t.thinBytes -= n.size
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
