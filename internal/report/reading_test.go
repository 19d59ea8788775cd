package report

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

const errand = "Find the sunrise times for Lisbon and Porto this week."

// eventful is a run with a sub-agent, a retry, a summary, a shortened result and a handoff.
func eventful(t testing.TB) Result {
	scenario, err := scenarios.Parse("eventful", []byte(`
turns:
  - calls: [{name: research, arguments: {task: "`+errand+`"}}]
  - error: {status: 500, message: The server had an error.}
  - calls: [{name: get_weather, arguments: {city: Lisbon}}]
  - calls: [{name: get_weather, arguments: {city: Porto}}]
  - calls: [{name: get_weather, arguments: {city: Faro}}]
  - calls: [{name: transfer_to_writer, arguments: {}}]
  - text: It is mild everywhere.
`))
	require.NoError(t, err)
	s, err := stub.New(stub.Config{Scenarios: []scenarios.Scenario{scenario}, Rules: stub.Rules{May: []string{"trim"}}})
	require.NoError(t, err)
	defer s.Close()
	helper := reference.Loop{API: wire.OpenAIChat, Client: &http.Client{Transport: s}, System: "You help."}
	loop := weatherLoop(wire.OpenAIChat)
	loop.Client, loop.System = helper.Client, "You plan trips."
	tool := func(name string, run func(context.Context, string) (string, error)) reference.Tool {
		return reference.Tool{Name: name, Schema: []byte(`{"type":"object","properties":{"task":{"type":"string"}}}`), Run: run}
	}
	loop.Tools = append(loop.Tools,
		tool("research", func(ctx context.Context, _ string) (string, error) { return helper.Run(ctx, errand) }),
		tool("transfer_to_writer", func(context.Context, string) (string, error) { return "transferred", nil }))
	var head []wire.Message
	loop.EditRequest = func(req *wire.Request) {
		rounds := len(req.Messages) / 2
		if rounds == 2 {
			helper.EditRequest = func(side *wire.Request) { side.Messages = slices.Concat(req.Messages, side.Messages) }
			summary, err := helper.Run(t.Context(), "Summarise the conversation so far.")
			require.NoError(t, err)
			head = []wire.Message{req.Messages[0], {Role: wire.RoleUser, Parts: []wire.Part{{Kind: wire.KindText, Text: wire.Plain(summary)}}}}
		}
		if rounds >= 2 {
			req.Messages = slices.Concat(head, req.Messages[5:])
		}
		if rounds >= 4 {
			req.Messages[3].Parts = slices.Clone(req.Messages[3].Parts)
			req.Messages[3].Parts[0].Text = wire.Plain("[cleared]")
		}
		if rounds == 5 {
			req.System, req.Tools = []wire.Part{{Kind: wire.KindText, Text: wire.Plain("You write.")}}, req.Tools[:1]
		}
	}
	_, err = loop.Run(t.Context(), "Plan a week in Portugal.")
	return Result{Name: "eventful", Verdict: s.Finish(err), Transcript: s.Transcript()}
}

// roundabout is two conversations. One answers a call again, and later goes back to it. The other quotes a call as text.
func roundabout(t testing.TB) Result {
	scenario := scenarios.Scenario{Name: "rounds", Turns: slices.Repeat(calling(`{"city":"Paris"}`).Turns[:1], 2)}
	s, err := stub.New(stub.Config{Scenarios: []scenarios.Scenario{scenario}})
	require.NoError(t, err)
	defer s.Close()
	say := func(role, text string) string { return fmt.Sprintf(`{"role":%q,"content":%q}`, role, text) }
	send := func(messages ...string) (reply, callID string) {
		body := `{"model":"gpt-4.1","tools":[{"type":"function","function":{"name":"get_weather"}}],"messages":[` + strings.Join(messages, ",") + "]}"
		resp, err := (&http.Client{Transport: s}).Post("http://localhost/v1/chat/completions", "application/json", strings.NewReader(body))
		require.NoError(t, err)
		defer resp.Body.Close()
		var completion struct {
			Choices []struct{ Message json.RawMessage }
		}
		require.NoError(t, json.NewDecoder(resp.Body).Decode(&completion))
		require.NotEmpty(t, completion.Choices, "%v", s.Verdict())
		transcript := s.Transcript()
		for _, call := range transcript[len(transcript)-1].Turn.Calls() {
			callID = call.ID
		}
		return string(completion.Choices[0].Message), callID
	}
	result := func(id, text string) string {
		return fmt.Sprintf(`{"role":"tool","tool_call_id":%q,"content":%q}`, id, text)
	}

	task := say("user", "Is it warm in Paris?")
	turn, id := send(task)
	send(task, turn, result(id, "Sunny."))
	next, nextID := send(task, turn, result(id, "Cloudy."))
	send(task, turn, result(id, "Cloudy."), next, result(nextID, "Warm."))
	send(task, turn, result(id, "Foggy."))

	task = say("user", "How windy is Paris?")
	_, id = send(task)
	send(task, say("assistant", "I made the call "+id+` to get_weather, with {"city":"Paris"}.`), say("user", "It gave: Calm."))
	return Result{Name: "roundabout", Verdict: s.Finish(nil), Transcript: s.Transcript()}
}

