package rules

import "testing"

func TestContent(t *testing.T) {
	mixed := request(converseTools, "messages", converseUser, converseCall, with(converseReply, `]}}]`, `]}},{"text":"More"}]`))
	expectVerdicts(t, []verdict{
		{"a space beside a call", atAnthropic, claudeWith("", user, with(claudeCall, `[{`, `[{"type":"text","text":" "},{`), claudeResult), ""},
		{"an empty earlier turn", atAnthropic, claudeWith("", user, `{"role":"assistant","content":[]}`, user), ""},
		{"an empty result", atAnthropic, claudeWith("", user, claudeCall, with(claudeResult, `"ok"`, `""`)), ""},
		{"an empty user string", atAnthropic, claudeWith("", with(user, "Hi", "")), "empty-content refused"},
		{"an empty user string on Chat", atChat, chatWith("", with(user, "Hi", "")), ""},
		{"empty narration through Converse", atClaude, request(converseTools, "messages", converseUser, with(converseCall, `[{`, `[{"text":""},{`), converseReply), "empty-content refused"},
		{"text beside a result on Llama", atLlama, mixed, "bad-content refused"},
		{"text beside a result on Claude", atClaude, mixed, ""},
	})
}
