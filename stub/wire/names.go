package wire

import (
	"fmt"
	"strings"

	"github.com/steptwo/steptwo/internal/phrase"
)

// An API is a request and reply format.
type API string

// The APIs that steptwo speaks.
const (
	OpenAIChat      API = "openai-chat"
	OpenAIResponses API = "openai-responses"
	Anthropic       API = "anthropic"
	Gemini          API = "gemini"
	Bedrock         API = "bedrock"
	Ollama          API = "ollama"
)

// APIs lists every API.
func APIs() []API {
	return []API{OpenAIChat, OpenAIResponses, Anthropic, Gemini, Bedrock, Ollama}
}

// ParseAPI returns the API with this name, in any letter case.
func ParseAPI(name string) (API, error) { return parseName("API", name, APIs()) }

// A Provider is a host of one or more APIs. It decides what is refused, and
// in which words.
type Provider string

// The providers whose rules steptwo knows. ProviderGeneric stands for any
// other compatible host, and refuses nothing that is well-formed JSON.
const (
	ProviderOpenAI     Provider = "openai"
	ProviderAzure      Provider = "azure"
	ProviderAnthropic  Provider = "anthropic"
	ProviderGemini     Provider = "gemini"
	ProviderVertex     Provider = "vertex"
	ProviderBedrock    Provider = "bedrock"
	ProviderOllama     Provider = "ollama"
	ProviderMistral    Provider = "mistral"
	ProviderDeepSeek   Provider = "deepseek"
	ProviderGroq       Provider = "groq"
	ProviderMoonshot   Provider = "moonshot"
	ProviderOpenRouter Provider = "openrouter"
	ProviderGeneric    Provider = "generic"
)

// Providers lists every provider.
func Providers() []Provider {
	return []Provider{
		ProviderOpenAI, ProviderAzure, ProviderAnthropic, ProviderGemini, ProviderVertex,
		ProviderBedrock, ProviderOllama, ProviderMistral, ProviderDeepSeek, ProviderGroq,
		ProviderMoonshot, ProviderOpenRouter, ProviderGeneric,
	}
}

// ParseProvider returns the provider with this name, in any letter case.
func ParseProvider(name string) (Provider, error) { return parseName("provider", name, Providers()) }

func parseName[T ~string](noun, name string, all []T) (T, error) {
	for _, known := range all {
		if strings.EqualFold(strings.TrimSpace(name), string(known)) {
			return known, nil
		}
	}
	return "", fmt.Errorf("unknown %s %q: choose from %s", noun, name, phrase.Join(all, ", "))
}
