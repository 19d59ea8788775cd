package engine_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/internal/engine"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// crowded returns an engine with the server's memory, and a function that holds many other conversations with it.
func crowded(t *testing.T, answer string) (*engine.Engine, func(n int)) {
	script := scenarios.Scenario{Name: "one", Turns: []scenarios.Turn{{Calls: []scenarios.Call{{}}}, {Text: answer}}}.For("weather")
	e := start(t, engine.Config{Scenarios: []scenarios.Scenario{script}, Memory: 6 << 20})
	return e, func(n int) {
		for i := range n {
			newChat(t, e, wire.OpenAIChat, fmt.Sprint("Question ", i)).finish()
		}
	}
}

func TestAConversationUnderWayOutlastsAnyNumberOfOthers(t *testing.T) {
	t.Parallel()
	e, others := crowded(t, "Mild.")
	c := newChat(t, e, wire.Anthropic, "Hi")
	c.System = textParts("Be brief.")
	c.answer(c.ask()).System = nil
	others(9000)
	c.finish()
	expect(t, e.Verdict(rules.Ending{}), "history-dropped")
	_, state := e.Size()
	assert.Less(t, state, 11<<20)
}

func TestAFinishedConversationCanGoOnAfterLongReplies(t *testing.T) {
	t.Parallel()
	e, others := crowded(t, strings.Repeat("Mild. ", 20_000))
	c := newChat(t, e, wire.OpenAIResponses, "Hi")
	turns := c.finish()
	others(300)
	c.Messages, c.PreviousID = nil, turns[1].ID
	c.say("And tomorrow?").finish()
	expect(t, e.Verdict(rules.Ending{}))
}

func TestWhatIsForgottenIsSaidToBe(t *testing.T) {
	t.Parallel()
	e, others := crowded(t, "Mild.")
	appends, edits, stored := newChat(t, e, wire.Anthropic, "First"), newChat(t, e, wire.Anthropic, "Second"), newChat(t, e, wire.OpenAIResponses, "Third")
	appends.finish()
	edits.finish()
	stored.PreviousID = stored.finish()[1].ID
	stored.Messages = nil

	others(2000)
	appends.say("And tomorrow?").finish()
	expect(t, e.Verdict(rules.Ending{}))
	edits.Messages[2].Parts[0].Text = wire.Plain("snow")
	edits.say("And tomorrow?").send()
	expect(t, e.Verdict(rules.Ending{}), "forgotten")

	others(6000)
	status, reply := stored.say("And tomorrow?").send()
	require.Equal(t, http.StatusBadRequest, status)
	assert.Contains(t, string(reply), "steptwo has forgotten")
	expect(t, e.Verdict(rules.Ending{}), "forgotten")
}
