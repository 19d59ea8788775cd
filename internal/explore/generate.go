package explore

import (
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/steptwo/steptwo/scenarios"
)

// A generator makes plans for one loop.
type generator struct {
	*rand.Rand
	byArea [areas][]*trait
	// steps is the most that the loop takes for one prompt, as far as that was tried.
	steps             int
	parallel, prompts bool
	// suits reports whether a scenario can be played to the loop.
	suits func(scenarios.Scenario) bool

	// tried holds the combinations that the loop has met, and known the plans that fail.
	tried map[combination]bool
	known []plan
	// stops counts, for each trait, how often the loop gave up at it, less how often it went on.
	stops map[*trait]int
}

// Bounds on a plan.
const (
	maxRounds = 12
	maxCalls  = 12
	// candidates is how many plans are made for each that is played.
	candidates = 24
)

// chances holds how often a round has a trait of each area.
var chances = [areas]float64{reasoning: .4, text: .45, order: .15, arguments: .4, result: .4, delivery: .45, window: .1, ending: .08, before: .25}

// next returns the plan with the most that is new, or nil if all would fail as known ones do.
func (g *generator) next() (best plan) {
	most := -1
	for made, tries := 0, 0; (made < candidates || best == nil) && tries < 20*candidates; tries++ {
		p := g.plan()
		if len(p) == 0 {
			continue
		}
		made++
		fresh := map[combination]bool{}
		for c := range p.combinations {
			if !g.tried[c] {
				fresh[c] = true
			}
		}
		if len(fresh) <= most {
			continue
		}
		// Traits that each suit a loop may not together: an interrupt and a later prompt, if it cannot resume.
		if s, _ := p.scenario(); g.suits(s) {
			best, most = p, len(fresh)
		}
	}
	return best
}

func (g *generator) plan() (p plan) {
	steps := 0
	for range 1 + g.IntN(maxRounds) + g.IntN(maxRounds/2) {
		r := g.round(len(p) == 0)
		// The answer takes a step too.
		if steps+r.steps() >= g.steps && r.calls > 0 {
			r.calls, r.traits[before] = 0, nil
		}
		longer := append(p, r)
		if len(p) == 0 && r.calls == 0 || slices.ContainsFunc(g.known, longer.holds) {
			continue
		}
		if p, steps = longer, steps+r.steps(); r.prompts() {
			steps = 0
		}
		// What follows would never be played.
		if r.prompts() && !g.prompts || slices.ContainsFunc(slices.Collect(r.each), func(t *trait) bool { return g.stops[t] > 0 }) {
			break
		}
	}
	return p
}

func (g *generator) round(first bool) (r round) {
	const answers, twice = .15, .3
	if first || g.Float64() >= answers {
		if r.calls = 1; g.parallel {
			// Mostly few, and now and then many.
			r.calls = 1 + g.IntN([]int{2, 3, 4, 6, maxCalls}[g.IntN(5)])
		}
		r.at = [2]int{g.IntN(r.calls), g.IntN(r.calls)}
	}
	for in, traits := range g.byArea {
		if len(traits) > 0 && g.Float64() < chances[in] {
			if t := traits[g.IntN(len(traits))]; r.admits(t) && (!first || !t.turn.Overflow) {
				r.traits[in], r.twice[in] = t, t.mayRepeat() && g.Float64() < twice
			}
		}
	}
	return r
}

// A combination is two things that came together, in one of a few ways.
type combination struct{ way, a, b int }

// combinations yields each trait with: the others of its round, those of the
// round before, the number of calls, the call that it concerns, and the round's number.
func (p plan) combinations(yield func(combination) bool) {
	more := true
	note := func(way, a, b int) { more = more && yield(combination{way, a, b}) }
	for i, r := range p {
		calls := min(r.calls, 3+bits.Len(uint(r.calls)))
		note(0, calls, i)
		for t := range r.each {
			note(1, t.id, calls*r.times(t.area))
			note(2, t.id, bits.Len(uint(i)))
			if t.area == arguments || t.area == result {
				note(3, t.id, min(3, r.at[t.area-arguments]))
			}
			for other := range r.each {
				note(4, min(t.id, other.id), max(t.id, other.id))
			}
			if i > 0 {
				for earlier := range p[i-1].each {
					note(5, earlier.id, t.id)
				}
			}
		}
	}
}

// learn notes that the loop met so many of a plan's rounds.
func (g *generator) learn(p plan, reached int) {
	for c := range p[:reached].combinations {
		g.tried[c] = true
	}
	for i := range p[:min(reached, len(p)-1)] {
		var suspects []*trait
		for t := range p[i].each {
			if i < reached-1 {
				g.stops[t]--
			} else if t.turn.MayStop || t.area >= window || t.area == result && t.turn.Calls[0].Probe.Stops() {
				suspects = append(suspects, t)
			}
		}
		// Nothing follows a trait that has been blamed, so it could never clear itself.
		if len(suspects) == 1 {
			g.stops[suspects[0]]++
		}
	}
}
