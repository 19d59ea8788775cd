package stub

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/ledger"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// tapes holds a stub's cassettes, arranged as trees of conversations.
type tapes struct {
	takes []*take
	// roots open conversations; others are for other endpoints than generation.
	roots, others []*take
	// The rest are ways to find them. providers holds that of each API's roots,
	// and continued the responses that recorded requests go on from.
	byBody, othersByBody map[uint64][]*take
	providers            map[wire.API]wire.Provider
	continued            map[string]bool
	index                *wordIndex
}

// A take is one recorded exchange.
type take struct {
	cassette    *cassettes.Cassette
	interaction *cassettes.Interaction
	exchange    *Exchange
	api         wire.API
	dialect     string
	asked       ledger.Outline
	// results answer the turn before, in the recorded request.
	results []*wire.Part
	parent  *take
	// next holds the requests that went on from it: retries, and branches.
	next []*take
	cue  *cue
	// words are those of the recorded request, for finding the most alike.
	words func() [2]map[string]bool
	// claims counts the times that it was chosen, and plays those that it was
	// sent. The stub's lock guards both.
	claims, plays int
}

func (t *tapes) add(cassette *cassettes.Cassette) {
	checker := Checker{groupOnly: true}
	for i := range cassette.Interactions {
		recorded := &cassette.Interactions[i]
		tk := &take{cassette: cassette, interaction: recorded}
		v := checker.visit(recorded, tk)
		if tk.exchange = &v.Exchange; v.codec == nil {
			t.file(tk)
			continue
		}
		tk.api, tk.dialect = v.codec.Traits().API, v.route.Dialect
		turn := scenarios.Turn{Error: v.Error, Break: scenarios.BreakDrop}
		if v.Turn != nil {
			turn = scenarios.FromTurn(v.Turn)
		} else if v.Error != nil {
			turn.Break = ""
		}
		tk.cue = newCue(&turn, i)
		tk.cue.take = tk
		if v.History != nil {
			tk.asked = v.History.Outline
			tk.words = sync.OnceValue(func() [2]map[string]bool { return wordsOf(v.Request) })
		}
		if prior := v.Case.Prior; prior != nil {
			tk.parent, tk.results = prior.Source.(*take), prior.Results
			tk.parent.next = append(tk.parent.next, tk)
		}
		t.file(tk)
	}
}

// providerFor returns the recorded provider for a request that names none.
func (t *tapes) providerFor(v *visit) wire.Provider {
	if len(t.takes) == 0 || !rules.StandIn(v.url) || v.route.Provider != "" {
		return v.Provider
	}
	return cmp.Or(t.providers[v.codec.Traits().API], v.Provider)
}

// failed reports whether the recording is of an error or a broken stream.
func (t *take) failed() bool {
	turn := t.exchange.Turn
	return turn == nil || turn.Error != nil || t.interaction.Response.Broken && turn.Finish == ""
}

// suits reports whether the recorded turn is one that this request allows.
func (t *take) suits(req *wire.Request) bool {
	recorded := t.exchange.Request
	if recorded == nil {
		return true
	}
	return !t.lacksTool(req) && req.Legacy == recorded.Legacy && (t.cue.calls < 2 || !req.SingleCall || recorded.SingleCall)
}

// performTake plays a recorded turn to a client of its own API, with its own
// ids and signatures, and byte for byte unless the client wants another form.
func (s *Stub) performTake(v *visit, c *cue) performance {
	t := c.take
	entry := v.entry(cmp.Or(t.exchange.Turn, &wire.Turn{Error: t.exchange.Error}))
	entry.Source, entry.Failed = c, t.failed()
	entry.Awaits = !entry.Failed && c.leadsOn()
	recut := s.config.Recut
	sameForm := t.exchange.Request == nil || t.exchange.Request.Stream == v.Request.Stream && t.dialect == v.Request.Dialect
	recutting := v.Request.Stream && (recut.Stream != "" || recut.Chunk > 0 || recut.Split == scenarios.SplitEvents)
	return performance{cue: c, entry: entry, verbatim: t.exchange.Turn == nil || sameForm && !recutting}
}

// reportLosses says what a recording loses when it is played on another API.
func (v *visit) reportLosses(t *take) {
	if t.api == v.Request.API || t.exchange.Turn == nil {
		return
	}
	var lost []string
	thinking := v.Profile.Thinking(v.Request)
	for _, part := range t.exchange.Turn.Parts {
		var what string
		switch {
		case part.Kind == wire.KindReasoning && !part.Text.Blank() && !thinking.Text:
			what = "its reasoning, which this request does not ask for"
		case part.Signature != "":
			what = "its signatures"
		case part.Kind == wire.KindServerCall || part.Kind == wire.KindServerResult:
			what = "its server tools"
		case part.Kind == wire.KindMedia || part.Kind == wire.KindOther:
			what = "its " + cmp.Or(part.More().Type, "media") + " parts"
		}
		if what != "" && !slices.Contains(lost, what) {
			lost = append(lost, what)
		}
	}
	if len(lost) > 0 {
		v.report(rules.NotCarried.Finding(0, "the turn was recorded on %s; on %s it is played without %s", t.api, v.Request.API, strings.Join(lost, ", or ")))
	}
}

// answerOther answers a request for another endpoint than generation.
func (s *Stub) answerOther(v *visit, header http.Header, body []byte) *response {
	t, missed := s.chooseOther(v, body)
	if t != nil {
		v.Script = t.cassette.Name
		return s.replay(t.interaction)
	} else if missed {
		return nil
	}
	if resp, known := s.answerSide(v, header, body); known {
		return resp
	}
	v.reject(http.StatusNotFound, rules.UnknownPath.Finding(0, "no API has the endpoint %s %s\n%s", rules.Excerpt(v.Method), rules.Excerpt(v.Path), knownPaths))
	return nil
}

const knownPaths = `a model's turn is a POST to one of
  /v1/chat/completions   /v1/responses   /v1/messages   /api/chat
  /v1beta/models/MODEL:generateContent   /model/MODEL/converse`

func (j *judgement) judgeUnplayedTakes() {
	byCassette := map[*cassettes.Cassette][]string{}
	for _, t := range j.tapes.takes {
		// A failure that the loop did not meet again covers nothing.
		if t.plays == 0 && (!t.failed() || len(t.cassette.Interactions) == 1) {
			byCassette[t.cassette] = append(byCassette[t.cassette], "\n  "+t.describe())
		}
	}
	for _, cassette := range j.config.Cassettes {
		unplayed := byCassette[cassette]
		if n := len(unplayed); n > 0 {
			j.report(rules.NotPlayed.Finding(0, "%s holds %s that no request asked for%s%s",
				cassette.Name, rules.Count(n, "turn"), strings.Join(unplayed[:min(n, 8)], ""), j.loopError()))
		}
	}
}

// describe names a take by its place and by how its conversation opens.
func (t *take) describe() string {
	text := fmt.Sprintf("interaction %d", t.exchange.Index)
	if t.exchange.Line > 0 {
		text += fmt.Sprintf(" (line %d)", t.exchange.Line)
	}
	if t.exchange.Request == nil {
		return text
	}
	return fmt.Sprintf("%s, step %d of \"%s\"", text, t.exchange.Step, rules.Excerpt(t.exchange.Request.Opening()))
}
