package explore

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/steptwo/steptwo/scenarios"
)

// A round is one turn of the model, and any fault before it. With no calls it is
// an answer, and the user then speaks again.
type round struct {
	calls  int
	traits [areas]*trait
	// at holds the calls that the traits of arguments and result concern.
	at [2]int
	// twice is set for a trait that comes again at once: in the next call, or as a second fault.
	twice [areas]bool
}

// A plan is a conversation. Whatever is taken out of one, it is still one that a provider could send.
type plan []round

// admits reports whether a round has room for a trait.
func (r *round) admits(t *trait) bool {
	switch t.area {
	case order, arguments, result:
		return r.calls > 0
	case delivery:
		return r.calls > 0 || t.turn.Finish == ""
	case ending:
		return t.answers == (r.calls == 0)
	}
	return true
}

// each yields the traits that count in a round.
func (r *round) each(yield func(*trait) bool) {
	for _, t := range r.traits {
		replaced := t != nil && t.area == text && r.traits[order] != nil && r.calls > 0
		if t != nil && r.admits(t) && !replaced && !yield(t) {
			return
		}
	}
}

// steps counts the requests that a round takes.
func (r *round) steps() int { return 1 + r.times(before) }

func (r *round) times(in area) int {
	switch {
	case r.traits[in] == nil:
		return 0
	case r.twice[in]:
		return 2
	}
	return 1
}

// prompts reports whether the user speaks after a round.
func (r *round) prompts() bool {
	return r.calls == 0 || r.traits[result] != nil && r.traits[result].prompts
}

// scenario writes a plan out. starts holds, for each turn, the round that it is of.
func (p plan) scenario() (s scenarios.Scenario, starts []int) {
	speaks, prompts, mayTrim := false, 0, false
	add := func(i int, turn scenarios.Turn, thenSpeaks bool) {
		if speaks {
			prompts++
			turn.Prompt = fmt.Sprintf("Please go on, with request number %d.", prompts+1)
		}
		s.Turns, starts, speaks = append(s.Turns, turn), append(starts, i), thenSpeaks
	}
	for i, r := range p {
		turn := r.turn()
		for t := range r.each {
			addNeeds(&s.Needs, t.needs)
			// Any loop may make room once it has had a large result.
			mayTrim = mayTrim || t.area == result && t.turn.Calls[0].Probe == scenarios.ProbeLarge
		}
		for range r.times(before) {
			add(i, r.broken(r.traits[before]), r.traits[before].prompts)
		}
		turn.MayTrim = mayTrim
		add(i, turn, r.prompts())
	}
	// Which of its traits need parallel calls does not matter, once there are some.
	s.Needs.Parallel = slices.ContainsFunc(p, func(r round) bool { return r.calls > 1 })
	return s, starts
}

func (r *round) turn() (turn scenarios.Turn) {
	if r.calls > 0 {
		turn.Calls = make([]scenarios.Call, r.calls)
	}
	for t := range r.each {
		for next := range r.times(t.area) {
			t.apply(&turn, next+r.at[min(1, max(0, int(t.area)-int(arguments)))])
		}
	}
	// Long arguments in tiny deltas take minutes to stream, and a correct loop would outlast its timeout.
	const tiny = 16
	if turn.Chunk < tiny && slices.ContainsFunc(turn.Calls, func(call scenarios.Call) bool { return call.Generate == scenarios.GenerateLong }) {
		turn.Chunk = 0
	}
	switch {
	case r.calls > 0 && r.traits[order] != nil:
		r.traits[order].arrange(&turn, r.twice[order])
	case r.calls == 0 && turn.Finish != "":
		turn.Text = ""
	case r.calls == 0 && turn.Text == "":
		turn.Text = "That is done."
	}
	turn.Placeholder = r.calls == 0 && turn.Text != ""
	return turn
}

// broken returns the turn that fails before a round. A stream that breaks is like the round's own.
func (r round) broken(fault *trait) scenarios.Turn {
	var turn scenarios.Turn
	if r.traits[arguments], r.traits[result], r.traits[window], r.traits[ending] = nil, nil, nil, nil; fault.turn.Break != "" {
		turn = r.turn()
	}
	turn.Error, turn.Break, turn.Finish = fault.turn.Error, fault.turn.Break, ""
	return turn
}

// addNeeds adds some needs to others. A loop meets both, so either's list will do.
func addNeeds(all *scenarios.Needs, more scenarios.Needs) {
	for field, value := range reflect.ValueOf(more).Fields() {
		if !value.IsZero() {
			reflect.ValueOf(all).Elem().FieldByIndex(field.Index).Set(value)
		}
	}
}

// holds reports whether a plan has all that another does, in the same order.
func (p plan) holds(other plan) bool {
	for _, r := range p {
		if len(other) > 0 && r.holds(other[0]) {
			other = other[1:]
		}
	}
	return len(other) == 0
}

func (r *round) holds(other round) bool {
	for t := range other.each {
		if r.traits[t.area] != t || r.times(t.area) < other.times(t.area) {
			return false
		}
	}
	return r.calls >= other.calls && (r.calls == 0) == (other.calls == 0)
}

// kinds names the areas that a plan's traits are of.
func (p plan) kinds() (names []string) {
	for _, r := range p {
		for t := range r.each {
			names = append(names, areaNames[t.area])
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
