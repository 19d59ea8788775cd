package rules

import (
	"slices"

	"github.com/steptwo/steptwo/stub/wire"
)

// A pairing joins each result in a request to its call, whatever lies between
// them. The rules then judge what is left over, and the distances.
type pairing struct {
	calls []pairedCall
	// strays are the results that have no call of their own.
	strays []stray
	// open counts the calls that have no result.
	open int

	byOrder bool
	// group is the index of the first call of the latest turn; next is the
	// call that a well-ordered history answers next.
	group, next int
	// byID lists the calls up to indexed. It is built only for histories that
	// are out of order.
	byID    map[string][]int
	indexed int
}

// A placed is a part with its message's index. That is -1 for a call that only the provider holds.
type placed struct {
	*wire.Part
	message int
}

type pairedCall struct {
	placed
	result placed
	// group is the index of the first call of the same turn.
	group int
}

type stray struct {
	placed
	// group is the index of the first call of the turn that it follows, or -1.
	group int
	// twin is the call that an earlier result already answered, or -1.
	twin int
}

func (p *pass) pairs() *pairing {
	if p.pairing != nil {
		return p.pairing
	}
	messages := p.req.Messages
	g := &p.paired
	g.byOrder, g.group = p.Profile.Traits.PairsByOrder, -1
	p.pairing = g
	if p.inherits() {
		g.inherit(p.Parent.Turn.Parts, p.req)
	}
	turnBegins := true
	for i := range messages {
		turnBegins = turnBegins || messages[i].Role != wire.RoleAssistant
		for j := range messages[i].Parts {
			switch part := &messages[i].Parts[j]; part.Kind {
			case wire.KindCall:
				g.addCall(placed{part, i}, turnBegins)
				turnBegins = false
			case wire.KindResult:
				g.addResult(placed{part, i})
			}
		}
	}
	for i := range g.strays[:min(len(g.strays), maxCompared)] {
		// Without ids, the result of a call that the echo lacks looks like a second one.
		if s := &g.strays[i]; s.twin >= 0 && s.ID == "" && p.issued(s.Part) != nil {
			s.twin = -1
		}
	}
	g.strays = slices.DeleteFunc(g.strays, func(s stray) bool { return s.twin < 0 && p.AnswersAsync(s.Part) })
	if p.req.Remote || p.req.PreviousID != "" && !p.inherits() {
		// Their calls may be in the history that only the provider has.
		g.strays = slices.DeleteFunc(g.strays, func(s stray) bool { return s.twin < 0 })
	}
	return g
}

// inherit adds the calls of a stored turn, unless the request repeats them.
func (g *pairing) inherit(parts []wire.Part, req *wire.Request) {
	repeated := map[string]bool{}
	for _, call := range req.Calls() {
		repeated[call.ID] = true
	}
	for i := range parts {
		if part := parts[i]; part.Kind == wire.KindCall && !repeated[part.ID] {
			part.At = 0
			g.addCall(placed{&part, -1}, len(g.calls) == 0)
		}
	}
}

func (g *pairing) addCall(call placed, turnBegins bool) {
	if turnBegins {
		g.group, g.next = len(g.calls), len(g.calls)
	}
	g.calls = append(g.calls, pairedCall{placed: call, group: g.group})
	g.open++
}

func (g *pairing) addResult(result placed) {
	for g.next < len(g.calls) && g.calls[g.next].result.Part != nil {
		g.next++
	}
	call, twin := g.find(result.Part)
	if call < 0 {
		g.strays = append(g.strays, stray{result, g.group, twin})
		return
	}
	g.calls[call].result = result
	g.open--
}

// find returns the call that a result answers, or else one that it answers again.
func (g *pairing) find(result *wire.Part) (call, twin int) {
	if g.next < len(g.calls) && g.answers(result, g.calls[g.next].Part) {
		return g.next, -1
	}
	twin = -1
	if result.ID != "" || !g.byOrder && !result.Legacy {
		candidates := g.withID(result.ID)
		// Ids may be used again in a later turn, so the latest call is meant.
		for _, i := range slices.Backward(candidates[max(0, len(candidates)-maxCompared):]) {
			if g.calls[i].result.Part == nil {
				return i, -1
			}
			twin = max(twin, i)
		}
		if twin >= 0 || !g.byOrder {
			return -1, twin
		}
	}
	for i := max(g.group, g.next-maxCompared, 0); i < min(len(g.calls), g.next+maxCompared); i++ {
		if g.answers(result, g.calls[i].Part) {
			if g.calls[i].result.Part == nil {
				return i, -1
			}
			twin = i
		}
	}
	return -1, twin
}

// maxCompared bounds each search among calls, which would be quadratic if thousands had the same id.
const maxCompared = 256

// answers reports whether a result can belong to a call: by id where both have
// one or the API demands it, else by name, else by order alone.
func (g *pairing) answers(result, call *wire.Part) bool {
	if result.ID != "" && call.ID != "" || !g.byOrder && !result.Legacy && !call.Legacy {
		return result.ID == call.ID
	}
	return result.Name == "" || result.Name == call.Name
}

func (g *pairing) withID(id string) []int {
	if g.byID == nil {
		g.byID = map[string][]int{}
	}
	for ; g.indexed < len(g.calls); g.indexed++ {
		key := g.calls[g.indexed].ID
		g.byID[key] = append(g.byID[key], g.indexed)
	}
	return g.byID[id]
}

// turn returns the calls of the turn that begins with this one.
func (g *pairing) turn(group int) []pairedCall {
	if group < 0 {
		return nil
	}
	end := group
	for end < len(g.calls) && g.calls[end].group == group {
		end++
	}
	return g.calls[group:end]
}

// early returns the call that comes after a stray result and has no other, or nil.
func (g *pairing) early(s stray) *pairedCall {
	if s.twin >= 0 || g.open == 0 {
		return nil
	}
	first, _ := slices.BinarySearchFunc(g.calls, s.At, func(c pairedCall, at int) int { return c.At - at })
	for i := first; i < min(len(g.calls), first+maxCompared); i++ {
		if call := &g.calls[i]; call.result.Part == nil && g.answers(s.Part, call.Part) {
			return call
		}
	}
	return nil
}

func unanswered(turn []pairedCall) (open []*pairedCall) {
	for i := range turn {
		if turn[i].result.Part == nil && !turn[i].Async {
			open = append(open, &turn[i])
		}
	}
	return open
}
