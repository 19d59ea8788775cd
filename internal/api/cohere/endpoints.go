package cohere

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/jsontree"
)

func (codec) Endpoints() []api.Endpoint { return endpoints }

// Clients of /v2/chat often still use /v1 to embed and rerank.
var endpoints = []api.Endpoint{
	{Method: http.MethodPost, Path: "/v2/embed", Answer: func(c *api.Call) error { return embed(c, "2") }},
	{Method: http.MethodPost, Path: "/v1/embed", Answer: func(c *api.Call) error { return embed(c, "1") }},
	{Method: http.MethodPost, Path: "/v2/rerank", Answer: func(c *api.Call) error { return rerank(c, "2") }},
	{Method: http.MethodPost, Path: "/v1/rerank", Answer: func(c *api.Call) error { return rerank(c, "1") }},
	{Method: http.MethodGet, Path: "/models", Answer: api.ListModels(traits.Model, `{"models":[`, writeModel)},
	{Method: http.MethodGet, Path: "/models/*", Answer: api.GetModel(writeModel)},
}

func writeModel(w *jsontree.Writer, name string) {
	w.Raw(`{"name":`).Str(name).Raw(`,"is_deprecated":false,"endpoints":["chat"],"finetuned":false,"context_length":256000,` +
		`"default_endpoints":[],"features":["json_mode","json_schema","strict_tools","tools","tool_choice"]}`)
}

// writeMeta ends a reply with what it cost.
func writeMeta(c *api.Call, version, unit string, count int) {
	c.Raw(`,"meta":{"api_version":{"version":`).Str(version).Raw(`},"billed_units":{`).Key(unit).Int(count).Raw("}}}")
}

func embed(c *api.Call, version string) error {
	model, usual := c.Body.Get("model").Str(), 1024
	if strings.Contains(model, "-light-") {
		usual = 384
	} else if strings.Contains(model, "embed-v4") {
		usual = 1536
	}
	inputs := slices.Concat(api.Inputs(c.Body.Get("texts")), api.Inputs(c.Body.Get("images")), api.Inputs(c.Body.Get("inputs")))
	dimensions, err := api.Dimensions(len(inputs), c.Body.Get("output_dimension"), model, usual)
	if err != nil {
		return err
	}
	types := api.Inputs(c.Body.Get("embedding_types"))
	slices.Sort(types)
	c.Raw(`{"id":"` + fixedID + `","texts":`).Strs(api.Inputs(c.Body.Get("texts"))).Key("embeddings")
	if len(types) == 0 && version == "1" {
		err = writeVectors(c, "float", inputs, dimensions)
		c.Raw(`,"response_type":"embeddings_floats"`)
	} else {
		if c.Raw("{"); len(types) == 0 {
			types = []string{"float"}
		}
		for _, name := range slices.Compact(types) {
			c.Key(name)
			err = cmp.Or(err, writeVectors(c, name, inputs, dimensions))
		}
		c.Raw(`},"response_type":"embeddings_by_type"`)
	}
	writeMeta(c, version, "input_tokens", api.Tokens(len(strings.Join(inputs, ""))))
	return err
}

func writeVectors(c *api.Call, name string, inputs []string, dimensions int) error {
	c.Raw("[")
	for _, input := range inputs {
		switch c.Next(); name {
		case "float":
			c.WriteVector(input, dimensions)
		case "base64":
			c.WriteBase64Vector(input, dimensions)
		case "int8", "uint8", "binary", "ubinary":
			writeQuantised(&c.Writer, name, api.Embed(input, dimensions))
		default:
			return fmt.Errorf("%q is not a type of embedding", name)
		}
	}
	c.Raw("]")
	return nil
}

// writeQuantised writes a byte for each number, or for the signs of each eight.
func writeQuantised(w *jsontree.Writer, name string, vector []float32) {
	width, offset := 1, 128
	if strings.HasSuffix(name, "binary") {
		width = 8
	}
	if name[0] == 'u' {
		offset = 0
	}
	w.Raw("[")
	for numbers := range slices.Chunk(vector, width) {
		value := 128 + int(math.Round(float64(numbers[0])*127))
		if width > 1 {
			value = 0
			for i, number := range numbers {
				if number > 0 {
					value |= 0x80 >> i
				}
			}
		}
		w.Next().Int(value - offset)
	}
	w.Raw("]")
}

// rerank orders documents by how close their embeddings are to the query's.
func rerank(c *api.Call, version string) error {
	query, documents := c.Body.Get("query").Str(), slices.Collect(c.Body.Get("documents").Items())
	if strings.TrimSpace(query) == "" || len(documents) == 0 {
		return errors.New("the request needs a query and a list of documents")
	}
	dimensions, err := api.Dimensions(len(documents), jsontree.Node{}, "", 256)
	if err != nil {
		return err
	}
	wanted, scores, order := api.Embed(query, dimensions), make([]float64, len(documents)), make([]int, len(documents))
	for i, document := range documents {
		text := cmp.Or(document.Str(), document.Get("text").Str(), document.Raw())
		for j, number := range api.Embed(text, dimensions) {
			scores[i] += float64(number * wanted[j])
		}
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	if most := c.Body.Get("top_n").Int(); most > 0 {
		order = order[:min(most, len(order))]
	}
	c.Raw(`{"id":"` + fixedID + `","results":[`)
	for _, i := range order {
		c.Next().Raw(`{"index":`).Int(i).Key("relevance_score").Raw(strconv.FormatFloat(min(max(scores[i], 0), 1), 'f', 6, 64))
		if document := documents[i]; c.Body.Get("return_documents").Bool() && document.Kind() == jsontree.String {
			c.Raw(`,"document":{"text":`).Raw(document.Raw()).Raw("}")
		} else if c.Body.Get("return_documents").Bool() {
			c.Key("document").Raw(document.Raw())
		}
		c.Raw("}")
	}
	c.Raw("]")
	writeMeta(c, version, "search_units", 1)
	return nil
}
