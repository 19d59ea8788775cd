package rules

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/internal/golden"
	"github.com/steptwo/steptwo/stub/wire"
)

// A sequel is a second request, made by editing a correct one.
type sequel struct {
	name  string
	edits []string
	want  string
}

// expectSequels issues a turn in answer to first, and checks each edit of second.
func expectSequels(t *testing.T, address, first string, turn []wire.Part, second string, sequels []sequel) {
	t.Helper()
	var text strings.Builder
	for _, s := range append(sequels, sequel{name: "unchanged"}) {
		tree := conversation.Tree{Live: true}
		said := &wire.Turn{ID: "r1", Parts: turn, Finish: wire.FinishStop}
		tree.Add(tree.Place(caseOf(t, address, first).History), &conversation.Node{Turn: said, Plan: conversation.Plan{Awaits: said.Count(wire.KindCall) > 0}})
		c := caseOf(t, address, strings.NewReplacer(s.edits...).Replace(second))
		c.Place, c.Recording = tree.Place(c.History), nil
		findings := Check(c)
		assert.Equal(t, s.want, summarise(findings), s.name)
		writeFindings(&text, s.name, findings)
	}
	golden.Equal(t, "testdata/"+t.Name()+".golden", text.String())
}

func TestEchoOfBlocks(t *testing.T) {
	const (
		thinking  = `{"type":"thinking","thinking":"Plan.","signature":"c2lnbmVk"},`
		narration = `{"type":"text","text":"I’m checking."},`
		paris     = `{"type":"tool_use","id":"c1","name":"f","input":{"city":"Paris"}}`
		tokyo     = `,{"type":"tool_use","id":"c2","name":"f","input":{"city":"Tokyo"}}`
		mild      = `{"type":"tool_result","tool_use_id":"c1","content":"Paris: mild"}`
		wet       = `,{"type":"tool_result","tool_use_id":"c2","content":"Tokyo: wet"}`
		echo      = `{"role":"assistant","content":[` + thinking + narration + paris + tokyo + `]}`
	)
	turn := []wire.Part{
		{Kind: wire.KindReasoning, Text: wire.Plain("Plan."), Signature: "c2lnbmVk"},
		{Kind: wire.KindText, Text: wire.Plain("I’m checking.")},
		wire.Call{ID: "c1", Name: "f", Arguments: `{"city":"Paris"}`}.Part(),
		wire.Call{ID: "c2", Name: "f", Arguments: `{"city":"Tokyo"}`}.Part(),
	}
	expectSequels(t, atAnthropic, claudeWith("", user), turn, claudeWith("", user, echo, `{"role":"user","content":[`+mild+wet+`]}`), []sequel{
		{"a result dropped", []string{wet, ""}, "unanswered-call refused"},
		{"the turn dropped", []string{echo + ",", ""}, "orphan-result refused"},
		{"one id for both results", []string{`"tool_use_id":"c2"`, `"tool_use_id":"c1"`}, "duplicate-result refused"},
		{"text before the results", []string{mild, `{"type":"text","text":"Here:"},` + mild}, "misplaced-result refused"},
		{"results in two messages", []string{wet, `]},{"role":"user","content":[` + wet[1:]}, ""},
		{"each call in a round of its own", []string{tokyo, "", wet, `]},{"role":"assistant","content":[` + tokyo[1:] + `]},{"role":"user","content":[` + wet[1:]}, "turn-rearranged advice"},
		{"the framework's own call after the text", []string{narration, narration + `{"type":"tool_use","id":"own","name":"search","input":{}}]},` +
			`{"role":"user","content":[{"type":"tool_result","tool_use_id":"own","content":"f"}]},{"role":"assistant","content":[`}, ""},
		{"a call dropped", []string{tokyo, "", wet, ""}, "call-dropped broken"},
		{"quotes straightened", []string{"’", "'"}, ""},
		{"narration dropped", []string{narration, ""}, "narration-dropped broken"},
		{"reasoning dropped", []string{thinking, ""}, "reasoning-dropped broken"},
		{"reasoning doubled", []string{thinking, thinking + thinking}, "turn-rearranged refused"},
		{"a signature cut", []string{"c2lnbmVk", "c2ln"}, "bad-signature refused"},
		{"arguments emptied", []string{`{"city":"Tokyo"}`, "{}"}, "arguments-changed broken"},
		{"results swapped", []string{"Paris: mild", "Tokyo: wet", "Tokyo: wet", "Paris: mild"}, "results-swapped broken"},
		{"an object made a string", []string{"Tokyo: wet", "[object Object]"}, "unserialised-result broken"},
		{"a tool never awaited", []string{"Tokyo: wet", "<coroutine object f at 0x7f>"}, "unserialised-result broken"},
		{"a result that quotes such a name", []string{"Tokyo: wet", "[object Object] is on line 3"}, ""},
		{"ids replaced", []string{`"c1"`, `"x1"`, `"c2"`, `"x2"`}, "ids-changed advice"},
		{"the prompt dropped", []string{user + ",", ""}, "history-dropped broken"},
	})
}

