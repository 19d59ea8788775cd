package engine

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/play"
)

// Limits on one request for embeddings. maxNumbers is OpenAI's largest batch
// of its widest vectors.
const (
	maxDimensions = 8192
	maxNumbers    = 2048 * 3072
	maxInputs     = 1 << 16
)

// widths gives the usual dimensions of models, by a part of their names.
var widths = []struct {
	mark       string
	dimensions int
}{
	{"text-embedding-3-large", 3072}, {"gemini-embedding", 3072}, {"titan-embed-text-v1", 1536},
	{"mistral-embed", 1024}, {"mxbai-embed-large", 1024}, {"bge-m3", 1024},
	{"nomic-embed-text", 768}, {"all-minilm", 384},
}

// dimensionsFor returns the width of each of a batch's vectors.
func dimensionsFor(inputs int, asked jsontree.Node, model string, usual int) (int, error) {
	for _, width := range widths {
		if strings.Contains(model, width.mark) {
			usual = width.dimensions
		}
	}
	if asked.Given() {
		usual = asked.Int()
	}
	switch {
	case inputs == 0:
		return 0, errors.New("the request has no input to embed")
	case usual < 1 || usual > maxDimensions:
		return 0, fmt.Errorf("the dimensions must be a number from 1 to %d", maxDimensions)
	case inputs > maxInputs || inputs*usual > maxNumbers:
		return 0, fmt.Errorf("%d inputs of %d dimensions are over the limit of %d inputs and %d numbers", inputs, usual, maxInputs, maxNumbers)
	}
	return usual, nil
}

// embed returns a vector of length 1 that depends on the text alone. Texts
// that share words lie closer, so that a search finds the obvious document.
func embed(text string, dimensions int) []float32 {
	sums := make([]float64, dimensions)
	// A little noise tells the same words in another order apart.
	noise := play.Mint(conversation.MixText(0, text))
	for i := range sums {
		sums[i] = (float64(noise.Next()>>11)/(1<<53) - 0.5) / math.Sqrt(float64(dimensions))
	}
	for word := range play.Words(text) {
		places := play.Mint(conversation.MixText(1, word))
		for range 4 {
			bits := places.Next()
			sums[bits>>1%uint64(dimensions)] += float64(bits&1) - 0.5
		}
	}
	var squares float64
	for _, sum := range sums {
		// The conversion forbids a fused multiply-add, which only some processors have.
		squares += float64(sum * sum)
	}
	vector, length := make([]float32, dimensions), math.Sqrt(squares)
	for i, sum := range sums {
		vector[i] = float32(sum / length)
	}
	return vector
}

func (c *sideCall) writeVector(text string, dimensions int) {
	c.Raw("[")
	for _, number := range embed(text, dimensions) {
		c.Buf = strconv.AppendFloat(c.Next().Buf, float64(number), 'g', -1, 32)
	}
	c.Raw("]")
}

func (c *sideCall) writeBase64Vector(text string, dimensions int) {
	raw := make([]byte, 0, 4*dimensions)
	for _, number := range embed(text, dimensions) {
		raw = binary.LittleEndian.AppendUint32(raw, math.Float32bits(number))
	}
	c.Buf = append(base64.StdEncoding.AppendEncode(append(c.Buf, '"'), raw), '"')
}

// inputsOf reads a text, a list of token numbers, or a list of either.
func inputsOf(input jsontree.Node) (texts []string) {
	items := []jsontree.Node{input}
	if !input.Given() {
		return nil
	} else if input.Kind() == jsontree.Array && input.First().Kind() != jsontree.Number {
		items = slices.Collect(input.Items())
	}
	for _, item := range items {
		texts = append(texts, cmp.Or(item.Str(), item.Raw()))
	}
	return texts
}

func (c *sideCall) embedOpenAI() error {
	texts, model := inputsOf(c.body.Get("input")), c.body.Get("model").Str()
	dimensions, err := dimensionsFor(len(texts), c.body.Get("dimensions"), model, 1536)
	if err != nil {
		return err
	}
	write := c.writeVector
	if c.body.Get("encoding_format").Str() == "base64" {
		write = c.writeBase64Vector
	}
	c.Raw(`{"object":"list","data":[`)
	for i, text := range texts {
		c.Next().Raw(`{"object":"embedding","index":`).Int(i).Key("embedding")
		write(text, dimensions)
		c.Raw("}")
	}
	tokens := tokensIn(c.body.Get("input").Raw())
	c.Raw("]").Key("model").Str(model).Raw(`,"usage":{"prompt_tokens":`).Int(tokens).Key("total_tokens").Int(tokens).Raw("}}")
	return nil
}

