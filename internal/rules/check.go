package rules

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/steptwo/steptwo/internal/cache"
	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// A Case is a request, and all that is known about it.
type Case struct {
	*conversation.Place
	Profile *Profile
	Policy  Policy
	// Recording is nil unless the request is, or is answered, from a cassette.
	Recording *Recording
	// Use is what it reads from the prompt cache, and writes.
	Use cache.Use
}

// maxPerRule keeps a long history that repeats one mistake quick and readable.
const maxPerRule = 5

// A pass holds the state of checking one request against all the rules.
type pass struct {
	Case
	req      *wire.Request
	step     int
	findings []wire.Finding

	rule  *Rule
	count int
	// area is where the current rule's next finding lies.
	area wire.Area
	// failed holds, for each area, the phase in which a rule first failed.
	failed  [wire.InChoice + 1]phase
	refused bool

	// unread is the index, plus 1, of a finding about a call or result that the provider
	// ignores, such as a tool_result block sent to Chat. The provider then complains of an
	// unanswered call, and that refusal is attached to this finding, which names the cause.
	unread int
	// legacy marks the areas whose flaws half-migrated has reported.
	legacy [wire.InChoice + 1]bool

	// body is the request's JSON, indexed again for the rare rule that needs it.
	body    *jsontree.Doc
	pairing *pairing
	echo    *echo
	scratch
}

// scratch is memory that one pass leaves to the next.
type scratch struct {
	paired   pairing
	reviewed []reviewed
	seen     map[string]int
}

var passes = sync.Pool{New: func() any { return &pass{scratch: scratch{seen: map[string]int{}}} }}

func (p *pass) release() {
	if p.body != nil {
		p.body.Release()
	}
	clear(p.paired.calls)
	clear(p.reviewed)
	p.clearSeen()
	*p = pass{scratch: scratch{paired: pairing{calls: p.paired.calls[:0]}, reviewed: p.reviewed[:0], seen: p.seen}}
	passes.Put(p)
}

// clearSeen empties seen. Clearing a map takes as long as it was ever large.
func (p *pass) clearSeen() {
	const worthKeeping = 256
	if len(p.seen) > worthKeeping {
		p.seen = map[string]int{}
	}
	clear(p.seen)
}

// parts yields every part of the history, with its message's index.
func (p *pass) parts(yield func(int, *wire.Part) bool) {
	for i := range p.req.Messages {
		parts := p.req.Messages[i].Parts
		for j := range parts {
			if !yield(i, &parts[j]) {
				return
			}
		}
	}
}

// Check returns the request's findings. The first refusal among them is the
// one that the provider would send.
func Check(c Case) []wire.Finding {
	p := passes.Get().(*pass)
	defer p.release()
	p.Case, p.req, p.step = c, c.Request, c.Step()
	if c.Side && c.Parent != nil && !p.inherits() {
		// A side request must be well-formed, but need not echo the turn that it shows.
		p.Place = &conversation.Place{History: c.History, Side: true}
	}
	for _, rule := range c.Profile.rules {
		if !slices.Contains(c.Policy.Allow, rule.ID) {
			p.rule, p.area, p.count = rule, rule.area, 0
			rule.check(p)
		}
	}
	return p.findings
}

// inherits reports whether the request names its parent in place of repeating it.
func (p *pass) inherits() bool { return p.Parent != nil && p.Parent.Shown == conversation.Named }

// unreadable lists the faults that hide a call or result from the provider.
var unreadable = []*fault{foreignRole, foreignType, foreignField, missingField, missingBody, legacyTurn, currentTurn}

// A violation is one occurrence of a fault. The provider's profile decides whether it is a finding.
type violation struct {
	fault *fault
	// at is the offset of the offending value, and within a JSON pointer from
	// there, for a place inside a schema.
	at     int
	within string
	// cites is the pointer that the provider's message names, if that is another.
	cites string
	// name, in, got and size select among the provider's refusals: see [provider.Refusal].
	name, in, got string
	size          int
	// message says what was seen. fix and cause replace the rule's.
	message, fix string
	cause        Cause
	// rule is the id of another rule that names this mistake on other APIs.
	rule string
	// vars fill the provider's templates.
	vars vars
}

// full reports whether the current rule has found all that it may report.
func (p *pass) full() bool { return p.count >= maxPerRule }

// wouldReport reports whether a violation would be a finding. It spares the cost of
// describing one that would not.
func (p *pass) wouldReport(s violation) bool {
	class, _ := p.Profile.judge(&s)
	return class != "" && !p.full()
}

// report turns a violation into a finding, of the class that the provider gives it.
func (p *pass) report(s violation) {
	class, refusal := p.Profile.judge(&s)
	consequence := p.failed[p.area] != 0 && p.failed[p.area] < p.rule.phase
	if class == "" || p.full() || slices.Contains(p.Policy.Allow, s.rule) {
		return
	}
	p.count++
	if consequence && (class != wire.Refused || p.refused) {
		return
	}
	finding := p.rule.Finding(p.step, "%s", s.message)
	finding.Rule = cmp.Or(s.rule, finding.Rule)
	finding.Class, finding.Path = class, p.req.Path(s.at)+s.within
	finding.Fix, finding.Cause = strings.Clone(cmp.Or(s.fix, finding.Fix)), cmp.Or(string(s.cause), finding.Cause)
	if class == wire.Refused {
		fill := func(template string) string { return p.expand(template, &s, refusal, cmp.Or(s.cites, finding.Path)) }
		finding.Provider, finding.Refusal = p.Profile.Provider, &wire.Error{
			Status: cmp.Or(refusal.Status, http.StatusBadRequest), Message: fill(refusal.Message),
			Param: fill(refusal.Param), Code: refusal.Code, Type: refusal.Type,
		}
		p.refused = true
	}
	if consequence && p.rule.phase == pairingPhase && p.unread > 0 {
		cause := &p.findings[p.unread-1]
		cause.Class, cause.Provider, cause.Refusal = class, finding.Provider, finding.Refusal
		return
	}
	if class != wire.Advice && p.failed[p.area] == 0 {
		p.failed[p.area] = p.rule.phase
		if p.area == wire.InHistory && slices.Contains(unreadable, s.fault) {
			p.unread = len(p.findings) + 1
		}
	}
	p.findings = append(p.findings, finding)
}
