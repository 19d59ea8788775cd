package engine

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"

	"github.com/steptwo/steptwo/internal/api/all"
	"github.com/steptwo/steptwo/stub/wire"
)

// Every model has the same age and size, so that replies are deterministic.
const (
	modelDate     = `"2025-01-01T00:00:00Z"`
	modelUnixTime = "1735689600"
	ollamaDetails = `{"parent_model":"","format":"gguf","family":"llama","families":["llama"],"parameter_size":"8B","quantization_level":"Q4_K_M"}`
	ollamaSkills  = `["completion","tools","thinking","vision"]`
)

// models lists the API's usual model, and those that the scenarios and
// cassettes name. Any other can still be looked up and used.
func (c *sideCall) models() []string {
	c.engine.mu.Lock()
	defer c.engine.mu.Unlock()
	names := append(c.engine.player.Models(), all.For(c.api).Traits().Model)
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

func (c *sideCall) listModels() error {
	names := c.models()
	switch c.api {
	case wire.Anthropic:
		c.Raw(`{"has_more":false`).Key("first_id").Str(names[0]).Key("last_id").Str(names[len(names)-1]).Raw(`,"data":[`)
	case wire.Gemini, wire.Ollama:
		c.Raw(`{"models":[`)
	default:
		c.Raw(`{"object":"list","data":[`)
	}
	for _, name := range names {
		c.Next()
		c.writeModel(name)
	}
	c.Raw("]}")
	return nil
}

func (c *sideCall) getModel() error {
	c.writeModel(c.last)
	return nil
}

func (c *sideCall) writeModel(name string) {
	switch c.api {
	case wire.Anthropic:
		c.Raw(`{"type":"model"`).Key("id").Str(name).Key("display_name").Str(name).
			Raw(`,"created_at":` + modelDate + `,"max_input_tokens":200000,"max_tokens":64000,"capabilities":null`).
			Raw(`,"lifecycle":"active","line":null,"deprecated_at":null,"retires_at":null}`)
	case wire.Gemini:
		c.Raw(`{"name":`).Str("models/" + name).Key("displayName").Str(name).
			Raw(`,"version":"001","description":"A stub model.","inputTokenLimit":1048576,"outputTokenLimit":65536`).
			Raw(`,"supportedGenerationMethods":["generateContent","countTokens","embedContent"]}`)
	case wire.Ollama:
		digest := sha256.Sum256([]byte(name))
		c.Raw(`{"name":`).Str(name).Key("model").Str(name).Key("digest").Str(hex.EncodeToString(digest[:])).
			Raw(`,"modified_at":` + modelDate + `,"size":5000000000,"details":` + ollamaDetails + `,"capabilities":` + ollamaSkills + `}`)
	default:
		c.Raw(`{"id":`).Str(name).Raw(`,"object":"model","created":` + modelUnixTime + `,"owned_by":"system"}`)
	}
}

func (c *sideCall) showModel() error {
	if cmp.Or(c.body.Get("model").Str(), c.body.Get("name").Str()) == "" {
		return errors.New("model is required")
	}
	c.Raw(`{"modelfile":"","parameters":"","template":"{{ .Prompt }}","details":` + ollamaDetails + `,"capabilities":` + ollamaSkills +
		`,"model_info":{"general.architecture":"llama","llama.context_length":131072,"llama.embedding_length":768},"modified_at":` + modelDate + `}`)
	return nil
}

// version is that of the Ollama whose API the stub follows.
func (c *sideCall) version() error {
	c.Raw(`{"version":"0.40.4"}`)
	return nil
}
