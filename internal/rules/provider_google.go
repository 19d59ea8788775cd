package rules

import (
	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/stub/wire"
)

const (
	geminiUnsigned = "Function call is missing a thought_signature in functionCall parts. This is required for tools to work correctly, and missing thought_signature may lead to degraded model performance. " +
		"Additional data, function call `default_api:{name}` , position {position}. Please refer to " + geminiSigningGuide + " for more details."
	geminiOrphan = "Please ensure that function response turn comes immediately after a function call turn."
	geminiCount  = "Please ensure that the number of function response parts is equal to the number of function call parts of the function call turn."
)

var geminiContent = file(dossier{provider: wire.ProviderGemini, api: wire.Gemini, stances: []stance{
	{on: unsignedCall, models: geminiFrom3, message: geminiUnsigned, evidence: geminiSigningGuide + ", askimo-ai/askimo#543"},
	{on: changedSignature, message: "Corrupted thought signature.", evidence: quoted},
	{on: noCallTurn, message: geminiOrphan, evidence: quoted},
	{on: resultBeforeCall, message: geminiOrphan, evidence: quoted},
	{on: messageBetween, message: geminiOrphan, evidence: quoted},
	{on: turnSplit, class: wire.Advice, evidence: byPydantic},
}})

var _ = file(dossier{provider: wire.ProviderVertex, api: wire.Gemini, like: geminiContent, stances: []stance{
	{on: noResult, message: geminiCount, evidence: "google-gemini/gemini-cli#16543"},
	{on: extraResult, message: geminiCount, evidence: "google-gemini/gemini-cli#16543"},
	{on: secondResult, message: geminiCount, evidence: "google-gemini/gemini-cli#16543"},
	{on: resultsSplit, message: geminiCount, evidence: "google-gemini/gemini-cli#16543"},
}})

var (
	_ = file(dossier{provider: wire.ProviderGemini, api: wire.OpenAIChat, envelope: api.GoogleEnvelope, stances: []stance{
		{on: unsignedCall, models: geminiFrom3, message: geminiUnsigned, evidence: geminiSigningGuide},
	}})
	_ = file(dossier{provider: wire.ProviderVertex, api: wire.OpenAIChat, envelope: api.GoogleEnvelope, stances: []stance{
		{on: unsignedCall, models: geminiFrom3, message: geminiUnsigned, evidence: geminiSigningGuide},
	}})
)
