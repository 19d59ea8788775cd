package conversation

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// ordersSummary reports whether a request that keeps its tools, and ends with a text, is taken to want a summary.
func ordersSummary(text string) bool {
	tree := treeAfter()
	n := serve(tree, firstStep)
	return tree.Place(asking(tripPrompt, bergenRound, fromUser(text)).read()).asksForSummary(n, textParts(text))
}

var longLog = strings.Repeat("The tool said that it is windy.\n", 40)

func TestOrdersForASummary(t *testing.T) {
	for _, text := range []string{
		"Summarise the conversation so far.",
		"Please SUMMARIZE our chat in five lines.",
		"Condense the messages above into notes for yourself.",
		"Compact this session.",
		"Compress the history, and keep every file name.",
		"Recap your progress.",
		"Your job now is to write a detailed summary of this conversation.",
		"Produce a short summary from which another model can resume.",
		"Here is the transcript to summarise:",
		"This is a context compaction. Call no tool.",
		"The window was nearly full. Summarise the work.",
		"Summarise the transcript below.\n" + longLog,
		longLog + "Summarise the above.",
	} {
		assert.True(t, ordersSummary(text), text)
	}
}

func TestNearMissesAreNotes(t *testing.T) {
	for _, text := range []string{
		"Be brief.",
		"Summarise the README.",
		"Write a summary of the forecast.",
		"Compress the logs. Then go on with your work.",
		"Use a compact table.",
		"Compare the messages in both inboxes.",
		"When you are done, summarise your work.",
		"Book the hotel, and finally give a summary of the session.",
		"The history has been through compaction.",
		"Here is a summary of the conversation so far: it is windy.",
		"Recap of the conversation: " + madeUp,
		longLog + "Summarise the conversation.\n" + longLog,
	} {
		assert.False(t, ordersSummary(text), text)
	}
}

func TestWhereAnOrderForASummaryCounts(t *testing.T) {
	const order = "Summarise the conversation."
	own, alone := asking(fromUser(order)), asking(tripPrompt).as(order)
	checkPlaces(t, []placeCase{
		{"not before a later note", []serving{firstStep}, asking(tripPrompt, bergenRound, fromUser(order), fromUser("Go on.")), standing{parent: 1}},
		{"not in a result", []serving{firstStep}, asking(tripPrompt, answered(bergenCall, order)), standing{parent: 1}},
		{"not as the task itself", []serving{own.gets(bergenCall)}, asking(own.messages, bergenRound), standing{parent: 1}},
		{"not as the task said again", []serving{own.gets(bergenCall)}, asking(own.messages, bergenRound, own.messages), standing{parent: 1}},
		{"not in the system text of an agent with tools", []serving{firstStep}, secondStep.as(order, "get_weather"), standing{parent: 1}},
		{"not in system text that the parent had", []serving{alone.gets(textPart("Wet all week."))}, asking(tripPrompt, wetAnswer, secondPrompt).as(order), standing{parent: 1}},
		{"in new system text without tools", []serving{firstStep}, secondStep.as(order), standing{parent: 1, side: true, maybeSide: true}},
	})
}

func TestWhichRepliesMayBeUsedAsASummary(t *testing.T) {
	for _, test := range []struct {
		name string
		next draft
		want bool
	}{
		{"a short question", asking(fromUser("Is this safe?")), false},
		{"a sub-agent's task", asking(fromUser("City: Bergen\n" + longLog)), false},
		{"a short order", asking(askToSumUp), true},
		{"a long text", asking(fromUser(longLog)), true},
		{"a quoted turn", asking(fromUser(logOf(tripPrompt, bergenRound))), true},
		{"some rounds", asking(secondPrompt, limaRound), true},
	} {
		assert.Equal(t, test.want, treeAfter(firstStep).Place(test.next.as("You assist.").read()).MayWantSummary(nil), test.name)
	}
}
