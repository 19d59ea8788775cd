package rules

import "github.com/steptwo/steptwo/stub/wire"

var (
	_ = file(dossier{provider: wire.ProviderOllama, api: wire.Ollama, stances: []stance{
		{on: plainThinkingLost, class: wire.Broken, evidence: "https://docs.ollama.com/capabilities/tool-calling"},
		{on: keysReordered, class: wire.Advice, evidence: ollamaRoutes},
		{on: wrongType, names: "arguments", got: "string", message: "Value looks like object, but can't find closing '}' symbol", evidence: "openclaw/openclaw#50749"},
		{on: wrongType, names: "content", got: "array object number", message: "json: cannot unmarshal {found} into Go struct field ChatRequest.messages.content of type string", evidence: quoted},
		{on: missingField, names: "model", message: "model is required", evidence: ollamaRoutes},
	}})
	_ = file(dossier{provider: wire.ProviderOllama, api: wire.OpenAIChat, stances: []stance{
		{on: plainThinkingLost, class: wire.Broken, evidence: "https://docs.ollama.com/capabilities/tool-calling"},
		{on: unparsedArguments, message: "invalid tool call arguments", evidence: ollamaCompatible},
	}})
)
