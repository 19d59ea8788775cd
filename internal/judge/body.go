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
	file, secrets := Quotable(&cassettes.Cassette{Interactions: []cassettes.Interaction{{Request: cassettes.Request{Body: body}}}})
	body = file.Interactions[0].Request.Body
	var judged []*Request
	for _, candidate := range candidates {
		r := &Request{Codec: all.For(candidate)}
		r.API, r.Policy, r.Provider = candidate, j.Policy, cmp.Or(j.provider, r.Codec.Traits().Owner)
		if err := r.decode(body, conversation.Read); err != nil {
			j.Malformed(r, http.StatusBadRequest, err)
		} else {
			j.Place(r)
			j.Check(r)
		}
		r.Error, r.Conversation = nil, 1
		judged = append(judged, r)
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

func syntaxError(body []byte) error {
	doc, err := jsontree.Parse(body)
	if err == nil {
		doc.Release()
	}
	return err
}
