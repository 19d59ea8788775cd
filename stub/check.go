package stub

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/ledger"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/stub/wire"
)

// Check judges a recording offline. It returns an exchange for each request
// for a model's turn, and for any other that holds a credential.
//
// Findings do not depend on the recorded status, but a refusal that the
// cassette itself recorded does not fail: people test their error handling.
func Check(cassette *cassettes.Cassette, by Rules) (Transcript, error) {
	checker, err := NewChecker(by)
	if err != nil {
		return nil, err
	}
	cassette, secrets := quotable(cassette)
	exchanges := make(Transcript, 0, len(cassette.Interactions))
	byIndex := map[int][]cassettes.Secret{}
	for _, secret := range secrets {
		byIndex[secret.Index] = append(byIndex[secret.Index], secret)
	}
	for i := range cassette.Interactions {
		exchange, ok := checker.Add(cassette.Interactions[i])
		exchange.Script = cassette.Name
		exchange.reportSecrets(byIndex[i], checker.policy)
		if ok || len(exchange.Findings) > 0 {
			exchanges = append(exchanges, exchange)
		}
	}
	return exchanges, nil
}

// quotable returns a cassette that findings and reports may quote, and the
// credentials that the original holds. A header's key may be echoed in any body.
func quotable(cassette *cassettes.Cassette) (*cassettes.Cassette, []cassettes.Secret) {
	if secrets := cassette.Secrets(); len(secrets) > 0 {
		return cassette.Scrubbed(), secrets
	}
	return cassette, nil
}

func (e *Exchange) reportSecrets(secrets []cassettes.Secret, policy rules.Policy) {
	for _, secret := range secrets {
		if secret.Index == e.Index {
			e.Findings = policy.Append(e.Findings, rules.Credential.Finding(e.Step, "the %s holds what looks like a working %s", secret.Where, secret.Kind))
		}
	}
}

// A Checker judges recorded exchanges one at a time, in their order, each
// against the replies before it. It is not safe for concurrent use.
type Checker struct {
	provider  wire.Provider
	policy    rules.Policy
	ledger    ledger.Ledger
	count     int
	recording rules.Recording
	// groupOnly skips the rules, for a caller that wants only the conversations.
	groupOnly bool
}

// NewChecker returns a checker that has seen nothing yet.
func NewChecker(by Rules) (*Checker, error) {
	provider, policy, err := by.resolve()
	return &Checker{provider: provider, policy: policy}, err
}

// Add judges the next interaction. ok is false if it is not a request for a
// model's turn.
func (c *Checker) Add(recorded cassettes.Interaction) (_ Exchange, ok bool) {
	v := c.visit(&recorded, nil)
	return v.Exchange, v.codec != nil
}

// placeholder matches what recorders put in place of a secret part of a URL.
var placeholder = regexp.MustCompile(`<[^<>/]*>|\$?\{[^/]*\}|\[[A-Za-z_ -]+\]`)

// parseURL reads a recorded URL. One that is malformed names no endpoint, and a
// placeholder for the whole base stands for a host that is not known.
func parseURL(recorded string) *url.URL {
	const unknownHost = "redacted.example"
	if strings.ContainsAny(recorded, "<{[") {
		recorded = placeholder.ReplaceAllLiteralString(recorded, unknownHost)
		if strings.HasPrefix(recorded, unknownHost) {
			recorded = "https://" + recorded
		}
	}
	u, err := url.Parse(recorded)
	if err != nil {
		return &url.URL{}
	}
	return u
}

// visit reads an interaction, and files its turn under source.
func (c *Checker) visit(recorded *cassettes.Interaction, source any) *visit {
	v := newVisit(recorded.Request.Method, parseURL(recorded.Request.URL), recorded.Request.Body, c.provider, c.policy)
	v.Index, v.Line, v.Status, v.Reply = c.count, recorded.Line, recorded.Response.Status, recorded.Response.Body
	c.count++
	if v.codec == nil {
		return v
	}
	if len(recorded.Request.Body) > 0 && v.decode(recorded.Request.Body, ledger.ReadRecorded) {
		if host := rules.ProviderOfRecorded(v.url, v.Provider, v.Request.Model); c.provider == "" && host != v.Provider {
			v.Provider, v.Profile = host, rules.ProfileOf(host, v.codec.Traits(), v.Request.Model)
		}
		v.Recording = &c.recording
		c.ledger.Resume(v.History)
		v.Case.Prior = c.ledger.Locate(v.History)
		if v.place(); !c.groupOnly {
			v.check(false)
		}
	}
	v.readReply(&recorded.Response)
	if v.Request != nil {
		c.file(v, &recorded.Response, source)
	}
	return v
}

// readReply goes by the body, so that no finding depends on the status.
func (v *visit) readReply(recorded *cassettes.Response) {
	v.Error = nil
	turn, err := api.DecodeReply(v.codec, recorded.Body)
	spoke := len(turn.Parts) > 0 || turn.Finish != ""
	switch {
	case recorded.Status >= http.StatusBadRequest && (err != nil || !spoke):
		v.Error = api.DecodeError(recorded.Status, recorded.Body)
	case err == nil || recorded.Broken && recorded.Status != 0:
		v.Turn = turn
	case recorded.Status/100 == 2 && !api.IsError(recorded.Body):
		v.report(rules.UnreadableReply.Finding(0, "the recorded reply cannot be read: %v", err))
	}
	for i := range v.Findings {
		if v.Findings[i].Class == wire.Refused && recorded.Status/100 == 4 {
			v.Findings[i].Fails = false
		}
	}
}

// replyFailed reports whether a recorded reply is an error or a broken stream.
func replyFailed(turn *wire.Turn, recorded *cassettes.Response) bool {
	return turn == nil || turn.Error != nil || recorded.Broken && turn.Finish == ""
}

// file notes the recorded turn, or the failure in its place.
func (c *Checker) file(v *visit, recorded *cassettes.Response, source any) {
	if v.Case.Prior != nil {
		v.Case.Prior.Continued++
	}
	entry := v.entry(cmp.Or(v.Turn, &wire.Turn{Error: v.Error}))
	c.recording.Note(v.Provider, entry.Turn)
	entry.Source = source
	entry.Failed = replyFailed(v.Turn, recorded)
	entry.Awaits = !entry.Failed && v.Turn.Count(wire.KindCall) > 0
	for earlier := range c.ledger.At(v.History.Context) {
		// A retry belongs to the conversation of the attempt before it.
		if earlier.Failed && entry.Conversation == 0 {
			entry.Conversation = earlier.Conversation
		}
		break
	}
	v.Conversation = c.ledger.Issue(entry).Conversation
}
