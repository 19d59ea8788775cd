package rules

import (
	"strings"

	"github.com/steptwo/steptwo/stub/wire"
)

const (
	chatUnanswered = "An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'. "
	chatMissingIDs = chatUnanswered + "The following tool_call_ids did not have response messages: {ids}"
	chatOrphan     = "Invalid parameter: messages with role 'tool' must be a response to a preceeding message with 'tool_calls'." //nolint:misspell // OpenAI's spelling
	chatUnknownID  = "Invalid parameter: 'tool_call_id' of '{id}' not found in 'tool_calls' of previous message."
	chatDuplicate  = "Invalid parameter: Duplicate value for 'tool_call_id' of '{id}', in messages[{first}] and messages[{i}]."
	outputOrphan   = "No tool call found for function call output with call_id {id}."

	openAIMissing  = "Missing required parameter: '{path}'."
	openAIUnknown  = "Unknown parameter: '{path}'."
	openAIType     = "Invalid type for '{path}': expected {want}, but got {got} instead."
	openAINull     = "Invalid value for 'content': expected a string, got null."
	openAINoItems  = "Invalid '{path}': empty array. Expected an array with minimum length 1, but got an empty array instead."
	openAINoText   = "Invalid '{path}': empty string. Expected a string with minimum length 1, but got an empty string instead."
	openAITooLong  = "Invalid '{path}': string too long. Expected a string with maximum length {limit}, but got a string with length {n} instead."
	openAIPattern  = "Invalid '{path}': string does not match pattern. Expected a string that matches the pattern '^[a-zA-Z0-9_-]+$'."
	openAIItemID   = "Invalid '{path}': '{name}'. Expected an ID that "
	openAIOnlyWith = "Invalid value for '{name}': '{name}' is only allowed when '{list}' are specified."
	openAISupports = "Invalid value: '{name}'. Supported values are: "
	openAIRole     = "Unsupported value: '{path}' does not support '{name}' with this model."
	openAIEffort   = "Function tools with reasoning_effort are not supported for {model} in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'."
	openAIUnion    = "schema must have type 'object' and not have 'oneOf'/'anyOf'/'allOf'/'enum'/'const'/'not' at the top level."

	chatRoles     = "user assistant system developer tool"
	openAIUnions  = "oneOf anyOf allOf enum const not"
	openAIStrict  = inStrictTool + " " + inStrictOutput
	openAIChecked = inTool + " " + openAIStrict
)

// openAISchemas holds what both APIs say of schemas. Each refusal is filed
// twice, since tools and output formats begin their messages differently.
var openAISchemas = func() (filed []stance) {
	for _, s := range []stance{
		{on: rootNotObject, in: openAIChecked, message: `schema must be a JSON Schema of 'type: "object"', got 'type: "{name}"'.`, evidence: "chatanywhere/GPT_API_free#403"},
		{on: rootUntyped, in: openAIStrict, names: "filled", message: `schema must be a JSON Schema of 'type: "object"', got 'type: "None"'.`, evidence: "chatanywhere/GPT_API_free#403"},
		{on: rootUntyped, in: inTool, names: "filled", class: wire.Advice, evidence: "chatanywhere/GPT_API_free#403"},
		{on: rootUnion, in: openAIChecked, names: openAIUnions, message: openAIUnion, evidence: "langchain-ai/langchainjs#9804"},
		{on: rootBare, in: inTool, class: wire.Advice, evidence: "spring-projects/spring-ai#4776; may vary by model"},
		{on: arrayWithoutItems, in: openAIChecked, message: "In context={context}, array schema missing items.", evidence: "ogx-ai/ogx#3004"},
		{on: objectOpen, in: openAIStrict, message: "In context={context}, 'additionalProperties' is required to be supplied and to be false.", evidence: "spring-projects/spring-ai#6865"},
		{on: propertyOptional, in: openAIStrict, message: "In context={context}, 'required' is required to be supplied and to be an array including every key in properties. Missing '{name}'.", evidence: byMirascope},
		{on: schemaUntyped, in: openAIStrict, message: "In context={context}, schema must have a 'type' key.", evidence: quoted},
		{on: strictKeyword, in: openAIStrict, names: "allOf", message: "In context={context}, '{name}' is not permitted.", evidence: "makenotion/notion-mcp-server#102, " + openAIStrictGuide},
		{on: strictKeyword, in: openAIStrict, names: "oneOf not if then else", class: wire.Advice, evidence: openAIStrictGuide},
		{on: schemaTooLarge, in: openAIStrict, names: "properties", limit: 5000, class: wire.Advice, evidence: openAIStrictGuide},
		{on: schemaTooLarge, in: openAIStrict, names: "levels", limit: 10, class: wire.Advice, evidence: openAIStrictGuide},
		{on: schemaTooLarge, in: openAIStrict, names: "enum", limit: 1000, class: wire.Advice, evidence: openAIStrictGuide},
		{on: schemaTooLarge, in: openAIStrict, names: "characters", limit: 120_000, class: wire.Advice, evidence: openAIStrictGuide},
	} {
		if s.class != "" {
			filed = append(filed, s)
			continue
		}
		tool, output := s, s
		tool.in, tool.message = strings.TrimSuffix(s.in, " "+inStrictOutput), "Invalid schema for function '{tool}': "+s.message
		tool.param, tool.code = "{path}", "invalid_function_parameters"
		output.in, output.message, output.param = inStrictOutput, "Invalid schema for response_format '{tool}': "+s.message, "{path}"
		filed = append(filed, tool, output)
	}
	return filed
}()

