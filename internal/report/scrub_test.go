package report

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// No piece of these is ordinary text, so a test can look for what a cut left.
const (
	password = "q7Zp2Lx9Vb4Nw8Rt"
	ownKey   = "h4Tr9Km2Xs6Jd3Wy"
	token    = "ghp_" + "B5nC8vM1zK7gF3hJ6kP0qW2eR4tY9uX5iL8o"
)

// leaky is a failed run with secrets in its result, arguments, reply and output.
// With padding, they fall across the places where texts are cut.
func leaky(t *testing.T, api wire.API, padding int) Result {
	pad := strings.Repeat("-", padding) + " "
	loop := weatherLoop(api)
	loop.Tools[0].Run = func(context.Context, string) (string, error) {
		return pad + token + "\nDB_PASS=" + password + "\n" + ownKey, nil
	}
	loop.EditRequest = func(req *wire.Request) {
		for _, message := range req.Messages {
			for i, part := range message.Parts {
				if part.Kind == wire.KindCall {
					message.Parts[i].Text = wire.Plain(`{"city":"not ` + token + `"}`)
				}
			}
		}
	}
	result := play(t, scenarios.Scenario{Name: "leaky", Turns: []scenarios.Turn{
		{Text: "With " + token, Chunk: 7, Calls: []scenarios.Call{{Name: "get_weather", Arguments: `{"city":"` + pad + token + `"}`}}},
		{Text: pad + "It is " + password, Chunk: 7},
	}}, loop, "Use "+token)
	require.Equal(t, Failed, result.Status())
	result.Output, result.Keys = pad+"\x1b[1m"+token+"\x1b[0m "+password+" "+ownKey, []string{ownKey}
	return result
}

func TestNoReportHoldsASecret(t *testing.T) {
	for _, api := range []wire.API{wire.OpenAIChat, wire.Anthropic} {
		for _, padding := range []int{0, 15, 70, previewText - 20, briefText - 20, fullText - 20} {
			result := leaky(t, api, padding)
			broken := Result{Name: "broken", Err: errors.New("cannot use " + token)}
			var live bytes.Buffer
			require.NoError(t, LiveData(&live, Live{Runs: []LiveRun{{Result: result, Pending: result.Verdict.Findings}}}))
			entries, err := json.Marshal(Entries(result.Transcript, ownKey))
			require.NoError(t, err)
			reports := map[string]string{"live": live.String(), "transcript": string(entries)}
			for _, format := range formats {
				stdout, stderr := render(t, format, result, broken)
				reports[string(format)] = stdout + stderr
			}
			for name, text := range reports {
				assert.True(t, strings.Contains(text, "REDACTED"), name)
				for _, value := range []string{password, ownKey, token} {
					for at := range len(value) - 4 {
						require.False(t, strings.Contains(text, value[at:at+5]), "%s on %s with padding %d holds %s", name, api, padding, value[at:at+5])
					}
				}
			}
			assert.Contains(t, string(result.Transcript[1].Request.Body), password, "the transcript is as it was")
		}
	}
}

func TestFragmentsSpellTheScrubbedText(t *testing.T) {
	reply := stepsOf(leaky(t, wire.OpenAIChat, 0))[1].Reply
	text := ""
	for _, f := range reply.Stream.Fragments {
		text += f.Text
	}
	assert.Equal(t, " It is REDACTED", text)
}