func TestStepsKnowTheirOrigin(t *testing.T) {
	result := eventful(t)
	require.Equal(t, Passed, result.Status(), "%v", result.Verdict)
	var roles []string
	steps := stepsOf(result)
	for _, s := range steps {
		roles = append(roles, s.Role)
	}
	require.Equal(t, []string{"", "subagent", "", "retry", "", "summarised", "", "", "handoff"}, roles)
	assert.Equal(t, 0, *steps[1].About)
	assert.Equal(t, 3, *steps[4].About)
	assert.Equal(t, 4, *steps[5].Summary)
	require.Len(t, steps[7].Changes, 1)
	assert.Equal(t, "shortened", steps[7].Changes[0].Kind)
	for _, s := range stepsOf(long(t, 3)) {
		assert.Empty(t, s.Role)
		assert.Empty(t, s.Changes)
	}
}

func TestOneTurnServedTwiceHasTwoParents(t *testing.T) {
	turn := &wire.Turn{}
	steps := stepsOf(Result{Transcript: stub.Transcript{
		{Index: 0, Conversation: 1, Turn: turn}, {Index: 1, Conversation: 2, Turn: turn},
		{Index: 2, Conversation: 1, Prior: turn}, {Index: 3, Conversation: 2, Prior: turn},
	}})
	assert.Equal(t, []int{0, 1}, []int{*steps[2].Parent, *steps[3].Parent})
}

// Every real recording must draw, open and closed, with each of its steps.
func TestCorpusPageDraws(t *testing.T) {
	needBrowser(t)
	results, b := corpusResults(t), newTab(t)
	b.open(results...)
	for from := 0; from < len(results); from += 100 {
		assert.Empty(t, b.eval(fmt.Sprintf(`state.rows.slice(%d).slice(0, 100).filter((row) => {
			const detail = state.detailAt(row.at), tree = treeOf(detail.steps);
			for (const open of [false, true]) {
				for (const { step } of tree) folds.set(stepKey(row.key, step.index), open);
				if (/\[object (HTML|Text)/.test(resultView(row, detail, tree).textContent)) return true;
			}
			return tree.length !== detail.steps.length;
		}).map((row) => row.name)`, from)))
	}
	assert.Empty(t, b.problems)
}

// leftOf returns where a word of an element's text is drawn.
func (b *tab) leftOf(selector, word string) float64 {
	return b.eval(fmt.Sprintf(`{
		const walker = document.createTreeWalker(document.querySelector(%q), NodeFilter.SHOW_TEXT), word = %q, range = new Range();
		while (!walker.nextNode().data.includes(word));
		range.setStart(walker.currentNode, walker.currentNode.data.indexOf(word));
		range.setEnd(walker.currentNode, range.startOffset + word.length);
		range.getBoundingClientRect().left;
	}`, selector, word)).(float64)
}

