package rules

import (
	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/stub/wire"
)

const (
	mistralOrder = "invalid_request_message_order"
	mistralCount = "Not the same number of function calls and responses"
	mistralRole  = "Unexpected role 'tool' after role '{previous}'"

	groqToolType = "code=400, message=tools[{i}].type must be one of [function, mcp], type=invalid_request_error"

	deepSeekCode       = "invalid_request_error"
	deepSeekUnanswered = chatUnanswered + "(insufficient tool messages following tool_calls message)"
	deepSeekOrphan     = "Messages with role 'tool' must be a response to a preceding message with 'tool_calls'"
)

var _ = file(dossier{provider: wire.ProviderMistral, api: wire.OpenAIChat, envelope: api.FlatEnvelope, stances: []stance{
	{on: noResult, message: mistralCount, kind: mistralOrder, code: "3230", evidence: "NousResearch/hermes-agent#11722, " + mistralValidator},
	{on: extraResult, message: mistralCount, kind: mistralOrder, code: "3230", evidence: mistralValidator},
	{on: secondResult, message: mistralCount, kind: mistralOrder, code: "3230", evidence: mistralValidator},
	{on: turnSplit, message: mistralCount, kind: mistralOrder, code: "3230", evidence: mistralValidator},
	{on: noCallTurn, message: mistralRole, kind: mistralOrder, code: "3230", evidence: "charmbracelet/crush#279, " + mistralValidator},
	{on: resultBeforeCall, message: mistralRole, kind: mistralOrder, code: "3230", evidence: mistralValidator},
	{on: messageBetween, message: mistralRole, kind: mistralOrder, code: "3230", evidence: mistralValidator},
	{on: wrongCallID, message: "Unexpected tool call id {id} in tool results", kind: mistralOrder, code: "3230", evidence: mistralValidator},
	{on: resultInPlace, message: "Duplicate tool call id {id} in tool results", kind: mistralOrder, code: "3230", evidence: mistralValidator},

	{on: idNotIssued, message: "Tool call id was {name} but must be a-z, A-Z, 0-9, with a length of 9.", kind: "invalid_function_call", code: "3280", evidence: "nearai/ironclaw#1241, " + mistralValidator},
	{on: systemAfter, names: "assistant tool", message: "Unexpected role 'system' after role '{name}'", kind: mistralOrder, code: "3230", evidence: mistralValidator},
	{on: endsWithModel, message: "Expected last role User or Tool (or Assistant with prefix True) for serving but got assistant", kind: mistralOrder, code: "3230", evidence: "0xPlaygrounds/rig#1130, " + mistralValidator},
	{on: foreignField, in: chatRoles, status: 422, message: "Extra inputs are not permitted", kind: "extra_forbidden", param: "{path}", evidence: quoted},
	{on: unknownType, in: "tool", names: "web_search", status: 422, message: "Input should be 'function'", kind: "enum", param: "{path}", evidence: byGenai},
	{on: foreignType, names: "any", class: tolerated, evidence: byRig},
	{on: wrongType, names: "arguments", got: "object", class: tolerated, evidence: "a refusal is not confirmed here"},
}})

var _ = file(dossier{provider: wire.ProviderDeepSeek, api: wire.OpenAIChat, stances: []stance{
	{on: noResult, message: deepSeekUnanswered, code: deepSeekCode, evidence: "langgenius/dify#32222"},
	{on: messageBetween, message: deepSeekUnanswered, code: deepSeekCode, evidence: "langgenius/dify#32222"},
	{on: turnSplit, message: deepSeekUnanswered, code: deepSeekCode, evidence: "langgenius/dify#32222"},
	{on: noCallTurn, message: deepSeekOrphan, code: deepSeekCode, evidence: "itmisx/deepx-code#94"},
	{on: resultBeforeCall, message: deepSeekOrphan, code: deepSeekCode, evidence: "itmisx/deepx-code#94"},
	{on: callWithoutThinking, message: "The `reasoning_content` in the thinking mode must be passed back to the API.", code: deepSeekCode, evidence: "AgentiLoop/Agent#22, chatboxai/chatbox#3692"},
	{on: earlierUnreasoned, class: wire.Advice, evidence: "https://api-docs.deepseek.com/guides/thinking_mode, anomalyco/opencode#24722"},
	{on: plainThinkingLost, class: wire.Broken, evidence: "https://api-docs.deepseek.com/guides/thinking_mode"},

	{on: forcedThinking, message: "Thinking mode does not support this tool_choice", code: deepSeekCode, evidence: byRig},
}})

var _ = file(dossier{provider: wire.ProviderMoonshot, api: wire.OpenAIChat, envelope: api.ShortEnvelope, stances: []stance{
	{on: callWithoutThinking, models: kimiThinker, message: "thinking is enabled but reasoning_content is missing in assistant tool call message at index {i}", evidence: "continuedev/continue#11600, n8n-io/n8n#29142"},
	{on: plainThinkingLost, class: wire.Broken, evidence: "continuedev/continue#11600"},
}})

var _ = file(dossier{provider: wire.ProviderGroq, api: wire.OpenAIChat, envelope: api.ShortEnvelope, stances: []stance{
	{on: plainThinkingLost, class: tolerated, evidence: "it refuses reasoning_content: " + quoted},

	{on: foreignField, in: chatRoles, message: "'messages.{i}' : for 'role:{in}' the following must be satisfied[('messages.{i}' : property '{name}' is unsupported)]", evidence: quoted},
	{on: unknownType, in: "tool", names: "visit_website", message: groqToolType, evidence: byGenai},
	{on: unknownType, models: groqCompound, in: "tool", names: "browser_search", message: groqToolType, evidence: byGenai},
	{on: tooManyTools, limit: 128, message: "'tools' : maximum number of items is 128", evidence: "gsd-build/gsd-2#4376"},
	{on: toolsRefused, models: groqCompound, message: "`tool calling` is not supported with this model", param: "tool calling", evidence: byGenai},
}})

var _ = file(dossier{provider: wire.ProviderDeepSeek, api: wire.OpenAIResponses, stances: []stance{
	{on: noResult, message: "No tool output found for tool call {id}.", code: deepSeekCode, evidence: byPydantic},
	{on: itemBetween, message: "No tool output found for tool call {id}.", code: deepSeekCode, evidence: byPydantic},
}})

// Gateways and compatible hosts take other APIs' extras, each its own choice of them.
var extras = []stance{
	{on: ignoredField, class: tolerated, evidence: "recorded by charmbracelet/fantasy"},
	{on: looseType, class: tolerated, evidence: "recorded by activeagents/activeagent"},
}

var (
	_ = file(dossier{provider: wire.ProviderOpenRouter, api: wire.OpenAIChat, envelope: api.NumberedEnvelope, stances: extras})
	_ = file(dossier{provider: wire.ProviderOpenRouter, api: wire.OpenAIResponses, stances: extras})
	_ = file(dossier{provider: wire.ProviderGeneric, api: wire.OpenAIChat, stances: extras})
	_ = file(dossier{provider: wire.ProviderGeneric, api: wire.OpenAIResponses, stances: extras})
)
