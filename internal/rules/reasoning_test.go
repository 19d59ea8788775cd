package rules

import (
	"testing"

	"github.com/steptwo/steptwo/stub/wire"
)

var callOfF = wire.Call{ID: "c1", Name: "f", Arguments: "{}"}.Part()

func TestBoundReasoning(t *testing.T) {
	const members = `"system":"Be brief.","tools":[{"name":"f","input_schema":{"type":"object"}}]`
	opus := func(messages ...string) string {
		return with(claudeWith(members, messages...), "sonnet-4-5", "opus-5-5")
	}
	turn := []wire.Part{{Kind: wire.KindReasoning, Redacted: true, Signature: "c2lnbmVk"}, callOfF}
	echo := with(claudeCall, `[{`, `[{"type":"redacted_thinking","data":"c2lnbmVk"},{`)
	expectSequels(t, atAnthropic, opus(user), turn, opus(user, echo, claudeResult), []sequel{
		{"forged data", []string{"c2lnbmVk", "Zm9yZ2Vk"}, "bad-signature refused"},
		{"other system text", []string{"Be brief.", "Be kind."}, "bad-signature advice, unstable-prefix advice"},
		{"another tool", []string{`"tools":[`, `"tools":[{"name":"g","input_schema":{"type":"object"}},`}, "bad-signature advice"},
		{"other system text on a model that does not bind", []string{"Be brief.", "Be kind.", "opus-5-5", "opus-5"}, "unstable-prefix advice"},
	})
}

func TestEncryptedReasoning(t *testing.T) {
	const reasoning = `{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"c2VjcmV0"}`
	call := callOfF
	call.Detail = &wire.Detail{ItemID: "fc_1"}
	turn := []wire.Part{{Kind: wire.KindReasoning, Signature: "c2VjcmV0", Detail: &wire.Detail{ItemID: "rs_1"}}, call}
	second := responsesWith("", user, reasoning, with(responsesCall, `"name"`, `"id":"fc_1","name"`), `{"type":"function_call_output","call_id":"c1","output":"ok"}`)
	expectSequels(t, atResponses, responsesWith("", user), turn, second, []sequel{
		{"the content cut", []string{"c2VjcmV0", "c2Vj"}, "bad-signature refused"},
		{"the call without its reasoning", []string{reasoning + ",", ""}, "reasoning-dropped refused"},
	})
}

func TestSignedCall(t *testing.T) {
	call := wire.Call{Name: "f", Arguments: "{}"}.Part()
	call.Signature = "c2lnbmVk"
	second := request("", "contents", geminiUser, with(geminiCall, `[{`, `[{"thoughtSignature":"c2lnbmVk",`), geminiResult)
	expectSequels(t, atGemini, request("", "contents", geminiUser), []wire.Part{call}, second, []sequel{
		{"the signature cut", []string{"c2lnbmVk", "c2ln"}, "bad-signature refused"},
	})
}

func TestEarlierReasoning(t *testing.T) {
	asking := func(members, call string) string {
		return with(chatWith(members, user, call, chatResult, finalAnswer, user), "gpt-4.1", "deepseek-v4-pro")
	}
	expectVerdicts(t, []verdict{
		{"dropped", atDeepSeek, asking(chatTools, chatCall), "reasoning-dropped advice"},
		{"kept", atDeepSeek, asking(chatTools, with(chatCall, `null`, `null,"reasoning_content":"Plan."`)), ""},
		{"thinking off", atDeepSeek, asking(chatTools+`,"thinking":{"type":"disabled"}`, chatCall), ""},
	})
}
