package child

import "github.com/steptwo/steptwo/stub/wire"

// A Service is a provider, as SDKs find it in the environment.
type Service struct {
	Provider wire.Provider
	// Home is where SDKs go by default. It is empty where that depends on the
	// user's resource or region.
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

// Services lists every service. In URLs, the official SDK's variable comes
// first, and then those of LangChain, LiteLLM and others.
var Services = []Service{
	{
		Provider: wire.ProviderOpenAI, Home: "https://api.openai.com", Version: "/v1",
		URLs: []Variable{{"OPENAI_BASE_URL", "/v1"}, {"OPENAI_API_BASE", "/v1"}},
		Keys: []string{"OPENAI_API_KEY"},
	},
	{
		Provider: wire.ProviderAzure,
		URLs:     []Variable{{"AZURE_OPENAI_ENDPOINT", ""}, {"AZURE_API_BASE", ""}, {"ANTHROPIC_FOUNDRY_BASE_URL", ""}},
		Keys:     []string{"AZURE_OPENAI_API_KEY", "AZURE_API_KEY", "ANTHROPIC_FOUNDRY_API_KEY"},
	},
	{
		Provider: wire.ProviderAnthropic, Home: "https://api.anthropic.com", Version: "/v1",
		URLs: []Variable{{"ANTHROPIC_BASE_URL", ""}, {"ANTHROPIC_API_URL", ""}, {"ANTHROPIC_API_BASE", ""}},
		Keys: []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"},
	},
	{
		Provider: wire.ProviderGemini, Home: "https://generativelanguage.googleapis.com", Version: "/v1beta",
		URLs: []Variable{{"GOOGLE_GEMINI_BASE_URL", ""}, {"GEMINI_API_BASE", ""}},
		Keys: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"},
	},
	{
		Provider: wire.ProviderVertex, Version: "/v1",
		URLs: []Variable{{"GOOGLE_VERTEX_BASE_URL", ""}, {"ANTHROPIC_VERTEX_BASE_URL", "/v1"}},
	},
	{
		Provider: wire.ProviderBedrock,
		URLs:     []Variable{{"AWS_ENDPOINT_URL_BEDROCK_RUNTIME", ""}, {"ANTHROPIC_BEDROCK_BASE_URL", ""}},
		Keys:     []string{"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"},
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
		Keys: []string{"MOONSHOT_API_KEY"},
	},
	{
		Provider: wire.ProviderOpenRouter, Home: "https://openrouter.ai", Version: "/api/v1", Guest: true,
		URLs: []Variable{{"OPENROUTER_BASE_URL", "/api/v1"}, {"OPENROUTER_API_BASE", "/api/v1"}},
		Keys: []string{"OPENROUTER_API_KEY"},
	},
}
