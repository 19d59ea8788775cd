package rules

import "github.com/steptwo/steptwo/stub/wire"

var (
	_ = file(dossier{provider: wire.ProviderOllama, api: wire.Ollama, stances: []stance{
		{on: plainThinkingLost, class: wire.Broken, evidence: "https://docs.ollama.com/capabilities/tool-calling"},
		{on: keysReordered, class: wire.Advice, evidence: ollamaRoutes},
	}})
	_ = file(dossier{provider: wire.ProviderOllama, api: wire.OpenAIChat, stances: []stance{
		{on: plainThinkingLost, class: wire.Broken, evidence: "https://docs.ollama.com/capabilities/tool-calling"},
	}})
)
