// Package diff compares two recordings as conversations. Each is reduced to an
// outline, which says everything once, and the outlines are compared.
package diff

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/provider"
	"github.com/steptwo/steptwo/internal/secret"
)

// An Outline is what a recording says, without what each request repeats, and
// without ids, signatures, usage and timing.
type Outline struct {
	judge *judge.Judge
	// threads are in the order of their first requests.
	threads  []*thread
	byNumber map[int]*thread
	// after holds the state that each served turn left.
	after   map[*conversation.Node]*state
	secrets secret.Scrubber
}

// A thread is a conversation, or with the number 0 all other requests.
type thread struct {
	number int
	items  []item
}

// An item is one thing said or set. The label names it, as in "tool get_weather".
type item struct {
	label, text string
	step        int
}

// A state is what a request held, to compare the next one with.
type state struct {
	// standing is what a request sets beside its history: model, settings, system text and tools.
	standing []item
	// history has a hash for each part, and reply those of the turn that answered.
	history []uint64
	reply   []item
	// held is the state before it, if the provider held that history. said is what this request added.
	held *state
	said []item
}

// NewOutline returns that of an empty recording.
func NewOutline() *Outline {
	j, _ := judge.Offline(judge.Rules{}) // Only names in the rules can fail.
	return &Outline{judge: j, byNumber: map[int]*thread{}, after: map[*conversation.Node]*state{}}
}

// Add takes the recording's next interaction.
func (o *Outline) Add(in *cassettes.Interaction) {
	r, node := o.judge.Follow(in)
	if r.Request == nil {
		endpoint := in.Request.Method + " " + address(r)
		o.add(0, 0, item{label: endpoint, text: bodyText(in.Request.Body)})
		if node != nil { // A poll has brought a turn that was asked for earlier.
			o.add(node.Conversation, 0, replyOf(node.Turn)...)
		} else {
			o.add(0, 0, item{label: "reply to " + endpoint, text: strings.TrimSpace(strconv.Itoa(in.Response.Status) + " " + bodyText(in.Response.Body))})
		}
		return
	}
	before := cmp.Or(o.after[r.ParentNode()], o.after[r.Warmed], &state{})
	now := &state{standing: standingOf(r), reply: replyOf(node.Turn)}
	if req := r.Request; req.PreviousID != "" || req.Remote || req.ConversationID != "" {
		if now.held = cmp.Or(o.after[r.Warmed], before); len(req.Tools) == 0 {
			// Tools may have been declared in the history.
			now.standing = append(now.standing, slices.DeleteFunc(slices.Clone(before.standing), func(it item) bool { return !strings.HasPrefix(it.label, "tool ") || it.label == "tool choice" })...)
		}
	}
	items := standingChanges(before.standing, now.standing)
	changes := len(items)
	now.said = now.follow(before, r.Request)
	items = append(items, now.said...)
	items = append(items, now.reply...)
	switch response := &in.Response; {
	case response.Status != http.StatusOK:
		items = append(items, item{label: "status", text: strconv.Itoa(response.Status)})
	case r.Turn == nil && r.Error == nil:
		items = append(items, item{label: "reply", text: bodyText(response.Body)})
	}
	o.after[node] = now
	kept := o.add(r.Conversation, r.Step, items...)
	now.said = kept[changes : changes+len(now.said)]
}

// add returns the outline's own copies of the items.
func (o *Outline) add(number, step int, items ...item) []item {
	t := o.byNumber[number]
	if t == nil {
		t = &thread{number: number}
		o.threads, o.byNumber[number] = append(o.threads, t), t
	}
	for _, it := range items {
		// A copy lets go of the request, whose memory the text shares.
		t.items = append(t.items, item{strings.Clone(it.label), strings.Clone(it.text), step})
		o.secrets.Learn([]byte(it.text))
	}
	return t.items[len(t.items)-len(items):]
}

// address leaves out the query, which may hold a key, and a local server's port.
func address(r *judge.Request) string {
	if provider.StandIn(r.URL) {
		return r.URL.Hostname() + r.URL.Path
	}
	return r.URL.Host + r.URL.Path
}
