package rules

import "testing"

func TestSettings(t *testing.T) {
	const refused = "bad-setting refused"
	budget := `"thinking":{"type":"enabled","budget_tokens":4096}`
	expectVerdicts(t, []verdict{
		{"too many tokens", atAnthropic, with(with(claudeWith("", user), "sonnet", "haiku"), "2048", "64001"), refused},
		{"default sampling", atAnthropic, with(claudeWith(`"temperature":1.0,"top_p":0.99`, user), "4-5", "5"), ""},
		{"sampling on an unknown model", atAnthropic, with(claudeWith(`"temperature":0`, user), "claude-sonnet-4-5", "house-model"), ""},
		{"a budget over the limit", atAnthropic, claudeWith(budget, user), refused},
		{"a budget that may be interleaved", atAnthropic, claudeWith(budget+`,"tools":[{"name":"f","input_schema":{"type":"object"}}]`, user), "bad-setting advice"},
		{"tools with an effort", atChat, with(chatWith(chatTools+`,"reasoning_effort":"low"`, user), "4.1", "5.4"), refused},
		{"tools with no effort", atChat, with(chatWith(chatTools, user), "4.1", "5.4"), ""},
		{"a deployment named like a model", atAzure, with(chatWith(chatTools, user), "4.1", "5.6"), ""},
		{"the old token limit", atChat, with(chatWith(`"max_tokens":9`, user), "4.1", "5"), refused},
	})
}
