package rules

import (
	"cmp"
	"slices"

	"github.com/steptwo/steptwo/stub/wire"
)

const (
	converseUnanswered = "Expected toolResult blocks at messages.{next}.content for the following Ids: {ids}"
	converseExcess     = "The number of toolResult blocks at messages.{i}.content exceeds the number of toolUse blocks of previous turn."
	fromModel          = "The model returned the following errors: "

	converseMust     = "1 validation error detected: Value '{name}' at '{members}' failed to satisfy constraint: Member must "
	converseNotEmpty = "1 validation error detected: Value at '{members}' failed to satisfy constraint: Member must have length greater than or equal to 1"
	converseTooLong  = converseMust + "have length less than or equal to 64"
	converseBlank    = "The text field in the ContentBlock object at {dots} is blank. Add text to the text field, and try again."
	converseGuide    = "the types of aws/aws-sdk-go-v2/service/bedrockruntime"
)

var _ = file(dossier{provider: wire.ProviderBedrock, api: wire.Bedrock, stances: append([]stance{
	{on: noResult, message: converseUnanswered, evidence: "genkit-ai/aws-bedrock-js-plugin#664"},
	{on: wrongCallID, message: converseUnanswered, evidence: "genkit-ai/aws-bedrock-js-plugin#664"},
	{on: resultInPlace, message: converseUnanswered, evidence: "genkit-ai/aws-bedrock-js-plugin#664"},
	{on: messageBetween, message: converseUnanswered, evidence: "genkit-ai/aws-bedrock-js-plugin#664"},
	{on: resultsSplit, message: converseUnanswered, evidence: "camel-ai/camel#3954"},
	{on: noCallTurn, message: converseExcess, evidence: "strands-agents/harness-sdk#1435"},
	{on: extraResult, message: converseExcess, evidence: "strands-agents/harness-sdk#1435"},
	{on: secondResult, message: converseExcess, evidence: "strands-agents/harness-sdk#1435"},
	{on: lateRepeat, message: converseExcess, evidence: "strands-agents/harness-sdk#1435"},
	{on: resultBeforeCall, message: converseExcess, evidence: "strands-agents/harness-sdk#1435"},

	{on: wrongType, names: "input", got: "null", message: "The value at {dots} is empty.", evidence: quoted},
	{on: wrongType, names: "input json", message: "The format of the value at {dots} is invalid. Provide a json object for the field and try again.", evidence: quoted},
	{on: wrongType, names: "content system toolChoice", class: wire.Broken, evidence: converseGuide},
	{on: foreignRole, names: "tool function model developer", message: converseMust + "satisfy enum value set: [user, assistant]", evidence: quoted},
	{on: foreignRole, class: wire.Broken, evidence: converseGuide},
	{on: missingField, class: wire.Broken, evidence: converseGuide},
	{on: emptyValue, names: "description tools", message: converseNotEmpty, evidence: "BerriAI/litellm#24668"},
	{on: idEmpty, message: converseNotEmpty, evidence: "run-llama/llama_index#22775, whose pattern takes no empty id"},
	{on: idCharacters, allows: "_.:-", message: converseMust + "satisfy regular expression pattern: [a-zA-Z0-9_.:-]+", evidence: "run-llama/llama_index#22775"},
	{on: idTooLong, limit: 64, message: converseTooLong, evidence: "openclaw/openclaw#12892"},
	{on: nameEmpty, message: converseNotEmpty, evidence: "BerriAI/litellm#24668"},
	{on: nameCharacters, allows: "_-", message: converseMust + "satisfy regular expression pattern: [a-zA-Z0-9_-]+", evidence: "BerriAI/litellm#24668, run-llama/llama_index#22775"},
	{on: nameTooLong, limit: 64, message: converseTooLong, evidence: "openclaw/openclaw#12892"},
	{on: toolRepeated, message: "The tool {name} is already defined at toolConfig.tools.{i}.", evidence: quoted},
	{on: toolsUndeclared, message: "The toolConfig field must be defined when using toolUse and toolResult content blocks.", evidence: "vxcontrol/pentagi#196, " + paigasusProbes},

	{on: emptyText, in: "user", message: converseBlank, evidence: paigasusProbes},
	{on: emptyMessage, message: "The content field in the Message object at messages.{i} is empty. Add a ContentBlock object to the content field and try again.", evidence: "earendil-works/pi#3443, archestra-ai/archestra#4220"},
	{on: blankSystem, message: "The system field can't be blank.", evidence: paigasusProbes},
	{on: emptyFailure, message: "The content field at {dots}.toolResult cannot be empty when status value is error.", evidence: "aws-samples/sample-multi-agent-orchestration-chat-on-agentcore#15"},
	{on: opensWithModel, models: userFirst, message: "A conversation must start with a user message. Try again with a conversation that starts with a user message.", evidence: paigasusProbes},
	{on: systemFirst, class: wire.Advice, evidence: converseGuide},
	{on: textBesideResult, models: llama, message: "messages.{i}.content: Conversation blocks and tool result blocks cannot be provided in the same turn.", evidence: "strands-agents/harness-sdk#1223"},
	{on: partBeforeResult, models: claude, class: wire.Advice, evidence: claudeToolGuide + ", which is about Anthropic's own API"},
	{on: forcedThinking, models: claude, names: "enabled", message: fromModel + claudeForced, evidence: "pydantic/pydantic-ai#3092, strands-agents/sdk-typescript#798"},
}, relayed(
	changedSignature, changedRedacted, emptyText, blankText, endsWithModel, rootUnion,
	thinkingMode, samplingChanged, choiceForced,
)...)})

// relayed returns Anthropic's refusals of these faults as Converse passes them on from Claude.
func relayed(faults ...*fault) (stances []stance) {
	for _, s := range anthropicMessages.stances {
		if slices.Contains(faults, s.on) {
			s.models, s.message = cmp.Or(s.models, claude), fromModel+s.message
			stances = append(stances, s)
		}
	}
	return stances
}
