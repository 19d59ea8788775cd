package rules

import (
	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/stub/wire"
)

const (
	claudeUnanswered = "messages.{next}: `tool_use` ids were found without `tool_result` blocks immediately after: {ids}. Each `tool_use` block must have a corresponding `tool_result` block in the next message."
	claudeOrphan     = "{dots}: unexpected `tool_use_id` found in `tool_result` blocks: {id}. Each `tool_result` block must have a corresponding `tool_use` block in the previous message."
	claudeDuplicate  = "{dots}: each tool_use must have a single result. Found multiple `tool_result` blocks with id: {id}"
	claudeSignature  = "{dots}: Invalid `signature` in `thinking` block"
	claudeModified   = "messages.{i}.content.{j}: `thinking` or `redacted_thinking` blocks in the latest assistant message cannot be modified. These blocks must remain as they were in the original response."

	claudeExtra    = "Extra inputs are not permitted"
	claudeTag      = "{parent}: Input tag '{name}' found using 'type' does not match any of the expected tags: "
	claudeID       = "{parent}.tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'"
	claudeTool     = "tools.{i}.custom"
	claudeFormat   = "output_config.format.schema"
	claudeOpen     = ": For 'object' type, 'additionalProperties' must be explicitly set to false"
	claudeBounds   = ": For '{name}' type, {bounds} not supported"
	claudeArray    = ": For 'array' type, {bounds} not supported"
	claudeKeyword  = ": Schema type '{name}' is not supported"
	claudeCircular = ": Invalid schema: Circular reference detected in schema definitions: {name} -> {name}. Self-referencing or mutually-referencing definitions are not supported."
	claudeComplex  = "Schema is too complex for compilation. Try reducing the number of tools or simplifying tool schemas."
	claudeBudget   = "`max_tokens` must be greater than `thinking.budget_tokens`. Please consult our documentation at https://docs.claude.com/en/docs/build-with-claude/extended-thinking#max-tokens-and-context-window-size"
	claudeForced   = "Thinking may not be enabled when tool_choice forces tool use."
	claudeCeiling  = "max_tokens: {n} > {limit}, which is the maximum allowed number of output tokens for {model}"
	claudeServer   = "messages.{i}: `{name}` tool use with id `{id}` was found "

	// claudeTags are the objects whose type is a step in the paths of errors.
	claudeTags  = "text image document tool_use tool_result thinking redacted_thinking server_tool_use custom auto any tool none"
	claudeTools = inTool + " " + inStrictTool
)