var openAIChat = file(dossier{provider: wire.ProviderOpenAI, api: wire.OpenAIChat, stances: append([]stance{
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

	{on: legacyAnswer, message: chatMissingIDs, param: "messages.[{i}].role", evidence: "sdcb/chats#132"},
	{on: currentAnswer, message: chatOrphan, param: "messages.[{i}].role", evidence: "sdcb/chats#132"},
	{on: choiceOfOther, message: openAIOnlyWith, param: "{name}", evidence: quoted},

	{on: missingField, names: "tool_call_id", message: "Missing parameter 'tool_call_id': messages with role 'tool' must have a 'tool_call_id'", param: "messages.[{i}].tool_call_id", evidence: "HemulGM/DelphiOpenAI#54"},
	{on: missingField, names: "name", in: "function-message", message: "Missing parameter 'name': messages with role 'function' must have a 'name'.", param: "messages.[{i}].name", evidence: "open-compass/T-Eval#66"},
	{on: missingField, names: "content", in: "tool", message: openAINull, param: "messages.[{i}].content", evidence: "run-llama/llama_index#17921"},
	{on: missingField, names: "type function id name arguments role messages", message: openAIMissing, param: "{path}", code: "missing_required_parameter", evidence: "langchain-ai/langgraphjs#506, recorded by crewAIInc/crewAI"},
	{on: wrongType, names: "content", got: "null", in: "assistant tool", message: openAINull, param: "messages.[{i}].content", evidence: "run-llama/llama_index#17921"},
	{on: wrongType, names: "content", got: "object number boolean", message: "Invalid type for '{path}': expected one of a string or array of objects, but got {got} instead.", param: "{path}", code: "invalid_type", evidence: quoted},
	{on: wrongType, names: "arguments", message: openAIType, param: "{path}", code: "invalid_type", evidence: "aaif-goose/goose-mobile#20"},
	{on: emptyValue, names: "tool_calls messages", message: openAINoItems, param: "{path}", code: "empty_array", evidence: "openai/openai-node#1341, recorded by envoyproxy/ai-gateway"},
	{on: emptyValue, names: "tools", class: wire.Advice, evidence: "old refusals " + quoted},
	{on: foreignField, in: "request", message: openAIUnknown, param: "{path}", code: "unknown_parameter", evidence: quoted},
	{on: foreignRole, message: openAISupports + "'system', 'assistant', 'user', 'function', 'tool', and 'developer'.", param: "{path}", code: "invalid_value", evidence: quoted},
	{on: foreignType, in: chatRoles, message: openAISupports + "'text', 'image_url', 'input_audio', 'refusal', 'audio', and 'file'.", param: "{path}", code: "invalid_value", evidence: quoted},
	{on: foreignType, in: "tool_choice", message: openAISupports + "'none', 'auto', and 'required'.", param: "tool_choice", code: "invalid_value", evidence: quoted},

	{on: idTooLong, limit: 64, message: openAITooLong, param: "{path}", code: "string_above_max_length", evidence: "openclaw/openclaw#875, vercel/ai#8132"},
	{on: idTooLong, limit: 40, class: wire.Advice, evidence: "vercel/ai#8132; longer ids passed in 2026-07"},
	{on: nameCharacters, allows: "_-", message: openAIPattern, param: "{path}", code: "invalid_value", evidence: "run-llama/llama_index#16093, mcp-use/mcp-use#94"},
	{on: nameEmpty, message: openAINoText, param: "{path}", code: "empty_string", evidence: quoted},
	{on: nameTooLong, in: "tools", limit: 128, message: openAITooLong, param: "{path}", code: "string_above_max_length", evidence: nameProbes},
	{on: tooManyTools, limit: 128, message: "Invalid 'tools': array too long. Expected an array with maximum length 128, but got an array with length {n} instead.", param: "tools", code: "array_above_max_length", evidence: "0x4m4/hexstrike-ai#29; last seen 2025-08"},
	{on: choiceWithoutTools, message: openAIOnlyWith, param: "{name}", evidence: "openai/swarm#30, camel-ai/camel#3706"},
	{on: choiceUndeclared, in: "forced", message: "Invalid value for 'tool_choice': no function named '{name}' was specified in the 'tools' parameter", param: "tool_choice", evidence: quoted},

	{on: imageInResult, models: gpt4o, message: "Invalid 'messages[{i}]'. Image URLs are only allowed for messages with role 'user', but this message with role 'tool' contains an image URL.", param: "messages[{i}]", code: "invalid_value", evidence: quoted},
	{on: roleUnsupported, models: o3, names: "function", message: openAIRole, param: "{path}", code: "unsupported_value", evidence: "TheR1D/shell_gpt#717"},
	{on: roleUnsupported, models: reasoners, names: "function", class: wire.Advice, evidence: "TheR1D/shell_gpt#717, which is about o3"},
	{on: roleUnsupported, models: o1Mini, names: "system developer", message: openAIRole, param: "{path}", code: "unsupported_value", evidence: byPydantic},
	{on: toolsWithReasoning, models: gpt54And55, names: "set", message: openAIEffort, param: "reasoning_effort", evidence: "pipecat-ai/pipecat#4043"},
	{on: toolsWithReasoning, models: gpt56, message: openAIEffort, param: "reasoning_effort", evidence: "BerriAI/litellm#34569"},
	{on: settingRefused, models: reasoners, names: "max_tokens", message: "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.", param: "max_tokens", code: "unsupported_parameter", evidence: "recorded by envoyproxy/ai-gateway"},
}, openAISchemas...)})

