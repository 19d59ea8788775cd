package rules

import "testing"

func TestOrder(t *testing.T) {
	const (
		system   = `{"role":"system","content":"Be brief."}`
		search   = `{"type":"server_tool_use","id":"s1","name":"web_search","input":{}}`
		found    = `{"type":"web_search_tool_result","tool_use_id":"s1","content":[]}`
		searcher = `"tools":[{"type":"web_search_20250305","name":"web_search"}]`
	)
	turn := func(blocks string) string { return `{"role":"assistant","content":[` + blocks + `]}` }
	latest := func(members string, messages ...string) string {
		return with(claudeWith(members, messages...), "4-5", "5-5")
	}
	expectVerdicts(t, []verdict{
		{"system before a user", atAnthropic, latest("", user, system, user), "message-order refused"},
		{"system after a server result", atAnthropic, latest(searcher, user, turn(search+","+found), system), ""},
		{"system after a result on Mistral", atMistral, with(chatWith("", user, chatCall, chatResult, system), "c1", "abcdefghi"), "message-order refused"},
		{"a prefill on an old model", atAnthropic, claudeWith("", user, finalAnswer), ""},
		{"a prefill through Converse", atClaude, request("", "messages", converseUser, with(converseUser, "user", "assistant")), "message-order refused"},
		{"a prefix on Mistral", atMistral, chatWith("", user, `{"role":"assistant","content":"{","prefix":true}`), ""},
		{"a call after the model's text on Gemini", atGemini, request("", "contents", geminiUser, with(geminiUser, "user", "model"), geminiCall, geminiResult), "message-order advice"},
		{"a paused turn", atAnthropic, latest(searcher, user, turn(search)), ""},
		{"a paused turn without its tool", atAnthropic, latest("", user, turn(search)), "unpaired-server-call refused"},
		{"a server result alone", atAnthropic, latest(searcher, user, turn(found), user), "unpaired-server-call refused"},
	})
}
