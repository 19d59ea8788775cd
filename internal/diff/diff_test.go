package diff

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

func outline(interactions []cassettes.Interaction) *Outline {
	o := NewOutline()
	for i := range interactions {
		o.Add(&interactions[i])
	}
	return o
}

func compare(old, now []cassettes.Interaction) (text string) {
	for _, h := range Compare(outline(old), outline(now)) {
		text += fmt.Sprintf("@%d.%d %s", h.Conversation, h.Step, h.Subject) + strings.Repeat(" again", h.Repeats) + "\n" + strings.Join(h.Lines, "\n") + "\n"
	}
	return text
}

// A run is a recording to make: three steps for each prompt.
type run struct {
	reference.Loop
	prompts                   []string
	description, result, city string
}

func (r run) record(t *testing.T) []cassettes.Interaction {
	model, err := stub.New(stub.Config{Scenarios: []scenarios.Scenario{{Name: "trip", Turns: []scenarios.Turn{
		{Text: "Looking.", Calls: []scenarios.Call{{Name: "weather", Arguments: `{"days":2,"city":"` + r.city + `"}`}}},
		{Calls: []scenarios.Call{{Name: "clock", Arguments: `{}`}}},
		{Text: "Done."},
	}}}})
	require.NoError(t, err)
	recorder := &cassettes.Recorder{Path: filepath.Join(t.TempDir(), "c.yaml"), Upstream: model}
	tool := func(name, description, result string) reference.Tool {
		return reference.Tool{
			Name: name, Description: description, Schema: []byte(`{"type":"object","properties":{"city":{"type":"string"},"days":{"type":"integer"}}}`),
			Run: func(context.Context, string) (string, error) { return result, nil },
		}
	}
	r.Client, r.Tools = &http.Client{Transport: recorder}, []reference.Tool{tool("weather", r.description, r.result), tool("clock", "Tells the time.", "noon")}
	for _, prompt := range r.prompts {
		_, err := r.Run(t.Context(), prompt)
		require.NoError(t, err)
	}
	require.NoError(t, recorder.Close())
	c, err := cassettes.Load(recorder.Path)
	require.NoError(t, err)
	return c.Interactions
}

func TestOneEditIsOneHunkOnEveryAPI(t *testing.T) {
	loops := []reference.Loop{{API: wire.OpenAIResponses, Storage: reference.Previous}, {API: wire.OpenAIChat, Legacy: true}}
	for _, api := range wire.APIs() {
		loops = append(loops, reference.Loop{API: api, Stream: true})
	}
	for _, loop := range loops {
		t.Run(string(loop.API), func(t *testing.T) {
			loop.System = "Be brief."
			base := run{loop, []string{"Plan my trip.", "Pack my bag."}, "Gives the weather.", "mild", "Rome"}
			old := base.record(t)
			edited := func(edit func(*run)) string {
				r := base
				edit(&r)
				return compare(old, r.record(t))
			}
			assert.Empty(t, edited(func(*run) {}))
			assert.Empty(t, edited(func(r *run) { r.prompts = []string{"Pack my bag.", "Plan my trip."} }))
			assert.Equal(t, "@1.1 user\n-Pack my bag.\n+Pack my case.\n", edited(func(r *run) { r.prompts = []string{"Pack my case.", "Plan my trip."} }))
			assert.Equal(t, "@1.1 system again\n-Be brief.\n+Be kind.\n", edited(func(r *run) { r.System = "Be kind." }))
			assert.Equal(t, "@1.1 call weather again\n"+`-{"city":"Rome","days":2}`+"\n"+`+{"city":"Oslo","days":2}`+"\n", edited(func(r *run) { r.city = "Oslo" }))
			assert.Regexp(t, `\A@1.2 result( weather)? again\n-.*mild.*\n\+.*cold.*\n\z`, edited(func(r *run) { r.result = "cold" }))
			assert.Regexp(t, `\A@1.1 tool weather again\n-Gives the weather.\n\+Gives a forecast.\n \{.*\n\z`, edited(func(r *run) { r.description = "Gives a forecast." }))

			fewer := edited(func(r *run) { r.prompts = r.prompts[:1] })
			assert.Contains(t, fewer, "@2.1 user\n-Pack my bag.\n")
			assert.Equal(t, 1, strings.Count(fewer, "Rome"), fewer)
			assert.NotRegexp(t, `\d history`, fewer)
			assert.NotContains(t, fewer, "\n+")
		})
	}
}

