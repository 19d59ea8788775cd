package rules

import "github.com/steptwo/steptwo/stub/wire"

const (
	chatUnanswered = "An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'. "
	chatMissingIDs = chatUnanswered + "The following tool_call_ids did not have response messages: {ids}"
	chatOrphan     = "Invalid parameter: messages with role 'tool' must be a response to a preceeding message with 'tool_calls'." //nolint:misspell // OpenAI's spelling
	chatUnknownID  = "Invalid parameter: 'tool_call_id' of '{id}' not found in 'tool_calls' of previous message."
	chatDuplicate  = "Invalid parameter: Duplicate value for 'tool_call_id' of '{id}', in messages[{first}] and messages[{i}]."
	outputOrphan   = "No tool call found for function call output with call_id {id}."
)

var openAIChat = file(dossier{provider: wire.ProviderOpenAI, api: wire.OpenAIChat, stances: []stance{
	{on: noResult, message: chatMissingIDs, param: "messages.[{next}].role", evidence: "sdcb/chats#132, BerriAI/litellm#10083"},
	{on: messageBetween, message: chatMissingIDs, param: "messages.[{i}].role", evidence: "sdcb/chats#132"},
	{on: turnSplit, message: chatMissingIDs, param: "messages.[{i}].role", evidence: "sdcb/chats#132"},
	{on: noCallTurn, message: chatOrphan, param: "messages.[{i}].role", evidence: "sdcb/chats#132, camel-ai/camel#3339"},
	{on: resultBeforeCall, message: chatOrphan, param: "messages.[{i}].role", evidence: "sdcb/chats#132"},
	{on: lateRepeat, message: chatOrphan, param: "messages.[{i}].role", evidence: "sdcb/chats#132"},
	{on: wrongCallID, message: chatUnknownID, param: "messages.[{i}].tool_call_id", evidence: "dapr/dapr-agents#145"},
	{on: extraResult, message: chatUnknownID, param: "messages.[{i}].tool_call_id", evidence: "dapr/dapr-agents#145"},
	{on: secondResult, message: chatDuplicate, param: "messages.[{i}].tool_call_id", evidence: "agno-agi/agno#5116"},
	{on: resultInPlace, message: chatDuplicate, param: "messages.[{i}].tool_call_id", evidence: "agno-agi/agno#5116"},
}})

var openAIResponses = file(dossier{provider: wire.ProviderOpenAI, api: wire.OpenAIResponses, stances: []stance{
	{on: noResult, message: "No tool output found for function call {id}.", param: "input", evidence: "Azure/azure-sdk-for-python#46092"},
	{on: resultInPlace, message: "No tool output found for function call {missing}.", param: "input", evidence: "Azure/azure-sdk-for-python#46092"},
	{on: noCallTurn, message: outputOrphan, param: "input", evidence: "microsoft/vscode#320060"},
	{on: wrongCallID, message: outputOrphan, param: "input", evidence: "microsoft/vscode#320060"},
	{on: extraResult, message: outputOrphan, param: "input", evidence: "microsoft/vscode#320060"},
	{on: itemWithoutThinking, message: "Item '{item}' of type 'function_call' was provided without its required 'reasoning' item: '{reasoning}'.", param: "input", evidence: "cline/cline#12242"},
	{on: thinkingAlone, message: "Item '{reasoning}' of type 'reasoning' was provided without its required following item.", param: "input", evidence: byPydantic + ", vercel/ai#7099"},
	{on: changedSignature, message: "The encrypted content {head}...{tail} could not be verified. Reason: Encrypted content could not be decrypted or parsed.", code: "invalid_encrypted_content", evidence: "openai/codex#8145, Wei-Shaw/sub2api#2863"},
	{on: unknownPrevious, message: "Previous response with id '{id}' not found.", param: "previous_response_id", code: "previous_response_not_found", evidence: byRig},
}})

var (
	_ = file(dossier{provider: wire.ProviderAzure, api: wire.OpenAIChat, like: openAIChat})
	_ = file(dossier{provider: wire.ProviderAzure, api: wire.OpenAIResponses, like: openAIResponses})
)
