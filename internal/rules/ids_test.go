package rules

import (
	"strings"
	"testing"
)

func TestIDs(t *testing.T) {
	const refused = "bad-call-id refused"
	chat, claude := chatWith(chatTools, user, chatCall, chatResult), claudeWith("", user, claudeCall, claudeResult)
	reasoning := `{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"x"}`
	expectVerdicts(t, []verdict{
		{"a doubtful length", atChat, with(chat, "c1", strings.Repeat("c", 41)), "bad-call-id advice"},
		{"Kimi's id on Anthropic", atAnthropic, with(claude, "c1", "functions.f:0"), refused},
		{"Kimi's id on Bedrock", atClaude, with(request(converseTools, "messages", converseUser, converseCall, converseReply), "c1", "functions.f:0"), ""},
		{"a space on Bedrock", atClaude, with(request(converseTools, "messages", converseUser, converseCall, converseReply), "c1", "c 1"), refused},
		{"an empty id on Anthropic", atAnthropic, with(claude, "c1", ""), refused},
		{"an id used again in a later turn", atAnthropic, claudeWith("", user, claudeCall, claudeResult, claudeCall, claudeResult), ""},
		{"a placeholder on Mistral", atMistral, with(chat, "c1", "call_REDACTED_1"), ""},
		{"a placeholder on Anthropic", atAnthropic, with(claude, "c1", "<id>"), ""},
		{"one item in two parts", atResponses, responsesWith("", user, `{"role":"assistant","id":"msg_1","content":[{"type":"output_text","text":"a"},{"type":"output_text","text":"b"}]}`, user), ""},
		{"encrypted reasoning", atResponses, responsesWith(`"store":false`, user, reasoning, finalAnswer, user), ""},
		{"reasoning under another prefix", atResponses, responsesWith("", user, with(reasoning, "rs_1", "think_1"), finalAnswer, user), "bad-item-id refused"},
	})
}
