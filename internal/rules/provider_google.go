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

	geminiField    = "* GenerateContentRequest.{snake}"
	geminiUnknown  = `Invalid JSON payload received. Unknown name "{name}"`
	geminiNoField  = ": Cannot find field."
	geminiNoList   = ": Proto field is not repeating, cannot start list."
	geminiToolName = geminiField + ": Invalid function name. Must start with a letter or an underscore. Must be alphameric (a-z, A-Z, 0-9), underscores (_), dots (.), colons (:), or dashes (-), with a maximum length of 128.\n"
	geminiNoName   = geminiField + ": Name cannot be empty.\n"
	geminiKeywords = "additionalProperties $schema const exclusiveMinimum propertyNames"
	geminiSubset   = inSubsetTool + " " + inSubsetOutput
)

var geminiContent = file(dossier{provider: wire.ProviderGemini, api: wire.Gemini, stances: []stance{
	{on: unsignedCall, models: geminiFrom3, message: geminiUnsigned, evidence: geminiSigningGuide + ", askimo-ai/askimo#543"},
	{on: changedSignature, message: "Corrupted thought signature.", evidence: quoted},
	{on: noCallTurn, message: geminiOrphan, evidence: quoted},
	{on: resultBeforeCall, message: geminiOrphan, evidence: quoted},
	{on: messageBetween, message: geminiOrphan, evidence: quoted},
	{on: turnSplit, class: tolerated, evidence: byPydantic},

	{on: foreignRole, models: geminiFrom36, names: "function tool", message: "Role '{name}' is not supported. Please use a valid role: SYSTEM, SYSTEM_1, USER, ASSISTANT, DEVELOPER, CONTEXT, USER_CONTEXT, MODEL, USER.", evidence: "genkit-ai/genkit#5780, Sylinko/Everywhere#478"},
	{on: foreignRole, names: "function tool", class: tolerated, evidence: "genkit-ai/genkit#5780, which dates the change"},
	{on: foreignField, in: "request", message: geminiUnknown + geminiNoField, evidence: "zed-industries/zed#44875"},
	{on: foreignField, message: geminiUnknown + " at '{snakeParent}'" + geminiNoField, evidence: "zed-industries/zed#44875"},
	{on: unknownField, in: "request", names: "stream temperature top_p", got: "boolean number", message: geminiUnknown + geminiNoField, evidence: "zed-industries/zed#44875"},
	{on: unknownField, in: "part tool functionDeclaration", names: "type strict", got: "string boolean", message: geminiUnknown + " at '{snakeParent}'" + geminiNoField, evidence: "zed-industries/zed#44875"},
	{on: missingField, in: "functionResponse", names: "name", message: geminiNoName, evidence: "openclaw/openclaw#47857"},
	{on: emptyValue, in: "functionResponse", names: "name", message: geminiNoName, evidence: "openclaw/openclaw#47857"},
	{on: missingField, names: "data", class: wire.Advice, evidence: "boldsoftware/sketch#68"},
	{on: wrongType, names: "response args", got: "array", message: geminiUnknown + " at '{snakeParent}'" + geminiNoList, evidence: quoted},
	{on: wrongType, names: "response args", message: "Invalid value at '{snake}' (type.googleapis.com/google.protobuf.Struct), {value}", evidence: quoted},

	{on: nameCharacters, in: "tools", allows: "_.:-", message: geminiToolName, evidence: "cline/cline#7339"},
	{on: nameStart, in: "tools", message: geminiToolName, evidence: "cline/cline#7339"},
	{on: nameEmpty, in: "tools", message: geminiToolName, evidence: "cline/cline#7339"},
	{on: nameTooLong, in: "tools", limit: 128, message: geminiToolName, evidence: "cline/cline#7339"},
	{on: toolRepeated, message: "Duplicate function declaration found: {name}", evidence: quoted},
	{on: keywordRefused, in: inSubsetTool, names: geminiKeywords, message: geminiUnknown + " at '{snake}{byIndex}'" + geminiNoField, evidence: "openswarm-ai/openswarm#24, zed-industries/zed#44875"},
	{on: keywordRefused, in: inSubsetOutput, names: geminiKeywords, class: wire.Advice, evidence: "openswarm-ai/openswarm#24, which is about tools"},
	{on: typeList, in: geminiSubset, message: `Invalid JSON payload received. Unknown name "type" at '{snake}{byIndex}'` + geminiNoList, evidence: quoted},
	{on: arrayWithoutItems, in: inSubsetTool, message: geminiField + "{byName}.items: missing field.\n", evidence: "cline/cline#7926, anomalyco/opencode#49392"},
	{on: requiredUndefined, in: inSubsetTool, message: geminiField + "{byName}.required[{n}]: property is not defined\n", evidence: quoted},
	{on: schemaUntyped, in: inSubsetTool, class: wire.Advice, evidence: "refusals last seen in 2025"},
	{on: doubtfulFormat, in: inSubsetTool, class: wire.Advice, evidence: "refusals last seen in 2025"},

	{on: callAfterModel, class: wire.Advice, evidence: "google-gemini/gemini-cli#26486, continuedev/continue#9575; the trigger is not confirmed"},
	{on: opensWithCall, message: "Please ensure that function call turn comes immediately after a user turn or after a function response turn.", evidence: "google-gemini/gemini-cli#26486, continuedev/continue#9575"},
	{on: endsWithModel, models: geminiFrom36, message: "Requests ending with a model turn are not supported.", evidence: "anomalyco/opencode#47034, google/oss-rebuild#1559"},
}})

var _ = file(dossier{provider: wire.ProviderVertex, api: wire.Gemini, like: geminiContent, stances: []stance{
	{on: noResult, message: geminiCount, evidence: "google-gemini/gemini-cli#16543"},
	{on: extraResult, message: geminiCount, evidence: "google-gemini/gemini-cli#16543"},
	{on: secondResult, message: geminiCount, evidence: "google-gemini/gemini-cli#16543"},
	{on: resultsSplit, message: geminiCount, evidence: "google-gemini/gemini-cli#16543"},
	{on: unknownRole, message: "Please use a valid role: user, model.", evidence: "recorded by open-telemetry/opentelemetry-python-contrib"},
	{on: keywordRefused, names: "additionalProperties", class: tolerated, evidence: "a refusal is not confirmed here"},
	{on: doubtfulFormat, class: tolerated, evidence: "the documentation of `Schema` in googleapis/go-genai"},
}})

var (
	_ = file(dossier{provider: wire.ProviderGemini, api: wire.OpenAIChat, envelope: api.GoogleEnvelope, stances: []stance{
		{on: unsignedCall, models: geminiFrom3, message: geminiUnsigned, evidence: geminiSigningGuide},
		{on: settingRefused, names: "store metadata reasoning top_k", message: geminiUnknown + geminiNoField, evidence: "liliMozi/openhanako#394"},
	}})
	_ = file(dossier{provider: wire.ProviderVertex, api: wire.OpenAIChat, envelope: api.GoogleEnvelope, stances: []stance{
		{on: unsignedCall, models: geminiFrom3, message: geminiUnsigned, evidence: geminiSigningGuide},
	}})
)
