package stub

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/api/all"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/ledger"
	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/stub/wire"
)

// ErrNotRequest is wrapped by the error for JSON that has no API's history in it.
var ErrNotRequest = errors.New("not a request for a model's turn")

// CheckRequest judges one request body by itself. If in is empty the body's
// shape decides its API, and it is an error if the verdict depends on a guess.
func CheckRequest(body []byte, in wire.API, by Rules) (Exchange, error) {
	provider, policy, err := by.resolve()
	if err != nil {
		return Exchange{}, err
	}
	candidates := []wire.API{in}
	if in == "" {
		candidates, err = all.Detect(body)
	} else if candidates[0], err = wire.ParseAPI(string(in)); err == nil {
		err = syntaxError(body)
	}
	if err != nil {
		return Exchange{}, err
	}
	if len(candidates) == 0 {
		return Exchange{}, ErrNotRequest
	}
	file, secrets := quotable(&cassettes.Cassette{Interactions: []cassettes.Interaction{{Request: cassettes.Request{Body: body}}}})
	body = file.Interactions[0].Request.Body
	var judged []Exchange
	for _, candidate := range candidates {
		v := &visit{url: &url.URL{}, codec: all.For(candidate)}
		v.API, v.Policy, v.Provider = candidate, policy, cmp.Or(provider, v.codec.Traits().Owner)
		if v.decode(body, ledger.Read) {
			v.place()
			v.check(false)
		}
		v.Error, v.Conversation = nil, 1
		judged = append(judged, v.Exchange)
	}
	// A provider that was named says which of its APIs is meant.
	if own := slices.IndexFunc(candidates, func(in wire.API) bool { return all.For(in).Traits().Owner == provider }); own >= 0 {
		return judged[own], nil
	}
	if len(judged) > 1 && slices.ContainsFunc(judged, func(e Exchange) bool { return len(e.Findings) > 0 }) {
		return Exchange{}, fmt.Errorf("the body could be for %s, and they judge it differently: say which with --api", phrase.Join(candidates, " or "))
	}
	judged[0].reportSecrets(secrets, policy)
	return judged[0], nil
}

func syntaxError(body []byte) error {
	doc, err := jsontree.Parse(body)
	if err == nil {
		doc.Release()
	}
	return err
}
