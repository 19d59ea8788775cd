package stub

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"net/http"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/cespare/xxhash/v2"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// chooseTake finds the recording that answers a request: one of the very same
// request, else the most alike of those that go on from the same turn.
func (s *Stub) chooseTake(v *visit, after *take) choice {
	same := slices.DeleteFunc(slices.Clone(s.tapes.byBody[xxhash.Sum64(v.Request.Body)]), func(t *take) bool {
		recorded := t.exchange.Request
		return t.api != v.Request.API || recorded == nil || recorded.Model != v.Request.Model || recorded.Stream != v.Request.Stream
	})
	if len(same) > 0 {
		// Runs of one test can share a request, and still each keep their own turns.
		if own := slices.DeleteFunc(slices.Clone(same), func(t *take) bool { return t.parent != after }); len(own) > 0 && s.anyUnplayed(own) {
			same = own
		}
		return v.settle(s.nextInLine(same))
	}
	var candidates []*take
	if after != nil && len(after.next) > 0 {
		candidates = after.next
	} else {
		candidates = s.tapes.shortlist(v)
	}
	best := s.mostAlike(v, candidates, after != nil && len(after.next) > 0)
	switch {
	case len(best) > 0:
		t := s.nextInLine(best)
		if t.exchange.Error != nil && v.refusal() != nil && t.exchange.Status == v.refusal().Status {
			return v.settle(t)
		}
		return choice{cue: t.cue}
	case len(v.Request.Tools) == 0 && (after == nil || v.isAside()):
		return choice{cue: asideCue}
	case after != nil && len(after.next) == 0:
		return choice{obstacle: rules.NotRecorded.Finding(0, "%s ends after %s, but the loop went on", after.cassette.Name, after.describe())}
	}
	return choice{obstacle: v.miss(candidates)}
}

// settle lets a recording of this request overrule the refusals that the rules expect.
func (v *visit) settle(t *take) choice {
	if t.exchange.Error == nil {
		v.Findings = slices.DeleteFunc(v.Findings, func(f wire.Finding) bool { return f.Class == wire.Refused })
	}
	for i := range v.Findings {
		v.Findings[i].Fails = v.Findings[i].Fails && v.Findings[i].Class != wire.Refused
	}
	return choice{cue: t.cue, settled: true}
}

func (s *Stub) anyUnplayed(takes []*take) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(takes, func(t *take) bool { return t.claims == 0 })
}

// nextInLine deals equal recordings in their order, and then the last good one
// again. The claim is made at once, so that concurrent requests get one each.
func (s *Stub) nextInLine(takes []*take) *take {
	s.mu.Lock()
	defer s.mu.Unlock()
	chosen := takes[len(takes)-1]
	if i := slices.IndexFunc(takes, func(t *take) bool { return t.claims == 0 }); i >= 0 {
		chosen = takes[i]
	} else {
		for _, t := range takes {
			if !t.failed() {
				chosen = t
			}
		}
	}
	chosen.claims++
	return chosen
}

// mostAlike returns the candidates that have the request's structure and are
// nearest in wording. A conversation under way is never turned away.
func (s *Stub) mostAlike(v *visit, candidates []*take, underWay bool) (best []*take) {
	var viable []*take
	for _, t := range candidates {
		if underWay || t.opens(v) {
			viable = append(viable, t)
		}
	}
	if len(viable) < 2 {
		return viable
	}
	spoken := wordsOf(v.Request)
	bestScore := -1.0
	for _, t := range viable {
		score := t.likeness(v, spoken)
		if score > bestScore {
			best, bestScore = best[:0], score
		}
		if score == bestScore {
			best = append(best, t)
		}
	}
	return best
}

// opens reports whether a recording could open this request's conversation.
func (t *take) opens(v *visit) bool {
	recorded, req := t.exchange.Request, v.Request
	if recorded == nil {
		return t.api == req.API
	}
	return t.asked.Rounds == v.History.Rounds && (len(recorded.Tools) == 0 || len(req.Tools) > 0) && !t.lacksTool(req)
}

// lacksTool reports whether the recorded turn calls a tool that a request has lost.
func (t *take) lacksTool(req *wire.Request) bool {
	return slices.ContainsFunc(t.cue.content, func(part scenarios.Part) bool {
		return part.Call != nil && req.Tool(part.Call.Name) == nil && t.exchange.Request.Tool(part.Call.Name) != nil
	})
}

// likeness scores a recording against a request: wording first, then form.
func (t *take) likeness(v *visit, spoken [2]map[string]bool) float64 {
	recorded, req := t.exchange.Request, v.Request
	if recorded == nil {
		return 0
	}
	words := t.words()
	score := 8*overlap(spoken[0], words[0]) + 4*overlap(spoken[1], words[1])
	for i, same := range []bool{
		len(recorded.Tools) > 0 == (len(req.Tools) > 0), toolNames(recorded) == toolNames(req),
		recorded.API == req.API, recorded.Model == req.Model, recorded.Stream == req.Stream,
	} {
		if same {
			score += 4 / float64(int(1)<<(2*i))
		}
	}
	return score
}

