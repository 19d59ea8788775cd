package stub

import (
	"github.com/steptwo/steptwo/stub/wire"
)

// Answers returns Prior's calls, and the result that the request gives for
// each, or nil where it gives none.
func (e *Exchange) Answers() (calls, results []*wire.Part) {
	if e.Prior == nil {
		return nil, nil
	}
	return answersTo(e.Prior.Parts, e.results)
}

// answersTo returns the result for each of a turn's calls, or nil where there
// is none: by id, and else in order.
func answersTo(turn []wire.Part, results []*wire.Part) (calls, answers []*wire.Part) {
	for i := range turn {
		if turn[i].Kind == wire.KindCall {
			calls = append(calls, &turn[i])
		}
	}
	answers = make([]*wire.Part, len(calls))
	// Each list holds places in results, in order; taken ones are dropped when met.
	byID, byName := map[string][]int{}, map[string][]int{}
	for i, result := range results {
		byID[result.ID], byName[result.Name] = append(byID[result.ID], i), append(byName[result.Name], i)
	}
	delete(byID, "")
	taken := make([]bool, len(results))
	first := func(lists map[string][]int, key string) int {
		for ; len(lists[key]) > 0; lists[key] = lists[key][1:] {
			if j := lists[key][0]; !taken[j] {
				return j
			}
		}
		return len(results)
	}
	for _, find := range []func(call *wire.Part) int{
		func(call *wire.Part) int { return first(byID, call.ID) },
		func(call *wire.Part) int { return min(first(byName, ""), first(byName, call.Name)) },
	} {
		for i, call := range calls {
			if j := find(call); answers[i] == nil && j < len(results) {
				answers[i], taken[j] = results[j], true
			}
		}
	}
	return calls, answers
}