func TestEchoOfItems(t *testing.T) {
	const (
		reasoning = `{"type":"reasoning","id":"rs_1","summary":[]}`
		answer    = `{"role":"assistant","id":"msg_1","content":"Done."}`
	)
	turn := []wire.Part{
		{Kind: wire.KindReasoning, Detail: &wire.Detail{ItemID: "rs_1"}},
		{Kind: wire.KindText, Text: wire.Plain("Done."), Detail: &wire.Detail{ItemID: "msg_1"}},
	}
	expectSequels(t, atResponses, responsesWith("", user), turn, responsesWith("", user, reasoning, answer, user), []sequel{
		{"the answer dropped", []string{answer + ",", ""}, "turn-rearranged refused"},
		{"the answer without its id", []string{`"id":"msg_1",`, ""}, "turn-rearranged refused"},
		{"only the answer's text", []string{`"id":"msg_1",`, "", reasoning + ",", ""}, ""},
	})
}

func TestPairing(t *testing.T) {
	const (
		call   = responsesCall
		output = `{"type":"function_call_output","call_id":"c1","output":"ok"}`
	)
	interleaved := responsesWith("", user, call, finalAnswer, with(call, "c1", "c2"), output, with(output, "c1", "c2"))
	expectVerdicts(t, []verdict{
		{"a result before its call", atChat, chatWith("", user, chatResult, chatCall), "misplaced-result refused"},
		{"a user between", atChat, chatWith("", user, chatCall, user, chatResult), "misplaced-result refused"},
		{"a user between on Responses", atResponses, responsesWith("", user, call, user, output), ""},
		{"text among calls on Responses", atResponses, interleaved, ""},
		{"text among calls on DeepSeek", "https://api.deepseek.com/responses", interleaved, "misplaced-result refused"},
		{"a result from the assistant", atAnthropic, claudeWith("", user, claudeCall, with(claudeResult, "user", "assistant"), user), "misplaced-result refused"},
		{"no call on Converse", atClaude, request(converseTools, "messages", converseUser, with(converseUser, "user", "assistant"), converseReply), "orphan-result refused"},
		{"text before a result on Converse", atClaude, request(converseTools, "messages", converseUser, converseCall, with(converseReply, `[{"toolResult"`, `[{"text":"Here:"},{"toolResult"`)), "misplaced-result advice"},
		{"no call on DeepSeek", atDeepSeek, chatWith("", user, chatResult), "orphan-result refused"},
		{"another id on Mistral", atMistral, chatWith("", user, with(chatCall, "c1", "abcdefghi"), with(chatResult, "c1", "jklmnopqr")), "orphan-result refused"},
		{"no result on Ollama", atOllama, chatWith("", user, with(chatCall, `"{}"`, "{}"), user), "unanswered-call broken"},
		{"no result on Gemini", atGemini, request("", "contents", geminiUser, geminiCall, geminiUser), "unanswered-call broken"},
	})
}

func TestLostInstructionsNameWhatHoldsTheHistory(t *testing.T) {
	const instructions = `"instructions":"Be brief.",`
	turn := []wire.Part{wire.Call{ID: "c1", Name: "f", Arguments: "{}"}.Part()}
	first := `{"model":"gpt-5.2",` + instructions + `"conversation":"conv_1","input":"Go."}`
	second := with(first, `"Go."`, `[{"type":"function_call_output","call_id":"c1","output":"Done."}]`)
	expectSequels(t, "https://api.openai.com/v1/responses", first, turn, second, []sequel{
		{"a conversation", []string{instructions, ""}, "history-dropped broken"},
		{"a previous response", []string{instructions, "", `"conversation":"conv_1"`, `"previous_response_id":"r1"`}, "history-dropped broken"},
	})
}
