package rules

import (
	"strings"
	"testing"
)

func TestTools(t *testing.T) {
	tool := `{"type":"function","function":{"name":"f"}}`
	many := `"tools":[` + strings.Repeat(tool+",", 128) + tool + `]`
	forced := `"tools":[{"name":"f","input_schema":{"type":"object"}}],"tool_choice":{"type":"any"}`
	expectVerdicts(t, []verdict{
		{"a replayed name", atChat, chatWith(chatTools, user, with(chatCall, `"f"`, `"multi_tool_use.parallel"`), chatResult), "bad-tool-name refused"},
		{"a replayed name on Anthropic", atAnthropic, claudeWith("", user, with(claudeCall, `"f"`, `"a.b"`), claudeResult), ""},
		{"a name in both places", atChat, with(chatWith(chatTools, user, chatCall, chatResult), `"f"`, `"a.b"`), "bad-tool-name refused"},
		{"a name of 128", atChat, with(chatWith(chatTools, user), `"f"`, `"`+strings.Repeat("f", 128)+`"`), ""},
		{"a dot on Gemini", atGemini, request(`"tools":[{"functionDeclarations":[{"name":"a.b:c"}]}]`, "contents", geminiUser), ""},
		{"too many", atChat, chatWith(many, user), "duplicate-tool advice, bad-tool-list refused"},
		{"a long description on Azure", atAzure, chatWith(with(chatTools, `"f"`, `"f","description":"`+strings.Repeat("d", 1025)+`"`), user), "bad-tool-list advice"},
		{"parallel calls without tools", atChat, chatWith(`"parallel_tool_calls":false`, user), "bad-tool-choice refused"},
		{"a choice without tools on Responses", atResponses, responsesWith(`"tool_choice":"auto"`, user), ""},
		{"an undeclared choice on a lenient host", atGeneric, chatWith(chatTools+`,"tool_choice":{"type":"function","function":{"name":"g"}}`, user), "bad-tool-choice broken"},
		{"forcing a model that cannot be", atAnthropic, with(claudeWith(forced, user), "4-5", "5-5"), "bad-tool-choice refused"},
		{"forcing with thinking through Converse", with(atClaude, "5-5", "4-5"), request(with(converseTools, `{"tools"`, `{"toolChoice":{"any":{}},"tools"`)+`,"additionalModelRequestFields":{"thinking":{"type":"enabled","budget_tokens":1024}}`, "messages", converseUser), "bad-tool-choice refused"},
		{"forcing with adaptive thinking", atAnthropic, with(claudeWith(forced+`,"thinking":{"type":"adaptive"}`, user), "4-5", "4-6"), ""},
	})
}