func (c *sideCall) embedOllama() error {
	texts, model := inputsOf(c.body.Get("input")), c.body.Get("model").Str()
	// With no input, Ollama just loads the model.
	dimensions, err := dimensionsFor(max(1, len(texts)), c.body.Get("dimensions"), model, 768)
	if err != nil {
		return err
	}
	c.Raw(`{"model":`).Str(model).Raw(`,"embeddings":[`)
	for _, text := range texts {
		c.Next()
		c.writeVector(text, dimensions)
	}
	c.Raw(`],"total_duration":1000000,"load_duration":1000,"prompt_eval_count":`).Int(tokensIn(c.body.Get("input").Raw())).Raw("}")
	return nil
}

func (c *sideCall) embedOllamaPrompt() error {
	if c.body.Get("input").Given() {
		// Some compatible hosts have /api for their base URL.
		return c.embedOpenAI()
	}
	return c.embedOne(`{"embedding":`, c.body.Get("prompt").Str(), jsontree.Node{}, c.body.Get("model").Str(), 768)
}

func (c *sideCall) embedTitan() error {
	if !strings.Contains(c.path, "titan-embed") {
		return errNotSide
	}
	text := c.body.Get("inputText").Str()
	c.Raw(`{"inputTextTokenCount":`).Int(tokensIn(text))
	asked := c.body.Get("dimensions")
	if strings.Contains(c.path, "text-v2") {
		if err := c.embedOne(`,"embeddingsByType":{"float":`, text, asked, c.path, 1024); err != nil {
			return err
		}
	}
	return c.embedOne(`,"embedding":`, text, asked, c.path, 1024)
}

// embedOne writes an object whose last member is a vector.
func (c *sideCall) embedOne(opening, text string, asked jsontree.Node, model string, usual int) error {
	dimensions, err := dimensionsFor(1, asked, model, usual)
	if err == nil {
		c.Raw(opening)
		c.writeVector(text, dimensions)
		c.Raw("}")
	}
	return err
}

func (c *sideCall) embedGemini() error {
	c.Raw(`{"embedding":`)
	err := c.embedContent(c.body, 1)
	c.Raw("}")
	return err
}

func (c *sideCall) embedGeminiBatch() error {
	requests := c.body.Get("requests")
	inputs := requests.Len()
	if inputs == 0 {
		return errors.New("requests must not be empty")
	}
	c.Raw(`{"embeddings":[`)
	for request := range requests.Items() {
		c.Next()
		if err := c.embedContent(request, inputs); err != nil {
			return err
		}
	}
	c.Raw("]}")
	return nil
}

// embedContent answers one of a batch of Gemini's requests.
func (c *sideCall) embedContent(request jsontree.Node, inputs int) error {
	asked := cmp.Or(request.Get("outputDimensionality"), request.Get("output_dimensionality"), request.Get("embedContentConfig").Get("outputDimensionality"))
	dimensions, err := dimensionsFor(inputs, asked, c.last, 768)
	if err != nil {
		return err
	}
	var texts []string
	for part := range request.Get("content").Get("parts").Items() {
		texts = append(texts, cmp.Or(part.Get("text").Str(), part.Raw()))
	}
	c.Raw(`{"values":`)
	c.writeVector(strings.Join(texts, "\n"), dimensions)
	c.Raw("}")
	return nil
}

func (c *sideCall) embedVertex() error {
	if !strings.Contains(c.last, "embedding") {
		return errNotSide
	}
	instances := c.body.Get("instances")
	dimensions, err := dimensionsFor(instances.Len(), c.body.Get("parameters").Get("outputDimensionality"), c.last, 768)
	if err != nil {
		return err
	}
	c.Raw(`{"predictions":[`)
	for instance := range instances.Items() {
		text := instance.Get("content").Str()
		c.Next().Raw(`{"embeddings":{"statistics":{"truncated":false,"token_count":`).Int(tokensIn(text)).Raw(`},"values":`)
		c.writeVector(text, dimensions)
		c.Raw("}}")
	}
	c.Raw("]}")
	return nil
}
