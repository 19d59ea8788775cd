package conversation

import (
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/stub/wire"
)

// A Change is one way in which a step's history departs from that of the step before.
type Change struct {
	Kind Kind
	// Old is the first part that it concerns, in the earlier request, and New
	// what stands for it now, if anything does. Call is the call of a result.
	Old, New, Call *wire.Part
	// Count is how many parts it concerns.
	Count int
}

// A Kind is a kind of [Change]. The graver ones come first.
type Kind uint8

// The kinds.
const (
	TaskGone      Kind = iota // the prompt being worked on is gone
	Altered                   // an old call or result has turned into another
	Reordered                 // old rounds come in another order
	Doubled                   // an old call, the prompt or the system text is there twice
	Dropped                   // old rounds or messages are gone
	Shortened                 // an old result or argument is cut, or replaced by a placeholder
	RoundsOmitted             // the tool rounds of finished prompts are gone
	Reworded                  // a note is withdrawn, or the context around a text has changed
	Unknown                   // something has changed, and the earlier request has been let go
)

// Trims reports whether a kind is what trimming or compacting a history does.
func (k Kind) Trims() bool { return k >= Dropped && k <= Reworded }

// Changes compares a step's history with the whole request before it. It has at
// most one change of each kind, the gravest first, and none that a summary accounts for.
func (p *Place) Changes() []Change {
	if p.compared {
		return p.changes
	}
	p.compared = true
	if p.Retries != nil && p.Retries.history != nil && p.Digest != p.Retries.Asked.Digest {
		p.findDoubled(p.Retries.history)
		p.findDoubledAnswer(p.Retries.history)
	}
	m := p.Parent
	if m == nil || m.Side || m.Damaged || m.Shown == Named || p.Request.PreviousID != "" || p.Request.Remote {
		return p.changes
	}
	if m.history != nil && (m.before != m.Asked.Digest || len(m.Added) > 1 || len(p.Request.Messages) > 0 && systemCopies(p.Request) > 1) {
		p.findDoubled(m.history)
	}
	switch {
	case m.before == m.Asked.Digest:
		return p.changes
	case m.history == nil:
		p.note(Change{Kind: Unknown})
	default:
		c := comparison{Place: p, old: m.history}
		c.compareTexts()
		c.compareCalls()
	}
	if len(p.changes) > 0 && p.Summarised() {
		p.changes = slices.DeleteFunc(p.changes, func(c Change) bool { return c.Kind != Altered && c.Kind != Reordered && c.Kind != Doubled })
		if lost := p.lostSummary(); lost != nil {
			p.note(Change{Kind: Dropped, Old: lost})
		}
	}
	slices.SortFunc(p.changes, func(a, b Change) int { return int(a.Kind) - int(b.Kind) })
	return p.changes
}

func (p *Place) note(change Change) {
	i := slices.IndexFunc(p.changes, func(known Change) bool { return known.Kind == change.Kind })
	if i < 0 {
		i, p.changes = len(p.changes), append(p.changes, change)
	}
	p.changes[i].Count++
}

// findDoubled finds a prompt or the system text that has gained a copy.
func (p *Place) findDoubled(old *History) {
	// Some frameworks begin each task with the system text again.
	if now := systemCopies(p.Request); now > 1 && now > systemCopies(old.Request) && (p.Retries != nil || p.Parent.Open()) {
		p.note(Change{Kind: Doubled, Old: texts(p.Request.Messages, wire.RoleSystem)[0], New: texts(p.Request.Messages, wire.RoleSystem)[1]})
	}
	copies := func(h *History) (n int, last *wire.Part) {
		prompt := h.Prompt()
		for i := 1; i < len(prompt); i++ {
			if prompt[i].Text.Equal(prompt[i-1].Text) && !prompt[i].Text.Blank() {
				n, last = n+1, prompt[i]
			}
		}
		return n, last
	}
	before, _ := copies(old)
	if now, part := copies(p.History); now > before {
		p.note(Change{Kind: Doubled, Old: part, New: part})
	}
}

// findDoubledAnswer finds a prompt and its answer that a retry holds once more
// than the failed request did. In a new step, the user may have asked the same again.
func (p *Place) findDoubledAnswer(old *History) {
	type pair struct{ prompt, answer uint64 }
	copies := map[pair]int{}
	for i, h := range []*History{old, p.History} {
		for _, r := range h.rounds {
			parts := h.Request.Messages[r.first].Parts
			if len(parts) == 0 || slices.ContainsFunc(parts, func(part wire.Part) bool { return part.Kind == wire.KindCall || part.Kind == wire.KindResult }) {
				continue
			}
			answer := &parts[len(parts)-1]
			key := pair{r.latest, fold(0, answer.Text.Source())}
			switch before, known := copies[key]; {
			case i == 0:
				copies[key]++
			case known && before == 0 && r.latest != old.Latest:
				p.note(Change{Kind: Doubled, Old: answer, New: answer})
			case known:
				copies[key]--
			}
		}
	}
}