var anthropicMessages = file(dossier{provider: wire.ProviderAnthropic, api: wire.Anthropic, stances: []stance{
	{on: noResult, message: claudeUnanswered, evidence: "anthropics/claude-code#8210, " + claudeToolGuide},
	{on: messageBetween, message: claudeUnanswered, evidence: claudeToolGuide},
	{on: partBeforeResult, message: claudeUnanswered, evidence: claudeToolGuide},
	{on: resultsSplit, class: tolerated, evidence: replayProbes},
	{on: turnSplit, class: tolerated, evidence: replayProbes},
	{on: noCallTurn, message: claudeOrphan, evidence: "anthropics/claude-code#18947"},
	{on: wrongCallID, message: claudeOrphan, evidence: "anthropics/claude-code#18947"},
	{on: extraResult, message: claudeOrphan, evidence: "anthropics/claude-code#18947"},
	{on: resultBeforeCall, message: claudeOrphan, evidence: "anthropics/claude-code#18947"},
	{on: lateRepeat, message: claudeOrphan, evidence: "anthropics/claude-code#18947"},
	{on: secondResult, message: claudeDuplicate, evidence: "vectorize-io/hindsight#4250"},
	{on: resultInPlace, message: claudeDuplicate, evidence: "vectorize-io/hindsight#4250"},
	{on: resultInAssistant, message: "messages.{i}: `tool_result` blocks can only be in `user` messages", evidence: aegisProbes},
	{on: emptySignature, message: claudeSignature, evidence: "anthropics/anthropic-sdk-python#1598"},
	{on: changedSignature, message: claudeSignature, evidence: "anthropics/anthropic-sdk-python#1598"},
	{on: changedRedacted, message: "{dots}: Invalid `data` in `redacted_thinking` block", evidence: replayProbes},
	{on: thinkingRebound, models: claudeBinding, class: wire.Advice, evidence: "anomalyco/opencode#48637; refused by default only for accounts made since 2026-08-31"},
	{on: thinkingRepeated, message: claudeModified, evidence: claudeErrorGuide},
	{on: someThinkingLost, message: claudeModified, evidence: claudeErrorGuide},

	{on: foreignRole, message: `messages: Unexpected role "{name}". Allowed roles are "user" or "assistant".`, evidence: quoted},
	{on: foreignType, in: "tool_choice", message: claudeTag + "'auto', 'any', 'tool', 'none'", evidence: aegisProbes},
	{on: foreignType, in: "tools", message: claudeTag + "'custom', …", evidence: quoted},
	{on: foreignType, message: claudeTag + "'document', 'image', …", evidence: quoted},
	{on: foreignField, in: claudeTags, message: "{parent}.{in}.{name}: " + claudeExtra, evidence: replayProbes},
	{on: foreignField, message: "{dots}: " + claudeExtra, evidence: variantProbes},
	{on: unknownField, in: "request", names: "n seed user store logprobs frequency_penalty presence_penalty", message: "{dots}: " + claudeExtra, evidence: variantProbes},
	{on: unknownField, in: "user assistant", names: "name id refusal tool_calls function_call", message: "{dots}: " + claudeExtra, evidence: replayProbes},
	{on: unknownField, in: "tool_result", names: "name id", message: "{parent}.{in}.{name}: " + claudeExtra, evidence: replayProbes},
	{on: missingField, in: claudeTags, message: "{parent}.{in}.{name}: Field required", evidence: aegisProbes},
	{on: missingField, message: "{dots}: Field required", evidence: aegisProbes},
	{on: wrongType, names: "input", message: "{parent}.{in}.input: Input should be an object", evidence: replayProbes},
	{on: wrongType, names: "tool_choice", message: "tool_choice: Input should be an object", evidence: aegisProbes},
	{on: wrongType, names: "input_schema", message: claudeTool + ".input_schema: Input does not match the expected shape.", evidence: byRig},
	{on: wrongType, names: "content", in: "user assistant", message: "{dots}: Input should be a valid list", evidence: quoted},
	{on: wrongType, in: claudeTags, names: "content text thinking signature id name tool_use_id", message: "{parent}.{in}.{name}: Input should be a valid {type}", evidence: quoted},

	{on: idEmpty, message: claudeID, evidence: replayProbes},
	{on: idCharacters, allows: "_-", message: claudeID, evidence: replayProbes},
	{on: idRepeated, message: "{dots}: `tool_use` ids must be unique", evidence: "trycua/cua#524"},
	{on: nameCharacters, in: "tools", allows: "_-", message: claudeTool + ".name: String should match pattern '^[a-zA-Z0-9_-]{1,128}$'", evidence: "home-assistant/core#147760"},
	{on: nameEmpty, in: "tools", message: claudeTool + ".name: String should match pattern '^[a-zA-Z0-9_-]{1,128}$'", evidence: "home-assistant/core#147760"},
	{on: nameTooLong, in: "tools", limit: 128, message: claudeTool + ".name: String should have at most 128 characters", evidence: "anthropics/claude-code#96152"},
	{on: toolRepeated, message: "tools: Tool names must be unique.", evidence: replayProbes},
	{on: choiceUndeclared, message: "Tool '{name}' not found in provided tools", evidence: replayProbes},
	{on: choiceForced, models: claudeNoForcing, message: `tool_choice: type "tool" and "any" are not supported for this model.`, evidence: variantProbes},
	{on: forcedThinking, names: "enabled", message: claudeForced, evidence: claudeThinkGuide},

	{on: rootUntyped, in: claudeTools, message: claudeTool + ".input_schema.type: Field required", evidence: byRig},
	{on: rootNotObject, in: claudeTools, message: claudeTool + ".input_schema.type: Input should be 'object'", evidence: byRig},
	{on: rootUnion, in: claudeTools, names: "oneOf allOf anyOf", message: claudeTool + ".input_schema: input_schema does not support oneOf, allOf, or anyOf at the top level", evidence: "anthropics/claude-code#5319"},
	{on: notASchema, in: claudeTools, message: claudeTool + ".input_schema: JSON schema is invalid. It must match JSON Schema draft 2020-12 (https://json-schema.org/draft/2020-12). Learn more about tool use at https://docs.claude.com/en/docs/tool-use.", evidence: "anthropics/anthropic-sdk-java#241, anthropics/claude-code#86664"},
	{on: propertyKey, in: claudeTools, allows: "_.-", message: claudeTool + ".input_schema.properties: Property keys should match pattern '^[a-zA-Z0-9_.-]{1,64}$'", evidence: "n8n-io/n8n#30590, " + quoted},
	{on: objectOpen, in: inStrictTool, message: claudeTool + claudeOpen, evidence: aegisProbes},
	{on: objectOpen, in: inOutput, message: claudeFormat + claudeOpen, evidence: byGenai},
	{on: numberBounded, in: inStrictTool, message: claudeTool + claudeBounds, evidence: quoted},
	{on: numberBounded, in: inOutput, message: claudeFormat + claudeBounds, evidence: quoted},
	{on: arrayBounded, in: inStrictTool, message: claudeTool + claudeArray, evidence: quoted},
	{on: arrayBounded, in: inOutput, message: claudeFormat + claudeArray, evidence: "ghostlobster/memorize-everything#93, " + quoted},
	{on: strictKeyword, in: inStrictTool, names: "oneOf", message: claudeTool + claudeKeyword, evidence: quoted},
	{on: strictKeyword, in: inOutput, names: "oneOf", message: claudeFormat + claudeKeyword, evidence: quoted},
	{on: schemaBoolean, in: inStrictTool, message: claudeTool + ": For 'object' type, property 'properties' is not supported", evidence: byRig},
	{on: schemaRecursive, in: inStrictTool, message: claudeTool + claudeCircular, evidence: byRig},
	{on: schemaTooLarge, in: inStrictTool, names: "optional", limit: 23, message: claudeComplex, evidence: byRig},
	{on: schemaTooLarge, in: inStrictTool, names: "unions", limit: 15, message: claudeComplex, evidence: byRig},
	{on: strictTooMany, names: "tools", limit: 20, message: "Too many strict tools ({n}). The maximum number of strict tools supported is 20. Try reducing the number of tools marked as strict.", evidence: byRig},
	{on: strictTooMany, names: "optional", limit: 24, message: "Schemas contains too many optional parameters ({n}), which would make grammar compilation inefficient. Reduce the number of optional parameters in your tool schemas (limit: 24).", evidence: byRig},
	{on: strictTooMany, names: "unions", limit: 16, message: "Schemas contains too many parameters with union types ({n} parameters with type arrays or anyOf). This causes exponential compilation cost. Reduce the number of nullable or union-typed parameters (limit: 16 parameters with unions).", evidence: byRig},

	{on: emptyFailure, message: "{dots}.tool_result: content cannot be empty if `is_error` is true", evidence: quoted},
	{on: emptyText, message: "messages: text content blocks must be non-empty", evidence: "anthropics/claude-code#59812"},
	{on: blankText, message: "messages: text content blocks must contain non-whitespace text", evidence: "home-assistant/core#175637"},
	{on: emptyMessage, in: "user", message: "messages.{i}: user messages must have non-empty content", evidence: quoted},
	{on: systemFirst, message: "messages.0: use the top-level 'system' parameter for the initial system prompt…", evidence: aegisProbes},
	{on: systemAfter, names: "assistant", message: "messages.{i}: role 'system' must follow a 'user' message or an 'assistant' message ending in a server tool result; the directive-only form (content: [] with output_config) is accepted at any position", evidence: claudeSystemGuide},
	{on: systemBeforeUser, message: "messages.{i}: role 'system' must precede an 'assistant' message or end the array", evidence: claudeSystemGuide},
	{on: roleUnsupported, models: claudeNoSystem, names: "system", message: "role 'system' is not supported on this model", evidence: "anthropics/claude-code#61412"},
	{on: endsWithModel, models: claudeFrom46, message: "This model does not support assistant message prefill. The conversation must end with a user message.", evidence: claudeErrorGuide},
	{on: serverCallOpen, message: claudeServer + "without a corresponding `{name}_tool_result` block", evidence: claudeServerGuide},
	{on: serverToolGone, message: claudeServer + "but no `{name}` tool was provided", evidence: claudeServerGuide},
	{on: serverResultOrphan, message: "{dots}: unexpected `tool_use_id` found in `{name}_tool_result` blocks: {id}. Each `{name}_tool_result` block must have a corresponding `server_tool_use` block before it.", evidence: "anthropics/claude-code#84783"},

	{on: thinkingMode, models: claudeFrom47, names: "enabled", message: `"thinking.type.enabled" is not supported for this model. Use "thinking.type.adaptive" and "output_config.effort" to control thinking behavior.`, evidence: claudeErrorGuide},
	{on: thinkingMode, models: claudeTo45, names: "adaptive", message: "adaptive thinking is not supported on this model", evidence: claudeErrorGuide},
	{on: budgetOverLimit, in: "no-tools", message: claudeBudget, evidence: variantProbes},
	{on: budgetOverLimit, models: claudeHaiku45, message: claudeBudget, evidence: variantProbes},
	{on: budgetOverLimit, class: wire.Advice, evidence: claudeThinkGuide + "; a beta header for interleaved thinking lifts it"},
	{on: tooManyTokens, models: claude55, limit: 128_000, message: claudeCeiling, evidence: variantProbes},
	{on: tooManyTokens, models: claudeHaiku45, limit: 64_000, message: claudeCeiling, evidence: variantProbes},
	{on: samplingChanged, models: claudeFrom47, names: "temperature top_p top_k", message: "`{name}` is deprecated for this model.", evidence: claudeThinkGuide},
	{on: tooManyCacheMarks, limit: 4, message: "A maximum of 4 blocks with cache_control may be provided. Found {n}.", evidence: variantProbes},
	{on: bodyTooLarge, limit: 32 << 20, status: 413, message: "Request exceeds the maximum size", evidence: claudeErrorGuide + ", " + quoted},
	{on: tooManyMessages, limit: 100_000, class: wire.Broken, evidence: "the documentation of `messages` in anthropics/anthropic-sdk-go"},
}})

var (
	_ = file(dossier{provider: wire.ProviderVertex, api: wire.Anthropic, envelope: api.GoogleEnvelope, like: anthropicMessages})
	_ = file(dossier{provider: wire.ProviderBedrock, api: wire.Anthropic, envelope: api.AmazonEnvelope, like: anthropicMessages})
)