// wordsOf returns the words that the user and the tools said, and those of the system text.
func wordsOf(req *wire.Request) (words [2]map[string]bool) {
	words = [2]map[string]bool{{}, {}}
	add := func(to map[string]bool, text string) {
		for word := range splitWords(text) {
			to[word] = true
		}
	}
	add(words[1], req.SystemText())
	for _, message := range req.Messages {
		for i := range message.Parts {
			if message.Role == wire.RoleUser || message.Role == wire.RoleTool {
				add(words[0], message.Parts[i].Content())
			}
		}
	}
	return words
}

func splitWords(text string) iter.Seq[string] {
	return strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func overlap(a, b map[string]bool) float64 {
	shared := sharedWords(a, b)
	return float64(shared+1) / float64(len(a)+len(b)-shared+1)
}

func sharedWords(a, b map[string]bool) (n int) {
	if len(b) < len(a) {
		a, b = b, a
	}
	for word := range a {
		if b[word] {
			n++
		}
	}
	return n
}

// miss explains why no recording answers a request.
func (v *visit) miss(candidates []*take) wire.Finding {
	spoken := wordsOf(v.Request)
	if len(candidates) == 0 {
		return rules.NotRecorded.Finding(0, "the cassette holds no request for a model's turn")
	}
	nearest := slices.MaxFunc(candidates, func(a, b *take) int { return cmp.Compare(a.likeness(v, spoken), b.likeness(v, spoken)) })
	why := fmt.Sprintf("has %s of the model before it; this request has %d", rules.Count(nearest.asked.Rounds, "turn"), v.History.Rounds)
	if nearest.asked.Rounds == v.History.Rounds && nearest.exchange.Request != nil {
		why = fmt.Sprintf("calls a tool that this request does not declare\n  recorded  %s\n  declared  %s", toolNames(nearest.exchange.Request), toolNames(v.Request))
	}
	finding := rules.NotRecorded.Finding(0, "no conversation in %s begins like this request\nthe nearest is %s, which %s", nearest.cassette.Name, nearest.describe(), why)
	if nearest.api == v.Request.API {
		describeDifference(&finding, nearest.interaction.Request.Body, v.Request.Body)
	}
	return finding
}

// describeDifference adds the first place where a body departs from a recorded one.
func describeDifference(finding *wire.Finding, recorded, sent []byte) {
	before, err := jsontree.Parse(recorded)
	if err != nil {
		return
	}
	defer before.Release()
	now, err := jsontree.Parse(sent)
	if err != nil {
		return
	}
	defer now.Release()
	if differences := jsontree.Compare(before.Root(), now.Root()); len(differences) > 0 {
		first := differences[0]
		finding.Path = first.Path
		finding.Message += fmt.Sprintf("\nthey first differ at %s\n  recorded  %s\n  sent      %s",
			rules.Excerpt(first.Path), rules.Excerpt(cmp.Or(first.Old, "nothing")), rules.Excerpt(cmp.Or(first.New, "nothing")))
	}
}

// chooseOther finds the recording of a request to another endpoint, by its
// path and body. If only the body differs, it reports the miss.
func (s *Stub) chooseOther(v *visit, body []byte) (_ *take, missed bool) {
	if len(s.tapes.others) == 0 {
		return nil, false
	}
	// Recordings are scrubbed, so the request must be too before they are compared.
	live := cassettes.Interaction{Request: cassettes.Request{Method: v.Method, URL: v.Path, Body: body}}.Scrubbed().Request
	// Most requests are as recorded, and need no comparison with thousands of others.
	same := slices.DeleteFunc(slices.Clone(s.tapes.othersByBody[xxhash.Sum64(live.Body)]), func(t *take) bool {
		return t.interaction.Request.Method != v.Method || t.exchange.Path != live.URL
	})
	if len(same) > 0 && len(live.Body) > 0 && !bytes.HasPrefix(body, []byte("--")) {
		return s.nextInLine(same), false
	}
	var near []*take
	same = nil
	for _, t := range s.tapes.others {
		recorded := &t.interaction.Request
		if recorded.Method != v.Method || path.Base(t.exchange.Path) != path.Base(live.URL) {
			continue
		}
		near = append(near, t)
		// A multipart body has a new boundary every time.
		if bytes.Equal(recorded.Body, body) || jsontree.Same(string(recorded.Body), string(live.Body)) || bytes.HasPrefix(body, []byte("--")) {
			same = append(same, t)
		}
	}
	if exact := slices.DeleteFunc(slices.Clone(same), func(t *take) bool { return !strings.HasSuffix(t.exchange.Path, live.URL) }); len(exact) > 0 {
		same = exact
	}
	if len(same) > 0 {
		return s.nextInLine(same), false
	}
	if len(near) > 0 {
		finding := rules.NotRecorded.Finding(0, "%s holds %s %s, but not with this body\nthe nearest is %s",
			near[0].cassette.Name, v.Method, rules.Excerpt(v.Path), near[0].describe())
		describeDifference(&finding, near[0].interaction.Request.Body, live.Body)
		v.reject(http.StatusBadRequest, finding)
	}
	return nil, len(near) > 0
}
