package rules

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestThinking(t *testing.T) {
	onClaude := func(model, members string) string { return with(claudeWith(members, user), "sonnet-4-5", model) }
	onResponses := func(model, members string) string { return with(responsesWith(members, user), "gpt-5", model) }
	onChat := func(model, members string) string { return with(chatWith(members, user), "gpt-4.1", model) }
	const adaptive = `"thinking":{"type":"adaptive"}`
	plain, thinkingOff := request("", "contents", geminiUser), request(`"generationConfig":{"thinkingConfig":{"thinkingBudget":0}}`, "contents", geminiUser)
	for _, c := range []struct {
		address, body string
		want          Thinking
	}{
		{atAnthropic, onClaude("opus-4-6", adaptive), Thinking{Text: true, Signed: true}},
		{atAnthropic, onClaude("opus-4-7", ""), Thinking{}},
		{atAnthropic, onClaude("opus-4-7", adaptive), Thinking{Signed: true}},
		{atAnthropic, onClaude("sonnet-5", ""), Thinking{Signed: true}},
		{atAnthropic, onClaude("sonnet-5", `"thinking":{"type":"adaptive","display":"summarized"}`), Thinking{Text: true, Signed: true}},
		{atAnthropic, onClaude("sonnet-5", `"thinking":{"type":"disabled"}`), Thinking{}},
		{atResponses, onResponses("gpt-5-mini", ""), Thinking{Item: true}},
		{atResponses, onResponses("gpt-5.4-nano", ""), Thinking{}},
		{atResponses, onResponses("gpt-5.4", `"reasoning":{"effort":"low"}`), Thinking{Item: true}},
		{atResponses, onResponses("gpt-5.2-codex", ""), Thinking{Item: true}},
		{atGemini, plain, Thinking{OnCall: true}},
		{atGemini, thinkingOff, Thinking{}},
		{with(atGemini, "flash", "flash-lite"), plain, Thinking{}},
		{with(atGemini, "2.5", "3.5"), thinkingOff, Thinking{OnCall: true, Demanded: true}},
		{atOllama, onChat("qwen3.5:2b", ""), Thinking{Text: true}},
		{atOllama, onChat("qwen3", `"think":false`), Thinking{}},
		{atOllama, onChat("qwen3-coder", ""), Thinking{}},
		{atDeepSeek, onChat("deepseek-flash", ""), Thinking{Demanded: true, Text: true, Field: "reasoning_content"}},
	} {
		asked := caseOf(t, c.address, c.body)
		assert.Equal(t, c.want, asked.Profile.Thinking(asked.Request), "%s %s", c.address, c.body)
	}
}

func TestCallIDs(t *testing.T) {
	for address, want := range map[string]IDForm{
		atChat: {"call_", 24}, atMistral: {"", 9}, atOllama: {"call_", 8}, atClaude: {"tooluse_", 22},
		atGemini: {}, with(atGemini, "2.5", "3.5"): {"", 8}, with(atVertex, "2.5", "3.5"): {},
	} {
		assert.Equal(t, want, caseOf(t, address, "{}").Profile.CallIDs(), address)
	}
}
