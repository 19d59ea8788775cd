package stub

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/api/all"
	"github.com/steptwo/steptwo/internal/ledger"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/stub/wire"
)

// A visit is one request on its way through the pipeline: decode, check,
// choose the turn, encode, log. Recordings take the first two steps.
type visit struct {
	Exchange
	rules.Case
	url   *url.URL
	codec api.Codec
	route api.Route
	// client is how the request's headers describe its SDK or language.
	client string
	// reported is the record of findings to keep with the turn.
	reported []uint64
}

// newVisit routes a request. Its codec is nil unless it asks for a model's turn.
func newVisit(method string, u *url.URL, body []byte, provider wire.Provider, policy rules.Policy) *visit {
	v := &visit{url: u}
	v.Method, v.Path, v.Policy = method, u.Path, policy
	if method == http.MethodPost {
		v.codec, v.route = all.Match(u, body)
	}
	if v.codec != nil {
		v.API = v.codec.Traits().API
	}
	if v.Provider = provider; v.codec != nil && provider == "" {
		v.Provider = rules.ProviderAt(u, v.route, v.codec.Traits())
	}
	return v
}

// decode reads the request, and reports whether it could.
func (v *visit) decode(body []byte, read func(*wire.Request) *ledger.History) bool {
	req, err := api.DecodeRequest(v.codec, v.route, body)
	if err != nil {
		v.malformed(http.StatusBadRequest, err)
		return false
	}
	v.Request, v.History = req, read(req)
	v.Profile = rules.ProfileOf(v.Provider, v.codec.Traits(), req.Model)
	return true
}

// place sets the request in its conversation, once the prior turn has been looked for.
func (v *visit) place() {
	v.Exchange.Step = v.Case.Step()
	if prior := v.Case.Prior; prior != nil {
		v.Exchange.Prior, v.Echo, v.Conversation = prior.Turn, prior.Echo, prior.Conversation
		v.results = prior.Results
	}
}

func (v *visit) check(live bool) {
	v.Findings, v.reported = rules.Fresh(v.Case.Prior, rules.Check(v.Case), live)
}

func (v *visit) report(finding wire.Finding) {
	finding.Step = cmp.Or(finding.Step, v.Exchange.Step)
	v.Findings = v.Policy.Append(v.Findings, finding)
}

// reject reports a finding that leaves the stub with no turn to play.
func (v *visit) reject(status int, finding wire.Finding) {
	v.report(finding)
	v.Error = &wire.Error{Status: status, Message: "steptwo: " + finding.Rule + ": " + finding.Message}
}

func (v *visit) malformed(status int, err error) {
	finding := rules.MalformedRequest.Finding(0, "%v", err)
	v.Error = &wire.Error{Status: status, Message: err.Error()}
	finding.Provider, finding.Refusal = v.Provider, v.Error
	v.report(finding)
}

// refusal returns the error that the provider would answer with, or nil.
func (v *visit) refusal() *wire.Error {
	if i := slices.IndexFunc(v.Findings, func(f wire.Finding) bool { return f.Refusal != nil }); i >= 0 {
		return v.Findings[i].Refusal
	}
	return nil
}

// entry returns the ledger's record of the turn that answers this request.
func (v *visit) entry(turn *wire.Turn) *ledger.Entry {
	return &ledger.Entry{
		Turn: turn, Asked: v.History.Outline, Conversation: v.Conversation, Step: v.Exchange.Step,
		Unstored: api.Unstored(v.Request), Reported: v.reported,
		Thread: v.History.Thread(),
	}
}

// answer takes a live request through the pipeline. bodyErr is why its body
// could not be read.
func (s *Stub) answer(r *http.Request, body []byte, bodyErr error) *response {
	s.playing.RLock()
	defer s.playing.RUnlock()
	v := newVisit(r.Method, r.URL, body, s.provider, s.policy)
	v.client = cmp.Or(r.Header.Get("X-Stainless-Lang"), r.Header.Get("User-Agent"))
	if v.codec != nil && s.provider == "" {
		v.Provider = s.tapes.providerFor(v)
	}
	var resp *response
	switch {
	case bodyErr != nil:
		v.malformed(statusOf(bodyErr), bodyErr)
	case v.codec == nil:
		resp = s.answerOther(v, r.Header, body)
	case v.decode(body, ledger.Read):
		s.locate(v)
		v.place()
		v.check(true)
		resp = s.play(r.Context(), v)
	}
	if v.Error != nil && resp == nil {
		resp = v.errorResponse()
	}
	v.Status, v.Reply = resp.status, resp.body
	s.log(v)
	return resp
}

// locate finds the turn that a request goes on from.
func (s *Stub) locate(v *visit) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.recallStored(v.Request.PreviousID)
	s.ledger.Resume(v.History)
	prior := s.ledger.Locate(v.History)
	if last := v.History.LastContext(); (prior == nil || prior.Asked.Context != last) && s.ledger.MayHaveForgotten(last) && s.recall(v) {
		prior = s.ledger.Locate(v.History)
	}
	if id := v.Request.PreviousID; id != "" {
		v.UnknownPrevious = s.ledger.Stored(id) == nil && !s.tapes.continued[id]
	}
	if v.Case.Prior = prior; prior != nil {
		turn := cueOf(prior.Entry).turn
		v.Abandonable, v.Trimmable = turn.MayAbandon, turn.MayTrim
	}
}

func cueOf(entry *ledger.Entry) *cue { return entry.Source.(*cue) }

// play chooses, builds and encodes the turn. It returns nil if it set an error instead.
func (s *Stub) play(ctx context.Context, v *visit) *response {
	choice := s.choose(v)
	if v.Aside = choice.cue == asideCue; !v.Aside {
		s.continued(v)
	}
	if refusal := v.refusal(); refusal != nil && !choice.settled {
		v.Error = refusal
		return nil
	}
	if choice.cue == nil {
		v.reject(http.StatusBadRequest, choice.obstacle)
		return nil
	}
	if !v.Aside {
		v.checkExpectations()
		v.checkAgainstRecording(choice)
	}
	played := s.perform(v, choice)
	v.Script = choice.cue.name()
	if fault := s.drawFault(v, choice.cue); fault != "" {
		return s.inflict(v, fault, played)
	}

	s.mu.Lock()
	entry := s.ledger.Issue(played.entry)
	s.advance(choice.cue)
	repeats := countRepeats(entry, v.Case.Prior)
	s.mu.Unlock()

	v.Conversation = entry.Conversation
	if s.cutOff(ctx, v, entry, repeats) {
		return nil
	}
	return s.encode(v, played)
}

// continued notes that the loop went on from the prior turn, well or not.
func (s *Stub) continued(v *visit) {
	if v.Case.Prior != nil {
		s.mu.Lock()
		v.Case.Prior.Continued++
		s.mu.Unlock()
	}
}

func (s *Stub) log(v *visit) {
	s.mu.Lock()
	s.transcript.add(&v.Exchange)
	s.progress.note(&v.Exchange)
	s.mu.Unlock()
	if s.config.OnExchange != nil {
		s.config.OnExchange(v.Exchange)
	}
	// The transcript holds the visit, which must not hold the ledger's past.
	v.Case = rules.Case{}
}
