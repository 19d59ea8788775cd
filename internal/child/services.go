package child

import "github.com/steptwo/steptwo/stub/wire"

// A Service is a provider, as SDKs find it in the environment.
type Service struct {
	// Provider may be one that has no rules of its own.
	Provider wire.Provider
	// Home is where SDKs go by default, with {region} for the user's AWS region.
	// It is empty where only the user can know.
	Home string
	// Version is the path under Home at which the API begins.
	Version string
	// Guest marks a service that speaks another's API at the same paths.
	Guest bool
	URLs  []Variable
	// Keys name the variables that hold its credentials.
	Keys []string
}

// A Variable holds a base URL. Path is what its readers expect after the host.
type Variable struct{ Name, Path string }

// unnamedModel ends the base URL for LiteLLM on Vertex, which adds only a method
// such as ":generateContent", and so never says which model it wants.
const unnamedModel = "/v1/projects/steptwo/locations/global/publishers/google/models/unnamed"

// Services lists every service. In URLs, the official SDK's variable comes
// first, and then those of LangChain, LiteLLM and others. A provider with several
// hosts has a service for each, and its main one comes first.
var Services = []Service{
	{
		Provider: wire.ProviderOpenAI, Home: "https://api.openai.com", Version: "/v1",
		URLs: []Variable{{"OPENAI_BASE_URL", "/v1"}, {"OPENAI_API_BASE", "/v1"}},
		Keys: []string{"OPENAI_API_KEY"},
	},
	{
		Provider: wire.ProviderAzure,
		URLs: []Variable{
			{"AZURE_OPENAI_ENDPOINT", ""}, {"AZURE_API_BASE", ""}, {"ANTHROPIC_FOUNDRY_BASE_URL", ""},
			{"AZURE_OPENAI_BASE_PATH", "/openai/deployments"}, {"AZURE_AI_API_BASE", ""},
		},
		Keys: []string{"AZURE_OPENAI_API_KEY", "AZURE_API_KEY", "ANTHROPIC_FOUNDRY_API_KEY", "AZURE_AI_API_KEY"},
	},
	{
		Provider: wire.ProviderAnthropic, Home: "https://api.anthropic.com", Version: "/v1",
		URLs: []Variable{{"ANTHROPIC_BASE_URL", ""}, {"ANTHROPIC_API_URL", ""}, {"ANTHROPIC_API_BASE", ""}},
		Keys: []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"},
	},
	{
		Provider: wire.ProviderGemini, Home: "https://generativelanguage.googleapis.com", Version: "/v1beta",
		URLs: []Variable{{"GOOGLE_GEMINI_BASE_URL", ""}, {"GEMINI_API_BASE", ""}},
		Keys: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "PALM_API_KEY"},
	},
	{
		Provider: wire.ProviderVertex, Home: "https://aiplatform.googleapis.com", Version: "/v1",
		URLs: []Variable{{"GOOGLE_VERTEX_BASE_URL", ""}, {"ANTHROPIC_VERTEX_BASE_URL", "/v1"}},
	},
	{Provider: wire.ProviderVertex, URLs: []Variable{{"VERTEXAI_API_BASE", unnamedModel}}},
	{Provider: wire.ProviderVertex, URLs: []Variable{{"ANTHROPIC_GOOGLE_CLOUD_BASE_URL", ""}}},
	{
		Provider: wire.ProviderBedrock, Home: "https://bedrock-runtime.{region}.amazonaws.com",
		URLs: []Variable{{"AWS_ENDPOINT_URL_BEDROCK_RUNTIME", ""}, {"ANTHROPIC_BEDROCK_BASE_URL", ""}, {"AWS_BEDROCK_RUNTIME_ENDPOINT", ""}},
		Keys: []string{"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"},
	},
	{
		Provider: wire.ProviderBedrock, Home: "https://bedrock-mantle.{region}.api.aws", Guest: true,
		URLs: []Variable{{"AWS_BEDROCK_BASE_URL", "/openai/v1"}, {"BEDROCK_MANTLE_API_BASE", "/v1"}},
		Keys: []string{"BEDROCK_MANTLE_API_KEY"},
	},
	{
		Provider: wire.ProviderBedrock, Home: "https://bedrock-mantle.{region}.api.aws",
		URLs: []Variable{{"ANTHROPIC_BEDROCK_MANTLE_BASE_URL", "/anthropic"}},
	},
	{
		Provider: "anthropic-aws", Home: "https://aws-external-anthropic.{region}.api.aws",
		URLs: []Variable{{"ANTHROPIC_AWS_BASE_URL", ""}},
		Keys: []string{"ANTHROPIC_AWS_API_KEY"},
	},
	{
		Provider: wire.ProviderOllama, Home: "http://127.0.0.1:11434",
		URLs: []Variable{{"OLLAMA_HOST", ""}, {"OLLAMA_BASE_URL", ""}, {"OLLAMA_API_BASE", ""}},
		Keys: []string{"OLLAMA_API_KEY"},
	},
	{
		Provider: wire.ProviderGroq, Home: "https://api.groq.com", Version: "/openai/v1", Guest: true,
		URLs: []Variable{{"GROQ_BASE_URL", ""}, {"GROQ_API_BASE", ""}},
		Keys: []string{"GROQ_API_KEY"},
	},
	{
		Provider: wire.ProviderMistral, Home: "https://api.mistral.ai", Version: "/v1", Guest: true,
		// For chat, LiteLLM reads only the Azure name, wherever the model is.
		URLs: []Variable{{"MISTRAL_BASE_URL", "/v1"}, {"MISTRAL_API_BASE", "/v1"}, {"MISTRAL_AZURE_API_BASE", "/v1"}},
		Keys: []string{"MISTRAL_API_KEY", "MISTRAL_AZURE_API_KEY"},
	},
	{
		Provider: wire.ProviderDeepSeek, Home: "https://api.deepseek.com", Version: "/v1", Guest: true,
		URLs: []Variable{{"DEEPSEEK_BASE_URL", "/v1"}, {"DEEPSEEK_API_BASE", "/v1"}},
		Keys: []string{"DEEPSEEK_API_KEY"},
	},
	{
		Provider: wire.ProviderMoonshot, Home: "https://api.moonshot.ai", Version: "/v1", Guest: true,
		URLs: []Variable{{"MOONSHOT_API_BASE", "/v1"}},
		Keys: []string{"MOONSHOT_API_KEY", "MOONSHOTAI_API_KEY"},
	},
	{
		Provider: wire.ProviderOpenRouter, Home: "https://openrouter.ai", Version: "/api/v1", Guest: true,
		URLs: []Variable{{"OPENROUTER_BASE_URL", "/api/v1"}, {"OPENROUTER_API_BASE", "/api/v1"}},
		Keys: []string{"OPENROUTER_API_KEY", "OR_API_KEY"},
	},
	{
		Provider: "xai", Home: "https://api.x.ai", Version: "/v1", Guest: true,
		URLs: []Variable{{"XAI_API_BASE", "/v1"}},
		Keys: []string{"XAI_API_KEY"},
	},
	{
		Provider: "together", Home: "https://api.together.xyz", Version: "/v1", Guest: true,
		URLs: []Variable{{"TOGETHER_AI_API_BASE", "/v1"}},
		Keys: []string{"TOGETHER_API_KEY", "TOGETHER_AI_API_KEY", "TOGETHERAI_API_KEY", "TOGETHER_AI_TOKEN"},
	},
	{
		Provider: "fireworks", Home: "https://api.fireworks.ai", Version: "/inference/v1", Guest: true,
		URLs: []Variable{{"FIREWORKS_API_BASE", "/inference/v1"}},
		Keys: []string{"FIREWORKS_API_KEY", "FIREWORKS_AI_API_KEY", "FIREWORKSAI_API_KEY", "FIREWORKS_AI_TOKEN"},
	},
	{
		Provider: "cerebras", Home: "https://api.cerebras.ai", Version: "/v1", Guest: true,
		URLs: []Variable{{"CEREBRAS_API_BASE", "/v1"}},
		Keys: []string{"CEREBRAS_API_KEY"},
	},
	{
		Provider: "perplexity", Home: "https://api.perplexity.ai", Guest: true,
		URLs: []Variable{{"PERPLEXITY_API_BASE", ""}},
		Keys: []string{"PERPLEXITY_API_KEY", "PERPLEXITYAI_API_KEY"},
	},
	{
		Provider: "gateway", Guest: true,
		URLs: []Variable{{"LITELLM_PROXY_API_BASE", "/v1"}, {"HOSTED_VLLM_API_BASE", "/v1"}},
		Keys: []string{"LITELLM_PROXY_API_KEY", "HOSTED_VLLM_API_KEY"},
	},
}
