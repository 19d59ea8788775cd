package rules

import (
	"cmp"
	"net/netip"
	"net/url"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/stub/wire"
)

// hosts is searched in order for a name that has both the start and the end.
var hosts = []struct {
	start, end string
	provider   wire.Provider
}{
	{"", "api.openai.com", wire.ProviderOpenAI},
	{"", ".openai.azure.com", wire.ProviderAzure},
	{"", ".cognitiveservices.azure.com", wire.ProviderAzure},
	{"", "api.anthropic.com", wire.ProviderAnthropic},
	{"", "generativelanguage.googleapis.com", wire.ProviderGemini},
	{"", "aiplatform.googleapis.com", wire.ProviderVertex},
	{"aiplatform.", ".googleapis.com", wire.ProviderVertex},
	{"bedrock-runtime", ".amazonaws.com", wire.ProviderBedrock},
	{"", "ollama.com", wire.ProviderOllama},
	{"", ".mistral.ai", wire.ProviderMistral},
	{"", "api.deepseek.com", wire.ProviderDeepSeek},
	{"", "api.groq.com", wire.ProviderGroq},
	{"api.moonshot.", "", wire.ProviderMoonshot},
	{"", "openrouter.ai", wire.ProviderOpenRouter},
}

const ollamaPort = "11434"

// ProviderAt returns the provider behind a URL: its host where that is a real
// one, else the provider whose path it has, else the API's owner.
func ProviderAt(u *url.URL, route api.Route, traits *api.Traits) wire.Provider {
	host := strings.ToLower(u.Hostname())
	for _, known := range hosts {
		if host != "" && strings.HasPrefix(host, known.start) && strings.HasSuffix(host, known.end) {
			return known.provider
		}
	}
	switch {
	case u.Port() == ollamaPort:
		return wire.ProviderOllama
	case StandIn(u) && !scrubbed(host):
		return cmp.Or(route.Provider, traits.Owner)
	}
	return wire.ProviderGeneric
}

// ProviderOfRecorded refines [ProviderAt] for a recording. Neither OpenAI nor its
// service on Azure serves other makers' models, so some compatible host answered.
func ProviderOfRecorded(u *url.URL, guessed wire.Provider, model string) wire.Provider {
	if (guessed == wire.ProviderAzure || guessed == wire.ProviderOpenAI && StandIn(u)) && otherMakers.has(strings.ToLower(model)) {
		return wire.ProviderGeneric
	}
	return guessed
}

// StandIn reports whether a URL's host is this machine or a name kept for tests.
func StandIn(u *url.URL) bool {
	host := strings.ToLower(u.Hostname())
	last := host[strings.LastIndexAny(host, ".:")+1:]
	if last == host || last == "localhost" || last == "test" || last == "invalid" {
		return true
	}
	address, err := netip.ParseAddr(host)
	return err == nil && (address.IsLoopback() || address.IsUnspecified())
}