// systemCopies counts the system messages that are the same as the first message.
func systemCopies(req *wire.Request) (n int) {
	for i := range req.Messages {
		first, m := &req.Messages[0], &req.Messages[i]
		if first.Role != wire.RoleSystem || len(first.Parts) == 0 {
			break
		}
		if m.Role == wire.RoleSystem && len(m.Parts) > 0 && m.Parts[0].Kind == wire.KindText && m.Parts[0].Text == first.Parts[0].Text {
			n++
		}
	}
	return n
}

// A comparison sets a step beside the one before.
type comparison struct {
	*Place
	old *History
	// fresh holds the texts that the earlier request lacks. Whatever was moved,
	// merged, wrapped or quoted is in them.
	fresh   []*wire.Part
	quoted  *passage
	present map[string]bool
	// taskAt is where the current task stands in the earlier request.
	taskAt int
}

func (c *comparison) freshWords() *passage {
	if c.quoted == nil {
		system := Pointers(c.Request.System)
		if c.System == c.old.System {
			system = nil
		}
		c.quoted = passageOf(append(system, c.fresh...))
	}
	return c.quoted
}

// survives reports whether an earlier text is still in the request, in some form.
func (c *comparison) survives(part *wire.Part) bool {
	// Publishers correct a word in one request of a cassette and not in the next.
	return c.present[part.Text.String()] || c.freshWords().holds(part) || c.Parent.Recorded && c.freshWords().holdsMost(part)
}

func (c *comparison) compareTexts() {
	had := map[string]bool{}
	for _, part := range texts(c.old.Request.Messages, 0) {
		had[part.Text.String()] = true
	}
	c.present = map[string]bool{}
	for _, part := range texts(c.Request.Messages, 0) {
		text := part.Text.String()
		if c.present[text] = true; !had[text] {
			c.fresh = append(c.fresh, part)
		}
	}
	messages := c.old.Request.Messages
	// A note that came with the prompt, and has gone since, was not the task.
	task := Question(slices.DeleteFunc(slices.Clone(c.Parent.task), func(part *wire.Part) bool {
		return !had[part.Text.String()] && !passageOf(texts(messages, wire.RoleUser)).holds(part)
	}))
	var prod []*wire.Part
	if c.Parent.prodded {
		prod, task = c.Parent.task, nil
	}
	// Each span is a round, or what comes before the first.
	for i := -1; i < len(c.old.rounds); i++ {
		var echo []*wire.Part
		from, to := 0, len(messages)
		if i+1 < len(c.old.rounds) {
			to = c.old.rounds[i+1].first
		}
		if i >= 0 {
			from = c.old.rounds[i].first
			echo, _ = c.old.partsOf(i, i, nil, nil)
		}
		said := slices.DeleteFunc(texts(messages[from:to], wire.RoleUser), func(part *wire.Part) bool {
			return slices.ContainsFunc(prod, func(own *wire.Part) bool { return own.Text.Equal(part.Text) })
		})
		at := slices.IndexFunc(said, func(part *wire.Part) bool {
			// The task's context may have changed since it was first sent.
			return task != nil && (part.Text.Equal(task.Text) || !had[task.Text.String()] && passageOf([]*wire.Part{part}).holds(task))
		})
		question, isTask := Question(said), at >= 0
		if isTask {
			question, c.taskAt = said[at], said[0].At
		}
		// After calls, or after a turn that broke off, the user's texts are notes.
		resumed := to == len(messages) && c.Parent.parent != nil && !c.Parent.parent.Finished()
		isPrompt := isTask || countCalls(echo) == 0 && !resumed
		if answer := texts(messages[from:to], wire.RoleAssistant); isPrompt && countCalls(echo) == 0 && len(said) > 0 && len(answer) > 0 &&
			!slices.ContainsFunc(answer, c.survives) && c.Rounds <= c.old.Rounds {
			c.note(Change{Kind: Dropped, Old: answer[0]})
		}
		c.compareSaid(said, question, isTask, isPrompt, to == len(messages))
	}
	if media(c.old) > media(c.History) && len(c.changes) == 0 {
		c.note(Change{Kind: Dropped})
	}
}

