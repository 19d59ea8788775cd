package rules

import (
	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/stub/wire"
)

const (
	mistralOrder = "invalid_request_message_order"
	mistralCount = "Not the same number of function calls and responses"
	mistralRole  = "Unexpected role 'tool' after role '{previous}'"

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
}})

var _ = file(dossier{provider: wire.ProviderDeepSeek, api: wire.OpenAIChat, stances: []stance{
	{on: noResult, message: deepSeekUnanswered, code: deepSeekCode, evidence: "langgenius/dify#32222"},
	{on: messageBetween, message: deepSeekUnanswered, code: deepSeekCode, evidence: "langgenius/dify#32222"},
	{on: turnSplit, message: deepSeekUnanswered, code: deepSeekCode, evidence: "langgenius/dify#32222"},
	{on: noCallTurn, message: deepSeekOrphan, code: deepSeekCode, evidence: "itmisx/deepx-code#94"},
	{on: resultBeforeCall, message: deepSeekOrphan, code: deepSeekCode, evidence: "itmisx/deepx-code#94"},
	{on: callWithoutThinking, message: "The `reasoning_content` in the thinking mode must be passed back to the API.", code: deepSeekCode, evidence: "AgentiLoop/Agent#22, chatboxai/chatbox#3692"},
	{on: plainThinkingLost, class: wire.Broken, evidence: "https://api-docs.deepseek.com/guides/thinking_mode"},
}})

var _ = file(dossier{provider: wire.ProviderMoonshot, api: wire.OpenAIChat, envelope: api.ShortEnvelope, stances: []stance{
	{on: callWithoutThinking, models: kimiThinker, message: "thinking is enabled but reasoning_content is missing in assistant tool call message at index {i}", evidence: "continuedev/continue#11600, n8n-io/n8n#29142"},
	{on: plainThinkingLost, class: wire.Broken, evidence: "continuedev/continue#11600"},
}})

var _ = file(dossier{provider: wire.ProviderGroq, api: wire.OpenAIChat, envelope: api.ShortEnvelope, stances: []stance{
	{on: plainThinkingLost, class: tolerated, evidence: "it refuses reasoning_content: " + quoted},
}})
