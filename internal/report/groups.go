package report

import (
	"cmp"
	"slices"

	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/stub/wire"
)

// maxPlaces bounds the further places that a group names.
const maxPlaces = 10

// A mistake is what repeats of a finding share. Their messages differ in ids
// and names; their remedy does not.
type mistake struct {
	rule, fix    string
	class        wire.Class
	fails, known bool
}

// A group is one mistake, with where it was made.
type group struct {
	mistake
	first wire.Finding
	place string
	file  string
	line  int
	// output is what the child wrote in the first place.
	output string
	others []occurrence
	// unlisted counts the places beyond others.
	unlisted int
	// latest is the last place, so that a scenario is named once.
	latest occurrence
}

type occurrence struct{ place, gist string }

// groups gathers repeated findings.
type groups struct {
	list      []*group
	byMistake map[mistake]*group
}

// add files a result's findings. Its output goes with the first new failure.
func (g *groups) add(r *Result) {
	output := r.Output
	for finding, line := range r.findings() {
		key := mistake{finding.Rule, finding.Fix, finding.Class, finding.Fails, r.Known && finding.Fails}
		here := occurrence{r.place(line), firstLine(finding.Message)}
		if known := g.byMistake[key]; known != nil {
			known.repeat(here)
			continue
		}
		fresh := &group{mistake: key, first: finding, place: here.place, file: r.File, line: line, latest: here}
		if finding.Fails && !r.Known {
			fresh.output, output = tail(output, terminalLines), ""
		}
		if g.byMistake == nil {
			g.byMistake = map[mistake]*group{}
		}
		g.byMistake[key], g.list = fresh, append(g.list, fresh)
	}
}

func (g *group) repeat(here occurrence) {
	switch {
	case here == g.latest:
	case len(g.others) < maxPlaces:
		g.others = append(g.others, here)
	default:
		g.unlisted++
	}
	g.latest = here
}

// also returns the lines that name the further places, each with what was seen
// there if that differs.
func (g *group) also(paint func(gist string) string) (lines []string) {
	label := "  also "
	for _, other := range g.others {
		line := label + printable(other.place)
		if other.gist != firstLine(g.first.Message) {
			line += paint(": " + printable(other.gist))
		}
		lines, label = append(lines, line), "       "
	}
	if g.unlisted > 0 {
		lines = append(lines, label+"and "+rules.Count(g.unlisted, "more place"))
	}
	return lines
}

// sorted puts failures last, next to the summary, where a terminal shows them.
func (g *groups) sorted() []*group {
	weight := func(g *group) int {
		switch {
		case g.known:
			return 1
		case g.fails:
			return 2
		}
		return 0
	}
	slices.SortStableFunc(g.list, func(a, b *group) int { return cmp.Compare(weight(a), weight(b)) })
	return g.list
}
