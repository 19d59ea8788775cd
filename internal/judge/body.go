package judge

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/api/all"
	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/stub/wire"
)

// ErrNotRequest is wrapped by the error for JSON that has no API's history in it.
var ErrNotRequest = errors.New("not a request for a model's turn")

// CheckRequest judges one request body by itself. If in is empty the body's
// shape decides its API, and it is an error if the verdict depends on a guess.
func CheckRequest(body []byte, in wire.API, by Rules) (wire.Exchange, error) {
	j, err := Offline(by)
	if err != nil {
		return wire.Exchange{}, err
	}
	candidates := []wire.API{in}
	if in == "" {
		candidates, err = all.Detect(body)
	} else if candidates[0], err = wire.ParseAPI(string(in)); err == nil {
		err = syntaxError(body)
	}
	if err != nil {
		return wire.Exchange{}, err
	}
	if len(candidates) == 0 {
		return wire.Exchange{}, ErrNotRequest
	}
	body, secrets := quotableBody(body)
	var judged []*Request
	for _, candidate := range candidates {
		judged = append(judged, j.alone(body, candidate, func(*Request, *wire.Request) {}))
	}
	// A provider that was named says which of its APIs is meant.
	if own := slices.IndexFunc(candidates, func(in wire.API) bool { return all.For(in).Traits().Owner == j.provider }); own >= 0 {
		judged = judged[own : own+1]
	}
	if len(judged) > 1 && slices.ContainsFunc(judged, func(e *Request) bool { return len(e.Findings) > 0 }) {
		return wire.Exchange{}, fmt.Errorf("the body could be for %s, and they judge it differently: say which with --api", phrase.Join(candidates, " or "))
	}
	j.reportSecrets(judged[0], secrets)
	return judged[0].Exchange, nil
}

func quotableBody(body []byte) ([]byte, []cassettes.Secret) {
	file, secrets := Quotable(&cassettes.Cassette{Interactions: []cassettes.Interaction{{Request: cassettes.Request{Body: body}}}})
	return file.Interactions[0].Request.Body, secrets
}

// alone judges a body that has no URL and no reply. adapt may change it, and its provider, once it is decoded.
func (j *Judge) alone(body []byte, in wire.API, adapt func(*Request, *wire.Request)) *Request {
	r := &Request{Codec: all.For(in)}
	r.API, r.Policy, r.Provider = in, j.Policy, cmp.Or(j.provider, r.Codec.Traits().Owner)
	err := r.decode(body, nil, func(req *wire.Request) *conversation.History {
		adapt(r, req)
		return conversation.Read(req)
	})
	if err != nil {
		j.Malformed(r, http.StatusBadRequest, err)
	} else {
		j.Place(r)
		j.Check(r)
	}
	r.Error, r.Conversation = nil, 1
	return r
}

func syntaxError(body []byte) error {
	doc, err := jsontree.Parse(body)
	if err == nil {
		doc.Release()
	}
	return err
}
