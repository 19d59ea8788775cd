package stub

import (
	"slices"
	"sync"
)

// rareWord is the most openings that may share a word for it to tell them apart.
const rareWord = 64

// A wordIndex spares a reworded request the comparison with every one of
// thousands of conversations. It is built on first use.
type wordIndex struct {
	once sync.Once
	// roots lists, for each word, the places in tapes.roots of those that have it.
	roots map[string][]int
}

// shortlist returns the openings that share a rare word with a request, if one
// of them has more of its words than any other opening could. Otherwise it
// returns them all.
func (t *tapes) shortlist(v *visit) []*take {
	if len(t.roots) <= rareWord {
		return t.roots
	}
	t.index.once.Do(func() {
		t.index.roots = map[string][]int{}
		for i, root := range t.roots {
			if root.words != nil {
				for word := range root.words()[0] {
					t.index.roots[word] = append(t.index.roots[word], i)
				}
			}
		}
	})
	spoken, common := wordsOf(v.Request)[0], 0
	var places []int
	for word := range spoken {
		if having := t.index.roots[word]; len(having) > rareWord {
			common++
		} else {
			places = append(places, having...)
		}
	}
	slices.Sort(places)
	var few []*take
	for _, place := range slices.Compact(places) {
		few = append(few, t.roots[place])
	}
	if slices.ContainsFunc(few, func(root *take) bool { return sharedWords(spoken, root.words()[0]) > common && root.opens(v) }) {
		return few
	}
	return t.roots
}
