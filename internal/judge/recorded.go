package judge

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/provider"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/stub/wire"
)

// OfflineMemory bounds what is kept of a cassette's earlier requests.
const OfflineMemory = 16 << 20

// Offline returns a judge for a cassette's interactions.
func Offline(by Rules) (*Judge, error) { return New(Config{Rules: by, Memory: OfflineMemory}) }

// Check judges a cassette. It returns an exchange for each request for a
// model's turn, and for any other that holds a credential.
func Check(cassette *cassettes.Cassette, by Rules) (wire.Transcript, error) {
	return CheckWith(cassette, cassette.Secrets(), by)
}

// CheckWith is [Check] for a cassette whose secrets are known, perhaps from an original.
func CheckWith(cassette *cassettes.Cassette, secrets []cassettes.Secret, by Rules) (wire.Transcript, error) {
	j, err := Offline(by)
	if err != nil {
		return nil, err
	}
	if len(secrets) > 0 {
		cassette = cassette.Scrubbed()
	}
	byIndex := map[int][]cassettes.Secret{}
	for _, secret := range secrets {
		byIndex[secret.Index] = append(byIndex[secret.Index], secret)
	}
	exchanges := make(wire.Transcript, 0, len(cassette.Interactions))
	for i := range cassette.Interactions {
		if r := j.Recorded(&cassette.Interactions[i], byIndex[i]...); r.Codec != nil || len(r.Findings) > 0 {
			r.Script = cassette.Name
			exchanges = append(exchanges, r.Exchange)
		}
	}
	j.Caches(func(_, index int, findings []wire.Finding) {
		last := &exchanges[slices.IndexFunc(exchanges, func(e wire.Exchange) bool { return e.Index == index })]
		last.Findings = append(last.Findings, findings...)
	})
	return exchanges, nil
}

// Quotable returns a cassette that findings and reports may quote, and the
// credentials that the original holds. A header's key may be echoed in any body.
func Quotable(cassette *cassettes.Cassette) (*cassettes.Cassette, []cassettes.Secret) {
	if secrets := cassette.Secrets(); len(secrets) > 0 {
		return cassette.Scrubbed(), secrets
	}
	return cassette, nil
}

// Recorded judges the next interaction, which was scrubbed of these secrets,
// against those before it. No finding about the request depends on the recorded status.
func (j *Judge) Recorded(recorded *cassettes.Interaction, secrets ...cassettes.Secret) *Request {
	r, _ := j.recorded(recorded, j.Check)
	if r.Request != nil {
		j.Report(r, rules.CheckRecordedError(r.Error, r.Findings)...)
	}
	j.reportSecrets(r, secrets)
	j.Close(r)
	return r
}

// Follow is [Judge.Recorded] without the rules, for a caller that wants only the
// conversations. The node is nil if the request cannot be read; for a poll, it
// is that of the turn which the poll brought.
func (j *Judge) Follow(recorded *cassettes.Interaction) (*Request, *conversation.Node) {
	r, n := j.recorded(recorded, func(*Request) {})
	j.Close(r)
	return r, n
}

func (j *Judge) reportSecrets(r *Request, secrets []cassettes.Secret) {
	for _, secret := range secrets {
		j.Report(r, rules.Credential.Finding(0, "the %s holds what looks like a working %s", secret.Where, secret.Kind))
	}
}

// placeholder matches what recorders put in place of a secret part of a URL.
var placeholder = regexp.MustCompile(`<[^<>/]*>|\$?\{[^/]*\}|\[[A-Za-z_ -]+\]`)

// ParseURL reads a recorded URL. One that is malformed names no endpoint, and a
// placeholder for the whole base stands for a host that is not known.
func ParseURL(recorded string) *url.URL {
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

func (j *Judge) recorded(recorded *cassettes.Interaction, check func(*Request)) (r *Request, n *conversation.Node) {
	body, response := recorded.Request.Body, &recorded.Response
	r = j.Read(recorded.Request.Method, ParseURL(recorded.Request.URL), recorded.Request.Header, body)
	r.Line, r.Status, r.Reply = recorded.Line, response.Status, response.Body
	if r.Codec == nil {
		return r, j.delivered(r, response)
	}
	if err := r.decode(body, &j.recent, conversation.ReadRecorded); err == nil {
		if r.Assumed {
			r.Assume(provider.OfRecorded(r.URL, r.Provider, r.API, r.Request.Model))
		}
		j.Place(r)
		r.Side = r.Side || r.IsAside()
	} else if len(body) > 0 {
		j.Malformed(r, http.StatusBadRequest, err)
	}
	if j.readReply(r, response); r.Request != nil {
		check(r)
	}
	if response.Status/100 == 4 && !j.config.Saving {
		j.Overrule(r, false)
	}
	if r.Request != nil {
		n = &conversation.Node{Turn: cmp.Or(r.Turn, &wire.Turn{Error: r.Error}), Plan: j.RecordedPlan(r.Turn, response)}
		n.Awaits = n.Open()
		j.Recording.Note(r.Provider, n.Turn)
		j.Reply(r, n)
	}
	return r, n
}

// RecordedPlan says what can be known of a recorded reply. turn is nil if it holds none.
func (j *Judge) RecordedPlan(turn *wire.Turn, response *cassettes.Response) conversation.Plan {
	plan := conversation.Plan{Recorded: true, Failed: turn == nil || turn.Error != nil || response.Broken && turn.Finish == ""}
	if turn != nil {
		calls := turn.Calls()
		plan.Final = j.Policy.AreFinal(calls)
		// Some hosts never say why a turn ended, so that alone does not show a break.
		if plan.Whole = len(turn.Parts); (plan.Failed || turn.Finish == "") && len(calls) > 0 && !jsontree.Valid(calls[len(calls)-1].Arguments) {
			plan.Whole, plan.Failed = plan.Whole-1, plan.Failed || calls[len(calls)-1].Arguments != ""
		}
	}
	return plan
}

// readReply goes by the body, so that no finding depends on the status.
func (j *Judge) readReply(r *Request, recorded *cassettes.Response) {
	r.Error = nil
	turn, err := api.DecodeReply(r.Codec, recorded.Body)
	spoke := len(turn.Parts) > 0 || turn.Finish != ""
	switch {
	case recorded.Status >= http.StatusBadRequest && (err != nil || !spoke):
		r.Error = api.DecodeError(recorded.Status, recorded.Body)
	case err == nil || recorded.Broken && recorded.Status != 0:
		r.Turn = turn
	case recorded.Status/100 == 2 && !api.IsError(recorded.Body):
		j.Report(r, rules.UnreadableReply.Finding(0, "the recorded reply cannot be read: %v", err))
	}
}