func TestPageReads(t *testing.T) {
	needBrowser(t)
	b := newTab(t)
	var everyAPI []Result
	for _, name := range []string{"chained", "narration", "parallel", "reasoning", "single", "unicode"} {
		for _, api := range wire.APIs() {
			everyAPI = append(everyAPI, named(name, sound(t, api)))
		}
	}
	everyAPI[2*len(wire.APIs())+5] = named("parallel", emptied(t, wire.APIs()[5]))

	b.run("a place is linked, reloaded and gone back to", func(t *testing.T) {
		late := long(t, 60)
		late.Transcript[45].Findings = []wire.Finding{stalled}
		b.open(named("first", forgetful(t)), named("a & b #2 é", late), named("a & b #2 é", sound(t, wire.OpenAIChat)))
		b.press("/", "&", "Enter")
		b.click(".found a")
		link := b.eval("location.href").(string)
		b.press("j")
		assert.Len(t, b.texts(".step"), 2)
		b.eval("history.back()")
		b.await(`document.activeElement.textContent === "Step 46"`)
		b.eval("history.back()")
		b.await(`!location.hash.includes("step")`)
		b.eval("history.back()")
		b.awaitText("h2", "first")
		assert.Empty(t, b.eval(`document.querySelector("input").value`))

		b.visit(link)
		assert.Equal(t, "a & b #2 é", b.text("h2"))
		assert.Equal(t, "&", b.eval(`document.querySelector("input").value`))
		assert.True(t, b.inView("#step-45 .finding"))
		b.visit(strings.Split(link, "#")[0] + "#result=nothing&step=%zz")
		assert.Contains(t, b.text("main"), "lacks the result")
	})

	b.run("a lost signature is short", func(t *testing.T) {
		b.open(unsigned(t))
		assert.Less(t, b.box(".echo").Height, 200.0)
		assert.True(t, b.inView(".finding h4"))
		assert.Contains(t, b.text("tr.blamed"), "not sent back")
		b.shoot("signature")
	})

	b.run("a dropped server part is in the table", func(t *testing.T) {
		b.open(searchless(t))
		assert.Equal(t, []string{"server call", "server result"}, b.texts("tr.blamed th .kind"))
		assert.Equal(t, []string{"not sent back", "not sent back"}, b.texts("tr.blamed .missing"))
		b.shoot("server-part")
	})

	b.run("an invisible character is marked and named", func(t *testing.T) {
		b.open(replacing(t, "{\"city\":\"Pa\u200bris\"}", "\u200b", ""))
		assert.Equal(t, "U+200B", b.text("del"))
		assert.Equal(t, "1 character lost (U+200B zero-width space)", b.text(".tally"))
		b.shoot("zero-width")
	})

	b.run("more stays at the start", func(t *testing.T) {
		b.open(play(t, calling("{}"), weatherLoop(wire.OpenAIChat), strings.Repeat("line\n", 190)))
		before := b.box(".words")
		b.click(".part .link")
		assert.Equal(t, before.Top, b.box(".words").Top)
		assert.Greater(t, b.box(".words").Height, 3000.0)
		b.click(".part .link")
		assert.True(t, b.inView(".words"))
	})

	b.run("long names differ, and the list widens", func(t *testing.T) {
		var files []Result
		for i, api := range wire.APIs() {
			name := fmt.Sprintf("tests/integration/models/cassettes/test_agent_with_parallel_tool_calls_%c_streaming_enabled[asyncio-default].yaml", 'a'+i)
			files = append(files, Result{File: name, Transcript: sound(t, api).Transcript})
		}
		b.open(files...)
		assert.Len(t, b.texts(".lines .cell"), len(files), "there are no empty cells")
		assert.True(t, strings.HasPrefix(b.texts(".base")[1], "b_streaming"))
		assert.Greater(t, b.box(".base").Width, 200.0)
		b.shoot("files")
		edge := b.box(".splitter")
		b.mouse("mousePressed", edge)
		edge.Left = 800
		b.mouse("mouseMoved", edge)
		b.mouse("mouseReleased", edge)
		assert.InDelta(t, 800, b.box("nav").Width, 10)
		b.eval(`document.querySelector(".splitter").focus()`)
		b.press("ArrowLeft")
		assert.InDelta(t, 760, b.box("nav").Width, 10)
	})

	b.run("the filter knows classes and labels", func(t *testing.T) {
		url := b.open(named("a", forgetful(t)), named("b", emptied(t, wire.Anthropic)), named("c", sound(t, wire.Anthropic)), named("d", sound(t, wire.OpenAIResponses)))
		for filter, want := range map[string][]string{"refused": {"a"}, "broken": {"b"}, "Resp.": {"d"}, "Anthr.": {"b", "c"}} {
			b.visit(url + "#filter=" + filter)
			assert.Equal(t, want, b.texts(".base"), filter)
		}
		b.visit(url)
		b.press("/", "a", "n", "t", "h")
		assert.Equal(t, []string{"2 of 4", "1 failed", "1 passed"}, b.texts(".chips button"))
	})

	b.run("a clean report opens on a pass", func(t *testing.T) {
		b.open(Result{Name: "skipped", Verdict: stub.Verdict{Outcome: stub.Skip, Reason: "no"}}, named("passed", sound(t, wire.Gemini)))
		assert.Equal(t, "passed", b.text("h2"))
	})

	b.run("small windows", func(t *testing.T) {
		url := b.open(everyAPI...)
		b.shoot("every-api")
		// A 1366x768 screen at 200%, less the browser's own bars.
		b.resize(683, 320)
		assert.Greater(t, b.box(".grid").Height, 6*28.0)
		assert.Greater(t, b.box("main").Height, 250.0)
		b.shoot("zoomed")
		b.resize(390, 800)
		b.visit(url)
		assert.True(t, b.inView(".box.fail"))
		b.open(forgetful(t))
		b.click(".found a")
		assert.True(t, b.inView(".blamed .missing"))
		assert.Equal(t, true, b.eval(`[...document.querySelectorAll("html, main")].every(e => e.scrollWidth <= e.clientWidth)`))
	})

	b.run("right-to-left text is in order", func(t *testing.T) {
		for _, words := range [][]string{{"שלום", "Paris", "עולם", "Tokyo"}, {"الطقس", "Paris", "اليوم", "Tokyo"}} {
			text := strings.Join(words, " ")
			result := replacing(t, `{"city":"`+text+`"}`, "Paris", "Lyon")
			result.Transcript[1].Turn.Parts[0].Text = wire.Plain(text)
			result.Transcript[1].Request.Stream = false
			b.resize(1600, 800)
			b.open(result)
			for _, selector := range []string{"#step-1 .model .words", ".echo tbody td"} {
				assert.Greater(t, b.leftOf(selector, words[0]), b.leftOf(selector, words[2]), selector)
			}
			assert.Less(t, b.leftOf(".echo tbody td", "city"), b.leftOf(".echo tbody td", words[0]), "JSON stays left to right")
			assert.Greater(t, b.leftOf("#step-1 .model .words", words[2]), b.leftOf("#step-1 .model .words", words[3]))
		}
		b.shoot("right-to-left")
	})

	b.run("the tree tells requests apart", func(t *testing.T) {
		b.open(eventful(t))
		assert.Equal(t, []string{"sub-agent of step 1", "retry", "goes on from the summary", "handoff to another agent"}, b.texts(".tag.role"))
		assert.Equal(t, "Summary request", b.text("#step-4 h3 button"))
		for _, inner := range []string{"#step-1", "#step-4"} {
			assert.Greater(t, b.box(inner).Left, b.box("#step-0").Left)
		}
		assert.Contains(t, b.text("#step-7 .change"), "[cleared]")
		b.click("#step-5 .role a")
		assert.True(t, b.inView("#step-4 h3"))
		b.shoot("tree-open")
		b.click(".fold-all :last-child")
		assert.Empty(t, b.texts(".side"))
		b.shoot("tree")
	})

	b.run("a branch, a repeat and a quoted turn are tagged", func(t *testing.T) {
		b.open(roundabout(t))
		assert.Equal(t, []string{"asked again", "branches from step 1", "turn quoted as text"}, b.texts(".tag.role"))
		b.shoot("tags")
	})

	b.run("the cache chart tells writes from reads", func(t *testing.T) {
		loop := weatherLoop(wire.Anthropic)
		loop.System = strings.Repeat("Be brief. ", 2400)
		loop.EditBody = func(body []byte) []byte { return append([]byte(`{"cache_control":{"type":"ephemeral"},`), body[1:]...) }
		b.open(play(t, scenarios.Scenario{Name: "cached", Turns: slices.Repeat(calling(`{"city":"Paris"}`).Turns[:1], 5)}, loop, "Go on."))
		assert.Len(t, b.texts(".bars .read"), 5)
		assert.Greater(t, b.box(".bars :first-child .written").Height, 40.0)
		assert.Greater(t, b.box(".bars :last-child .read").Height, 40.0)
		assert.Equal(t, []any{`"1"`, `"6"`}, b.eval(`[...document.querySelectorAll(".bars > :is(:first-child, :last-child)")].map((bar) => getComputedStyle(bar, "::after").content)`))
		b.shoot("cache-writes")
	})

	b.run("200 steps are scanned, and the cache chart leads to each", func(t *testing.T) {
		loop := weatherLoop(wire.OpenAIChat)
		loop.MaxSteps, loop.System = 201, strings.Repeat("Be brief. ", 600)
		loop.EditRequest = func(req *wire.Request) {
			if len(req.Messages) > 240 {
				req.System = []wire.Part{{Kind: wire.KindText, Text: wire.Plain("It is noon. " + loop.System)}}
			}
		}
		b.open(play(t, scenarios.Scenario{Name: "long", Turns: slices.Repeat(calling(`{"city":"Paris"}`).Turns[:1], 199)}, loop, "Go on."))
		assert.Len(t, b.texts(".step"), 200)
		assert.Less(t, b.box("#step-50").Height, 26.0)
		assert.Contains(t, b.text("#step-50"), `get_weather {"city":"Paris"}`)
		b.shoot("long")
		b.click("#step-50 .brief")
		assert.Len(t, b.texts("#step-50 .echo"), 1)

		assert.Len(t, b.texts(".bars button"), 100)
		b.click(`.bars [title^="Step 121:"]`)
		assert.Equal(t, "Step 121", b.eval("document.activeElement.textContent"))
		b.eval(`document.querySelector("main").scrollTop = 0`)
		b.shoot("cache")
	})
}
