package provider

import (
	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/stub/wire"
)

var generic = register(Provider{
	Name:     wire.ProviderGeneric,
	Endpoint: "https://example.com/v1/chat/completions", TokenField: "max_tokens",
	// Seen in recordings of xAI.
	Caches:  []Cache{{Models: like("grok"), Minimum: 128, Step: 64, Read: 0.25}},
	Resells: true,
	APIs: []API{
		{Name: wire.OpenAIChat, Refusals: extras, Reasoners: []Reasoner{{Shows: Thinking{Text: true, Field: api.ReasoningContent}}}},
		{Name: wire.OpenAIResponses, Refusals: extras},
	},
})

// Gateways and compatible hosts take other APIs' extras, each its own choice of them.
var extras = []Refusal{
	{On: "ignored-field", Class: Tolerated, Evidence: "recorded by charmbracelet/fantasy"},
	{On: "loose-type", Class: Tolerated, Evidence: "recorded by activeagents/activeagent"},
}

// chatExtras are the fields of other APIs and hosts that loops leave on a message.
const chatExtras = "reasoning_content thinking cache_control is_error tool_use_id call_id parts images tool_calls tool_call_id"

// These hosts have no rules of their own. Their variables are still pointed at the stub.
var (
	_ = register(Provider{Name: "anthropic-aws", Services: []Service{{
		Home: "https://aws-external-anthropic.{region}.api.aws",
		URLs: []Variable{{"ANTHROPIC_AWS_BASE_URL", ""}},
		Keys: []string{"ANTHROPIC_AWS_API_KEY"},
	}}})
	_ = register(Provider{Name: "xai", Services: []Service{{
		Home: "https://api.x.ai", Version: "/v1", Guest: true,
		URLs: []Variable{{"XAI_API_BASE", "/v1"}},
		Keys: []string{"XAI_API_KEY"},
	}}})
	_ = register(Provider{Name: "together", Services: []Service{{
		Home: "https://api.together.xyz", Version: "/v1", Guest: true,
		URLs: []Variable{{"TOGETHER_AI_API_BASE", "/v1"}},
		Keys: []string{"TOGETHER_API_KEY", "TOGETHER_AI_API_KEY", "TOGETHERAI_API_KEY", "TOGETHER_AI_TOKEN"},
	}}})
	_ = register(Provider{Name: "fireworks", Services: []Service{{
		Home: "https://api.fireworks.ai", Version: "/inference/v1", Guest: true,
		URLs: []Variable{{"FIREWORKS_API_BASE", "/inference/v1"}},
		Keys: []string{"FIREWORKS_API_KEY", "FIREWORKS_AI_API_KEY", "FIREWORKSAI_API_KEY", "FIREWORKS_AI_TOKEN"},
	}}})
	_ = register(Provider{Name: "cerebras", Services: []Service{{
		Home: "https://api.cerebras.ai", Version: "/v1", Guest: true,
		URLs: []Variable{{"CEREBRAS_API_BASE", "/v1"}},
		Keys: []string{"CEREBRAS_API_KEY"},
	}}})
	_ = register(Provider{Name: "perplexity", Services: []Service{{
		Home: "https://api.perplexity.ai", Guest: true,
		URLs: []Variable{{"PERPLEXITY_API_BASE", ""}},
		Keys: []string{"PERPLEXITY_API_KEY", "PERPLEXITYAI_API_KEY"},
	}}})
	_ = register(Provider{Name: "gateway", Services: []Service{{
		Guest: true,
		URLs:  []Variable{{"LITELLM_PROXY_API_BASE", "/v1"}, {"HOSTED_VLLM_API_BASE", "/v1"}},
		Keys:  []string{"LITELLM_PROXY_API_KEY", "HOSTED_VLLM_API_KEY"},
	}}})
)