// media counts the images and documents in the opening prompt.
func media(h *History) (n int) {
	for _, message := range h.Request.Messages {
		if message.Role == wire.RoleAssistant {
			break
		}
		for i := range message.Parts {
			if message.Parts[i].Kind == wire.KindMedia {
				n++
			}
		}
	}
	return n
}

// compareSaid looks for a run of the user's texts. trailing is set if they ended the earlier request.
func (c *comparison) compareSaid(said []*wire.Part, question *wire.Part, isTask, isPrompt, trailing bool) {
	i := slices.IndexFunc(said, func(part *wire.Part) bool { return !c.present[part.Text.String()] && !part.Text.Blank() })
	if i < 0 {
		return
	}
	lost := isPrompt && !c.survives(question)
	prompted := isTask && c.Parent.Prompted && !slices.ContainsFunc(c.Parent.task, c.survives)
	if lost && trailing && !prompted && slices.ContainsFunc(said, c.survives) {
		// A note that ends one request may be gone from the next, unless other words have taken its place.
		before := slices.DeleteFunc(texts(c.Request.Messages, wire.RoleUser), func(part *wire.Part) bool { return part.At >= c.Parent.At })
		last := before[max(0, len(before)-1):]
		lost = len(last) > 0 && slices.Contains(c.fresh, last[0]) && !slices.ContainsFunc(said, passageOf(last).holds)
	}
	switch {
	case lost && isTask && !c.Parent.Finished():
		c.note(Change{Kind: TaskGone, Old: question})
	case lost:
		c.note(Change{Kind: Dropped, Old: question})
	default:
		c.note(Change{Kind: Reworded, Old: said[i]})
	}
}

// exchanges lists a history's calls, apart from some, with each one's result and round.
func exchanges(h *History, skip []*wire.Part) (calls []*wire.Part, results map[*wire.Part]*wire.Part, rounds map[*wire.Part]int) {
	results, rounds = map[*wire.Part]*wire.Part{}, map[*wire.Part]int{}
	for i := range h.rounds {
		echo, answers := h.partsOf(i, i, nil, nil)
		if len(echo) > 0 && len(skip) > 0 && echo[0].At >= skip[0].At && echo[0].At <= skip[len(skip)-1].At {
			continue
		}
		echo = slices.DeleteFunc(echo, func(part *wire.Part) bool { return part.Kind != wire.KindCall })
		for j, result := range answersTo(echo, answers) {
			results[echo[j]], rounds[echo[j]] = result, i
		}
		calls = append(calls, echo...)
	}
	return calls, results, rounds
}

func (c *comparison) compareCalls() {
	before, oldResults, oldRounds := exchanges(c.old, nil)
	now, results, rounds := exchanges(c.History, c.Parent.Echo)
	both := func(call *wire.Part) string { return call.ID + " " + callContent(call) }
	// Trimming takes from the front, so look-alike calls are paired from the back.
	slices.Reverse(before)
	slices.Reverse(now)
	keys := []func(*wire.Part) string{func(call *wire.Part) string { return call.ID + call.Name + call.Text.Source() }, both, callID, callContent}
	if len(now) >= len(before) || len(now) > 0 && now[0].ID == "" {
		keys = append(keys, func(call *wire.Part) string { return call.Name })
	}
	copies := pair(before, now, keys...)
	later := slices.Clone(c.Parent.Results)
	for _, call := range before {
		if oldResults[call] != nil {
			later = append(later, oldResults[call])
		}
	}
	lastOld, lastNew := -1, -1
	for i, call := range slices.Backward(before) {
		back := copies[i]
		if back == nil {
			c.noteMissing(call, oldResults[call])
			continue
		}
		if oldRounds[call] > lastOld && rounds[back] < lastNew {
			c.note(Change{Kind: Reordered, Old: call, New: back})
		}
		lastOld, lastNew = oldRounds[call], max(lastNew, rounds[back])
		if kind, changed := callChange(call, back); changed {
			c.note(Change{Kind: kind, Old: call, New: back})
		}
		if was, is := oldResults[call], results[back]; was != nil && is != nil {
			if kind, changed := c.resultChange(was, is, later, oldRounds[call] == len(c.old.rounds)-1); changed {
				c.note(Change{Kind: kind, Old: was, New: is, Call: call})
			}
		}
	}
	// An old round that now comes after the parent has changed places with it.
	for i, back := range copies {
		if back != nil && len(c.Parent.Echo) > 0 && back.At > c.Parent.At {
			c.note(Change{Kind: Reordered, Old: before[i], New: back})
		}
	}
	if len(now) > len(before) {
		spare := slices.DeleteFunc(now, func(call *wire.Part) bool { return slices.Contains(copies, call) })
		for i, again := range pair(before, spare, both) {
			if again != nil && !c.Parent.Failed && c.Parent.Shown == Echoed && again.At < c.Parent.At {
				c.note(Change{Kind: Doubled, Old: before[i], New: again})
			}
		}
	}
}

