package stub

import (
	"cmp"
	"fmt"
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
	safe, _ := quotable(cassette)
	for i := range safe.Interactions {
		recorded := &safe.Interactions[i]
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

func (t *take) failed() bool {
	return replyFailed(t.exchange.Turn, &t.interaction.Response)
}

// suits reports whether the recorded turn is one that this request allows.
func (t *take) suits(req *wire.Request) bool {
	recorded := t.exchange.Request
	if recorded == nil {
		return true
	}
	return !t.lacksTool(req) && req.Legacy == recorded.Legacy && (t.cue.calls < 2 || !req.SingleCall || recorded.SingleCall)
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
