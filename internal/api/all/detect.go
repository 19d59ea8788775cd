package all

import (
	"slices"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// Detect returns the APIs that a request body fits best, for a body that comes
// without its URL. It returns none if the body has no API's history, or is a reply.
func Detect(body []byte) (best []wire.API, err error) {
	doc, err := jsontree.Parse(body)
	if err != nil {
		return nil, err
	}
	defer doc.Release()
	readings := readAsEach(doc.Root(), body)
	if len(readings) == 0 || isReply(doc.Root(), body) {
		return nil, nil
	}
	fewest := len(slices.MinFunc(readings, func(a, b *wire.Request) int { return len(a.Flaws) - len(b.Flaws) }).Flaws)
	owned := slices.IndexFunc(readings, ownersModel)
	for i, req := range readings {
		// The model's name decides, unless the body is flawless only as another API.
		// A Chat body that names Claude may be a mistake, or meant for a compatible host.
		unsettled := owned < 0 || fewest == 0 && len(readings[owned].Flaws) > 0
		if i == owned || unsettled && len(req.Flaws) == fewest && !slices.Contains(best, For(req.API).Traits().Resembles) {
			best = append(best, req.API)
		}
	}
	return best, nil
}

// readAsEach decodes a body as each API whose history it has. It stops once the
// model's owner finds no flaw, since no later reading could win.
func readAsEach(root jsontree.Node, body []byte) (readings []*wire.Request) {
	for _, codec := range codecs {
		traits := codec.Traits()
		if !hasHistory(root, traits) {
			continue
		}
		req := &wire.Request{API: traits.API, Body: body}
		codec.DecodeRequest(&api.Decoder{Request: req}, root)
		like := slices.IndexFunc(readings, func(r *wire.Request) bool { return r.API == traits.Resembles })
		if like < 0 || traits.Claims(req.Model, readings[like].Flaws) {
			readings = append(readings, req)
		}
		if owned := slices.IndexFunc(readings, ownersModel); owned >= 0 && len(readings[owned].Flaws) == 0 {
			break
		}
	}
	return readings
}

// IsReply reports whether a JSON body is a model's reply, or a provider's error.
// Some replies repeat the request's model and input.
func IsReply(body []byte) bool {
	doc, err := jsontree.Parse(body)
	if err != nil {
		return false
	}
	defer doc.Release()
	return isReply(doc.Root(), body)
}

func isReply(root jsontree.Node, body []byte) bool {
	// A queued Responses reply has no output yet, but it has these two.
	if root.Get("error").Given() || root.Get("id").Given() && root.Get("object").Given() {
		return true
	}
	if root.Kind() != jsontree.Object {
		root = jsontree.Node{}
	}
	return slices.ContainsFunc(codecs, func(codec api.Codec) bool {
		a := api.Assembler{Parsed: root}
		return a.Read(codec, body) == nil && (len(a.Parts) > 0 || a.Finish != "")
	})
}

func hasHistory(body jsontree.Node, traits *api.Traits) bool {
	return slices.ContainsFunc(traits.Words, func(word api.Word) bool {
		return word.Meaning == api.MeansHistory && body.Get(word.Name).Given()
	})
}

func ownersModel(req *wire.Request) bool {
	return For(req.API).Traits().Owns(req.Model)
}
