package all

import (
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// Detect returns the APIs that a request body fits best, for a body that comes
// without its URL. It returns none if the body has no API's history.
func Detect(body []byte) (best []wire.API, err error) {
	doc, err := jsontree.Parse(body)
	if err != nil {
		return nil, err
	}
	defer doc.Release()
	fewest := 0
	for _, codec := range codecs {
		if !hasHistory(doc.Root(), codec.Traits()) {
			continue
		}
		req, err := api.DecodeRequest(codec, api.Route{}, body)
		if err != nil {
			return nil, err
		}
		if misfits := misfits(req, codec.Traits()); best == nil || misfits < fewest {
			best, fewest = []wire.API{req.API}, misfits
		} else if misfits == fewest {
			best = append(best, req.API)
		}
	}
	return best, nil
}

func hasHistory(body jsontree.Node, traits *api.Traits) bool {
	return slices.ContainsFunc(traits.Words, func(word api.Word) bool {
		return word.Meaning == api.MeansHistory && body.Get(word.Name).Given()
	})
}

// misfits weighs what is wrong with a body as a request of one API. A model of
// the API's owner outweighs the few flaws of a half-finished port.
func misfits(req *wire.Request, traits *api.Traits) int {
	const ownModel = 8
	weight := len(req.Flaws)
	if slices.ContainsFunc(traits.ModelMarks, func(mark string) bool { return strings.HasPrefix(strings.ToLower(req.Model), mark) }) {
		weight -= ownModel
	}
	return weight
}
