package rules

import "github.com/steptwo/steptwo/stub/wire"

const (
	claudeUnanswered = "messages.{next}: `tool_use` ids were found without `tool_result` blocks immediately after: {ids}. Each `tool_use` block must have a corresponding `tool_result` block in the next message."
	claudeOrphan     = "{dots}: unexpected `tool_use_id` found in `tool_result` blocks: {id}. Each `tool_result` block must have a corresponding `tool_use` block in the previous message."
	claudeDuplicate  = "{dots}: each tool_use must have a single result. Found multiple `tool_result` blocks with id: {id}"
	claudeSignature  = "{dots}: Invalid `signature` in `thinking` block"
	claudeModified   = "messages.{i}.content.{j}: `thinking` or `redacted_thinking` blocks in the latest assistant message cannot be modified. These blocks must remain as they were in the original response."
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
	{on: thinkingRepeated, message: claudeModified, evidence: claudeErrorGuide},
	{on: someThinkingLost, message: claudeModified, evidence: claudeErrorGuide},
}})

var (
	_ = file(dossier{provider: wire.ProviderVertex, api: wire.Anthropic, like: anthropicMessages})
	_ = file(dossier{provider: wire.ProviderBedrock, api: wire.Anthropic, like: anthropicMessages})
)