var openAIResponses = file(dossier{provider: wire.ProviderOpenAI, api: wire.OpenAIResponses, stances: append([]stance{
	{on: noResult, message: "No tool output found for function call {id}.", param: "input", evidence: "Azure/azure-sdk-for-python#46092"},
	{on: resultInPlace, message: "No tool output found for function call {missing}.", param: "input", evidence: "Azure/azure-sdk-for-python#46092"},
	{on: noCallTurn, message: outputOrphan, param: "input", evidence: "microsoft/vscode#320060"},
	{on: wrongCallID, message: outputOrphan, param: "input", evidence: "microsoft/vscode#320060"},
	{on: extraResult, message: outputOrphan, param: "input", evidence: "microsoft/vscode#320060"},
	{on: itemWithoutThinking, message: "Item '{item}' of type 'function_call' was provided without its required 'reasoning' item: '{reasoning}'.", param: "input", evidence: "cline/cline#12242"},
	{on: thinkingAlone, message: "Item '{reasoning}' of type 'reasoning' was provided without its required following item.", param: "input", evidence: byPydantic + ", vercel/ai#7099"},
	{on: changedSignature, message: "The encrypted content {head}...{tail} could not be verified. Reason: Encrypted content could not be decrypted or parsed.", code: "invalid_encrypted_content", evidence: "openai/codex#8145, Wei-Shaw/sub2api#2863"},
	{on: unknownPrevious, message: "Previous response with id '{id}' not found.", param: "previous_response_id", code: "previous_response_not_found", evidence: byRig},

	{on: missingField, names: "name call_id arguments output", message: openAIMissing, param: "{path}", code: "missing_required_parameter", evidence: "microsoft/vscode-copilot-release#11157, " + openAISpec},
	{on: wrongType, names: "arguments output", message: openAIType, param: "{path}", code: "invalid_type", evidence: openAISpec},
	{on: emptyValue, names: "id", message: "Invalid '{path}': ''. Expected an ID that contains letters, numbers, underscores, or dashes, but this value contained additional characters.", param: "{path}", code: "invalid_value", evidence: "langchain-ai/langchainjs#11044"},
	{on: foreignField, in: "request function_call function_call_output reasoning input_text output_text " + chatRoles, message: openAIUnknown, param: "{path}", code: "unknown_parameter", evidence: quoted},
	{on: unknownField, names: "status", in: "reasoning", message: openAIUnknown, param: "{path}", code: "unknown_parameter", evidence: quoted},
	{on: unknownField, names: "parsed_arguments", in: "function_call", message: openAIUnknown, param: "{path}", code: "unknown_parameter", evidence: quoted},
	{on: foreignRole, message: openAISupports + "'assistant', 'system', 'developer', and 'user'.", param: "input[{i}]", code: "invalid_value", evidence: quoted},
	{on: unknownType, names: "input_text", in: "assistant", message: openAISupports + "'output_text' and 'refusal'.", param: "input[{i}].content[{j}]", code: "invalid_value", evidence: quoted},
	{on: foreignType, in: "function_call_output " + chatRoles, message: openAISupports + "'input_text', 'input_image', 'output_text', 'refusal', 'input_file', 'computer_screenshot', and 'summary_text'.", param: "{path}", code: "invalid_value", evidence: quoted},
	{on: foreignType, in: "tool_choice", message: openAISupports + "'none', 'auto', and 'required'.", param: "tool_choice", code: "invalid_value", evidence: quoted},

	{on: idEmpty, message: openAINoText, param: "{path}", code: "empty_string", evidence: "BigPizzaV3/CodexPlusPlus#315, " + openAISpec},
	{on: idTooLong, limit: 64, message: openAITooLong, param: "{path}", code: "string_above_max_length", evidence: "AnswerDotAI/fastllm#45, " + openAISpec},
	{on: itemPrefix, message: openAIItemID + "begins with '{prefix}'.", param: "{path}", code: "invalid_value", evidence: "nodetool-ai/nodetool#4252"},
	{on: itemCharacters, allows: "_-", message: openAIItemID + "contains letters, numbers, underscores, or dashes, but this value contained additional characters.", param: "{path}", code: "invalid_value", evidence: "langchain-ai/langchainjs#11044"},
	{on: itemRepeated, message: "Duplicate item found with id {name}. Remove duplicate items from your input and try again.", param: "input", evidence: "microsoft/vscode#321977, vercel/ai#7883, vercel/ai#15492"},
	{on: itemNotStored, status: 404, message: "Item with id '{name}' not found. Items are not persisted when `store` is set to false. Try again with `store` set to true, or remove this item from your input.", param: "input", evidence: "anomalyco/opencode#7724"},
	{on: nameCharacters, allows: "_-", message: openAIPattern, param: "{path}", code: "invalid_value", evidence: quoted},
	{on: nameEmpty, message: openAINoText, param: "{path}", code: "empty_string", evidence: openAISpec},
	{on: nameTooLong, limit: 128, message: openAITooLong, param: "{path}", code: "string_above_max_length", evidence: openAISpec},
	{on: choiceUndeclared, in: "forced", message: "Tool choice '{name}' not found in 'tools' parameter.", param: "tool_choice", evidence: quoted},
	{on: resultTooLong, limit: 10 << 20, message: "Invalid 'input[{i}].output': string too long. Expected a string with maximum length {limit}, but got a string with length {n} instead.", param: "input[{i}].output", code: "string_above_max_length", evidence: openAISpec + ", " + quoted},
	{on: rootUnion, in: inTool, names: openAIUnions, class: wire.Advice, evidence: "reported both refused and accepted"},
}, openAISchemas...)})

var (
	_ = file(dossier{provider: wire.ProviderAzure, api: wire.OpenAIChat, like: openAIChat, deployments: true, stances: []stance{
		{on: longDescription, limit: 1024, class: wire.Advice, evidence: "langchain-ai/open_deep_research#80; last seen 2025-04"},
	}})
	_ = file(dossier{provider: wire.ProviderAzure, api: wire.OpenAIResponses, like: openAIResponses, deployments: true})
)