func exchange(path, request string, status int, reply string) cassettes.Interaction {
	return cassettes.Interaction{
		Request:  cassettes.Request{Method: "POST", URL: "https://api.openai.com/v1/" + path, Body: []byte(request)},
		Response: cassettes.Response{Status: status, Body: []byte(reply)},
	}
}

func chat(settings, reply string, messages ...string) cassettes.Interaction {
	return exchange("chat/completions", `{"model":"gpt-4o",`+settings+`"messages":[`+strings.Join(messages, ",")+`]}`,
		200, `{"choices":[{"finish_reason":"stop","message":`+reply+`}]}`)
}

func say(role, text string) string { return fmt.Sprintf(`{"role":%q,"content":%q}`, role, text) }

func TestWhatALoopDoesToItsHistoryIsShown(t *testing.T) {
	call := func(id, arguments string) string {
		return fmt.Sprintf(`{"role":"assistant","tool_calls":[{"id":%q,"type":"function","function":{"name":"f","arguments":%q}}]}`, id, arguments)
	}
	result := func(id, text string) string {
		return fmt.Sprintf(`{"role":"tool","tool_call_id":%q,"content":%q}`, id, text)
	}
	system, hi, done := say("system", "S"), say("user", "Hi"), say("assistant", "Done")
	c1, r1, c2, r2 := call("c1", `{"n":1}`), result("c1", "one"), call("c2", `{"n":2}`), result("c2", "two")
	ending := func(messages ...string) []cassettes.Interaction {
		return []cassettes.Interaction{chat("", c1, system, hi), chat("", c2, system, hi, c1, r1), chat("", done, messages...)}
	}
	old := ending(system, hi, c1, r1, c2, r2)
	assert.Equal(t, "@1.3 history\n+without 2 earlier parts\n", compare(old, ending(system, hi, c2, r2)))
	assert.Equal(t, "@1.3 history\n+earlier parts are in another order\n", compare(old, ending(hi, system, c1, r1, c2, r2)))
	assert.Equal(t, "@1.3 result f\n+(cleared)\n@1.3 history\n+without 1 earlier part\n", compare(old, ending(system, hi, c1, result("c1", "(cleared)"), c2, r2)))
	assert.Equal(t, "@1.3 call f in the history\n+{}\n@1.3 history\n+without the last turn's call f\n", compare(old, ending(system, hi, c1, r1, call("c2", "{}"), r2)))
}

func TestSettingsErrorsAndOtherEndpoints(t *testing.T) {
	hi, done := say("user", "Hi"), say("assistant", "Done")
	one := func(in cassettes.Interaction) []cassettes.Interaction { return []cassettes.Interaction{in} }
	with := func(settings string) []cassettes.Interaction { return one(chat(settings, done, hi)) }
	assert.Equal(t, "@1.1 setting seed\n-1700000001\n+1700000002\n", compare(with(`"seed":1700000001,`), with(`"seed":1700000002,`)))
	assert.Equal(t, "@1.1 mode\n+streamed\n", compare(with(""), with(`"stream":true,`)))
	assert.Empty(t, compare(
		with(`"top_p":1,"metadata":{"at":"1700000001","run":"0b5e4c1a-7d2f-4a61-9c3e-5f8a2b7d9e10"},`),
		with(`"metadata":{"run":"1c6f5d2b-8e30-4b72-8d4f-609b3c8eaf21","at":"1700000002"},"top_p":1,`)))

	failed := with("")
	failed[0].Response = cassettes.Response{Status: 429, Body: []byte(`{"error":{"message":"Slow down"}}`)}
	assert.Equal(t, "@1.1 assistant\n-Done\n@1.1 error\n+Slow down\n@1.1 status\n+429\n", compare(with(""), failed))

	embed := func(text string) []cassettes.Interaction {
		return one(exchange("embeddings?key=x", `{"input":"`+text+`"}`, 200, strings.Repeat(text, 3000)))
	}
	assert.Regexp(t, `\A@0.0 POST api.openai.com/v1/embeddings\n-.*"a".*\n\+.*"b".*\n@0.0 reply to .*\n-200 \(3000 bytes, hash`, compare(embed("a"), embed("b")))

	leaking := func(password string) []cassettes.Interaction {
		return one(chat("", say("assistant", "Got "+password), say("user", "Use DB_PASSWORD="+password+" for "+password[:1])))
	}
	text := compare(leaking("aZq7Lw2Xc9Vb4Nm1"), leaking("bZq7Lw2Xc9Vb4Nm2"))
	assert.Contains(t, text, "+Use DB_PASSWORD=REDACTED for b")
	assert.NotContains(t, text, "Zq7")
}