func (c *comparison) noteMissing(call, result *wire.Part) {
	switch {
	case len(c.fresh) > 0 && c.freshWords().holdsCall(call) && (result == nil || c.freshWords().holdsText(unwrapped(result))):
		// It is quoted in text.
	case c.Parent.Finished() || call.At < c.taskAt:
		c.note(Change{Kind: RoundsOmitted, Old: call})
	default:
		c.note(Change{Kind: Dropped, Old: call})
	}
}

func callChange(was, is *wire.Part) (_ Kind, changed bool) {
	if was.Name != is.Name {
		return Altered, true
	} else if was.Text == is.Text {
		return 0, false
	}
	differences, comparable := jsontree.CompareArguments(was.Text.String(), is.Text.String())
	if !comparable {
		// What was malformed may be repaired.
		return Altered, jsontree.Valid(was.Text.String())
	}
	const long = 48
	kind := Shortened
	for _, d := range differences {
		// Nulls and defaults come and go when a history is saved and loaded.
		if d.Old == "" || d.Old == "null" {
			continue
		}
		if changed = true; d.New != "" && (len(d.Old) < long || len(d.New) >= len(d.Old)) && !tagged.MatchString(strings.Trim(d.New, `"`)) {
			kind = Altered
		}
	}
	return kind, changed
}

// unwrapped returns a result's content without the object in which an API, such
// as Gemini, makes loops wrap a plain value.
func unwrapped(result *wire.Part) string {
	if result.JSON {
		return jsontree.Unwrap(result.Content())
	}
	return result.Content()
}

// SameResult reports whether two results hold the same value, on any APIs.
func SameResult(a, b *wire.Part) bool {
	if a == nil || b == nil {
		return false
	}
	// A wrapper outlives a move to an API that needs none.
	x, y := a.Content(), b.Content()
	return jsontree.Same(x, y) || jsontree.Same(unwrapped(a), unwrapped(b)) || jsontree.Same(jsontree.Unwrap(x), y) || jsontree.Same(x, jsontree.Unwrap(y))
}

// resultChange says what has become of an old result. later lists the results
// from the newest back, and last is set if it ended the earlier request.
func (c *comparison) resultChange(was, is *wire.Part, later []*wire.Part, last bool) (_ Kind, changed bool) {
	if was.Text == is.Text && was.IsError == is.IsError && was.Detail == nil && is.Detail == nil {
		return 0, false
	}
	old, now := unwrapped(was), unwrapped(is)
	if old == now || SameResult(was, is) || words(old, false) == words(now, false) {
		if c.API != c.old.API {
			return 0, false
		} else if was.IsError != is.IsError {
			return Altered, true
		}
		return Shortened, len(is.More().Content) < len(was.More().Content) && slices.ContainsFunc(was.Detail.Content, func(p wire.Part) bool { return p.Kind == wire.KindMedia })
	}
	shared := phrase.Shared(old, now)
	tail := strings.TrimRight(old[:shared], "\n")
	note := old[len(tail):]
	placeholder := tagged.MatchString(now) && !jsontree.Valid(now)
	switch {
	case !placeholder && slices.ContainsFunc(later[:slices.Index(later, was)], func(other *wire.Part) bool { return SameResult(other, is) }):
		return Altered, true
	case strings.Contains(words(now, false), words(old, false)),
		shared >= len(strings.TrimSpace(now)) && shared > 0 && (tagged.MatchString(note) || last && strings.HasPrefix(note, "\n\n")):
		return Reworded, true
	case strings.Contains(now, Mark):
		return 0, false
	}
	// A near copy of about the same length was edited, not shortened.
	for i := 1; i <= min(len(old), len(now))-phrase.Shared(old, now) && old[len(old)-i] == now[len(now)-i]; i++ {
		shared++
	}
	if !placeholder && 2*shared >= len(now) && 10*len(now) >= 8*len(old) && !strings.Contains(now, "...") && !strings.Contains(now, "…") {
		return Altered, true
	}
	return Shortened, true
}
