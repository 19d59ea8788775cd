package engine_test

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

func TestReplayInventsNoAnswerToASideRequest(t *testing.T) {
	onEveryAPI(t, func(t *testing.T, in wire.API) {
		s := replaying(t, recordParallel(t, in))
		newChat(t, s, in, "Weather, please").finish()
		title := newChat(t, s, in, "Write a title for: Weather, please")
		title.Tools = nil
		status, reply := title.send()
		assert.Equal(t, http.StatusBadRequest, status, "%s", reply)
		expect(t, s.Verdict(returned(nil)), "not-recorded")
	})
}

func TestReplayPlaysNoCallsToAnUnrelatedPrompt(t *testing.T) {
	onEveryAPI(t, func(t *testing.T, in wire.API) {
		s := replaying(t, recordParallel(t, in))
		status, reply := newChat(t, s, in, "Delete my old invoices").send()
		assert.Equal(t, http.StatusBadRequest, status, "%s", reply)
		expect(t, s.Verdict(returned(nil)), "not-recorded")
	})
}

func TestOnlyAPlaceholderIsFittedToAnOutputSchema(t *testing.T) {
	const text = "Sorry, no JSON today."
	onEveryAPI(t, func(t *testing.T, in wire.API) {
		answer := func(placeholder bool) string {
			c := newChat(t, playing(t, scenarios.Scenario{Name: "prose", Turns: []scenarios.Turn{{Text: text, Placeholder: placeholder}}}), in, "Go")
			c.Tools, c.Output = nil, wire.Output{JSON: true, Name: "place", Schema: `{"type":"object","properties":{"city":{"type":"string"}},"required":["city"],"additionalProperties":false}`}
			return c.ask().Text()
		}
		assert.Equal(t, text, answer(false))
		var place struct{ City string }
		require.NoError(t, json.Unmarshal([]byte(answer(true)), &place))
		assert.NotEmpty(t, place.City)
	})
}