func TestALongTextShowsOnlyWhatSurroundsItsChanges(t *testing.T) {
	filler := strings.Repeat("é and so on ", 50)
	lines := editLines("a\nb\n"+filler+"cat "+filler+"red\nc\nd\ne\nf", "a\nb\n"+filler+"dog "+filler+"blue\nc\nd\ne\nf\ng")
	require.Len(t, lines, 7)
	assert.Equal(t, []string{" b", " c", " …", " f", "+g"}, slices.Concat(lines[:1], lines[3:]))
	assert.Regexp(t, `\A-….{20,40}cat .{20,40}….{20,40}red\z`, lines[1])
	assert.Regexp(t, `\A\+….{20,40}dog .{20,40}….{20,40}blue\z`, lines[2])
}

func FuzzEditLines(f *testing.F) {
	f.Add("a\nb\nc", "a\nc\nd")
	f.Add(strings.Repeat("é x ", 40)+"a", strings.Repeat("é x ", 40)+"\xff")
	f.Fuzz(func(t *testing.T, old, now string) {
		a, b := strings.Split(old, "\n"), strings.Split(now, "\n")
		var patched []string
		at := 0
		for _, c := range changes(a, b) {
			patched, at = slices.Concat(patched, a[at:c.from], b[c.newFrom:c.newTo]), c.to
		}
		require.Equal(t, b, append(patched, a[at:]...))
		require.Equal(t, old == now, len(editLines(old, now)) == 0)
		x, y := elide(old, now)
		require.Equal(t, old == now, x == y)
	})
}

func TestAStoredHistoryThatIsSentInFullIsNotShownAgain(t *testing.T) {
	const tools = `"tools":[{"type":"mcp","server_label":"north"},{"type":"mcp","server_label":"south"}],`
	exchange := func(request, id, output string) cassettes.Interaction {
		return cassettes.Interaction{
			Request:  cassettes.Request{Method: http.MethodPost, URL: "https://api.openai.com/v1/responses", Body: []byte(`{"model":"gpt-5",` + tools + request + `}`)},
			Response: cassettes.Response{Status: http.StatusOK, Body: []byte(`{"id":"` + id + `","object":"response","status":"completed","output":[` + output + `]}`)},
		}
	}
	const (
		prompt = `{"role":"user","content":"Weather?"}`
		call   = `{"type":"function_call","call_id":"call_00000001","name":"weather","arguments":"{}"}`
		result = `{"type":"function_call_output","call_id":"call_00000001","output":"Mild"}`
		answer = `{"type":"message","id":"msg_00000001","role":"assistant","content":[{"type":"output_text","text":"It is mild."}]}`
	)
	stored := []cassettes.Interaction{exchange(`"input":[`+prompt+`]`, "resp_1", call), exchange(`"previous_response_id":"resp_1","input":[`+result+`]`, "resp_2", answer)}
	resent := exchange(`"input":[`+strings.Join([]string{prompt, call, result, answer, `{"role":"user","content":"And wind?"}`}, ",")+`]`, "resp_3", "")
	shown := compare(stored, append(stored[:2:2], resent))
	assert.Contains(t, shown, "And wind?")
	assert.NotRegexp(t, "Weather|weather|[Mm]ild|without|north|south", shown)
}
