package judge

import (
	"net/http"
	"net/url"
	"slices"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/api/all"
	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/provider"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/stub/wire"
)

// A Request is one exchange on its way past the judge.
type Request struct {
	wire.Exchange
	rules.Case
	URL *url.URL
	// Codec is nil unless the request asks for a model's turn.
	Codec api.Codec
	Route api.Route
	// Client is how the request's headers describe its SDK or language.
	Client string
	// Assumed is set when the user named no provider.
	Assumed bool
	// Socket tells apart the WebSockets that requests came over. It is 0 for HTTP.
	// A recording does not say which, so there it is 1.
	Socket uint64
	// Tokens estimates its size, with what the provider holds. HistoryTokens is that of the messages alone.
	Tokens, HistoryTokens int

	history *conversation.History
	// reported and faulted are passed down the conversation: see [conversation.Node].
	reported []uint64
	faulted  bool
}

// Read finds a request's API and provider.
func (j *Judge) Read(method string, u *url.URL, header http.Header, body []byte) *Request {
	r := &Request{URL: u, Assumed: j.provider == ""}
	r.Method, r.Path, r.Policy, r.Provider = method, u.Path, j.Policy, j.provider
	if api.OverSocket(u) {
		r.Socket = 1
	}
	if method == http.MethodPost {
		r.Codec, r.Route = all.Match(u, body)
	}
	if r.Codec != nil {
		if negotiate := r.Codec.Traits().Negotiate; negotiate != nil {
			r.Route.Dialect = negotiate(header)
		}
		if r.API = r.Codec.Traits().API; r.Assumed {
			r.Provider = provider.At(u, r.Route, r.Codec.Traits())
		}
	}
	return r
}

// Decode reads the body of a live request for a model's turn, and completes it
// from what the provider holds. retry says whether its headers call it one. The
// request's Error is set if it names something that the provider has deleted.
func (j *Judge) Decode(r *Request, body []byte, retry bool, held *api.Store) error {
	err := r.decode(body, &j.recent, func(req *wire.Request) *conversation.History {
		if recall := r.Codec.Traits().Recall; recall != nil {
			r.Error = recall(held, req)
		}
		return conversation.Read(req)
	})
	if err != nil {
		return err
	}
	if r.history.Retry = retry; r.Error != nil {
		finding := rules.NotHeld.Finding(0, "the request names something that the loop has deleted: %s", r.Error.Message)
		finding.Provider, finding.Refusal = r.Provider, r.Error
		j.Report(r, finding)
	}
	return nil
}

func (r *Request) decode(body []byte, recent *jsontree.Recent, read func(*wire.Request) *conversation.History) error {
	req, err := api.DecodeStep(r.Codec, r.Route, body, recent)
	if err == nil {
		r.Request, r.history = req, read(req)
		r.history.Socket = r.Socket
		r.Assume(r.Provider)
	}
	return err
}

// Assume says whose rules apply to a decoded request.
func (r *Request) Assume(provider wire.Provider) {
	r.Provider, r.Profile = provider, rules.ProfileOf(provider, r.Codec.Traits(), r.Request.Model)
}

// Refusal returns the error that the provider would answer with, or nil.
func (r *Request) Refusal() *wire.Error {
	if i := slices.IndexFunc(r.Findings, func(f wire.Finding) bool { return f.Refusal != nil }); i >= 0 {
		return r.Findings[i].Refusal
	}
	return nil
}
