package rules

import "github.com/steptwo/steptwo/stub/wire"

const (
	converseUnanswered = "Expected toolResult blocks at messages.{next}.content for the following Ids: {ids}"
	converseExcess     = "The number of toolResult blocks at messages.{i}.content exceeds the number of toolUse blocks of previous turn."
	fromModel          = "The model returned the following errors: "
	blockAt            = "messages.{i}.content.{j}"
)

var _ = file(dossier{provider: wire.ProviderBedrock, api: wire.Bedrock, stances: []stance{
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
	{on: partBeforeResult, models: claude, message: fromModel + claudeUnanswered, evidence: claudeToolGuide},
	{on: changedSignature, models: claude, message: fromModel + claudeSignature, evidence: "anthropics/anthropic-sdk-python#1598"},
}})
