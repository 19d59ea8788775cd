package conversation

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/stub/wire"
)

// A standing is a Place with each turn given by its number, which counts servings from 1.
type standing struct {
	parent, retries, replaces, caller, repeats  int
	shown                                       Shown
	side, maybeSide, forgotten, unknownPrevious bool
}

func numberOf(n *Node) int {
	if n == nil {
		return 0
	}
	return n.number
}

func standingOf(p *Place) standing {
	s := standing{
		parent: numberOf(p.Parent.node()), retries: numberOf(p.Retries), replaces: numberOf(p.Replaces), caller: numberOf(p.Caller),
		repeats: p.Repeats, side: p.Side, maybeSide: p.MaybeSide, forgotten: p.Forgotten, unknownPrevious: p.UnknownPrevious,
	}
	if p.Parent != nil {
		s.shown = p.Parent.Shown
	}
	return s
}

type placeCase struct {
	name   string
	served []serving
	next   draft
	want   standing
}

func checkPlaces(t *testing.T, cases []placeCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			tree := treeAfter(c.served...)
			assert.Equal(t, c.want, standingOf(tree.Place(c.next.read())))
			assert.Equal(t, c.want, standingOf(tree.Place(c.next.read())), "placing a request must not change the tree")
		})
	}
}

var (
	firstStep  = asking(tripPrompt).gets(bergenCall)
	secondStep = asking(tripPrompt, bergenRound).gets(limaCall)
	thirdStep  = asking(tripPrompt, bergenRound, limaRound).gets(quitoCall)

	// Gemini and Ollama give calls no ids.
	bareCall  = weatherCall("", "Bergen")
	bareRound = answered(bareCall, "Windy")

	handoffCall  = callTo("transfer_to_forecaster", "call_0009", "{}")
	handoffStep  = asking(tripPrompt).as(tripSystem, handoffCall.Name).gets(handoffCall)
	askToSumUp   = fromUser("Summarise the conversation so far.")
	secondPrompt = fromUser("What should I pack?")
)

func signedCall(signature string) wire.Part {
	call := bareCall
	call.Signature = signature
	return call
}

func TestAnEchoedParent(t *testing.T) {
	checkPlaces(t, []placeCase{
		{"the first request", nil, asking(tripPrompt), standing{}},
		{"another prompt", []serving{firstStep}, asking(secondPrompt), standing{}},
		{"history that was not served", []serving{firstStep}, asking(secondPrompt, limaRound), standing{}},
		{"by id", []serving{firstStep}, asking(tripPrompt, bergenRound), standing{parent: 1}},
		{"by id, with all else changed", []serving{firstStep}, asking(secondPrompt, answered(weatherCall(bergenCall.ID, "Rome"), "Hot")), standing{parent: 1}},
		{"by a result's id alone", []serving{firstStep}, asking(tripPrompt, bergenRound[1:]), standing{parent: 1}},
		{"the latest of several", []serving{firstStep, secondStep}, asking(tripPrompt, bergenRound, limaRound), standing{parent: 2}},
		{
			"in a retry, and not an earlier answer whose next turn broke", []serving{
				asking(tripPrompt).gets(textPart("Wet, then windy.")),
				asking(tripPrompt, fromModel(textPart("Wet, then windy.")), secondPrompt).gets(bergenCall).planned(Plan{Failed: true}),
				asking(tripPrompt, fromModel(textPart("Wet, then windy.")), secondPrompt, bergenRound).gets(limaCall),
				asking(tripPrompt, fromModel(textPart("Wet, then windy.")), secondPrompt, bergenRound, limaRound).fails(),
			},
			asking(tripPrompt, fromModel(textPart("Wet, then windy.")), secondPrompt, bergenRound, limaRound), standing{parent: 3, retries: 4},
		},
		{
			"an empty answer, after a later prompt has failed and been rolled back", []serving{
				asking(tripPrompt).gets(), asking(tripPrompt, secondPrompt).gets(bergenCall), asking(tripPrompt, secondPrompt, bergenRound).fails(),
			},
			asking(tripPrompt, fromUser("And in Lima?")), standing{parent: 1, shown: Omitted},
		},
		{"before a round of the loop's own", []serving{firstStep}, asking(tripPrompt, bergenRound, answered(callTo("recall", "own_1", "{}"), "Nothing")), standing{parent: 1}},
		{
			"by signature", []serving{asking(tripPrompt).gets(signedCall("first")), asking(tripPrompt).gets(signedCall("second"))},
			asking(tripPrompt, answered(signedCall("first"), "Windy")), standing{parent: 1},
		},
		{
			"by a call's content", []serving{asking(tripPrompt).gets(bareCall), asking(tripPrompt).gets(weatherCall("", "Lima"))},
			asking(tripPrompt, bareRound), standing{parent: 1},
		},
		{
			"by content and prompt", []serving{asking(tripPrompt).gets(bareCall), asking(secondPrompt).gets(bareCall)},
			asking(tripPrompt, bareRound), standing{parent: 1},
		},
		{"by content, under an id of the loop's own", []serving{firstStep}, asking(tripPrompt, answered(weatherCall("own_1", "Bergen"), "Windy")), standing{parent: 1}},
		{
			"by text, spaced anew", []serving{asking(tripPrompt).ends("Wet,\nthen windy."), asking(tripPrompt).ends("Dry.")},
			asking(tripPrompt, fromModel(textPart("Wet,\nthen  windy. ")), secondPrompt), standing{parent: 1},
		},
	})
}

func TestANamedParent(t *testing.T) {
	held := func(id string) func(*wire.Request) { return func(req *wire.Request) { req.ConversationID = id } }
	stored := []serving{firstStep.stored("resp_1"), asking(secondPrompt).gets(limaCall).stored("resp_2")}
	chatting := []serving{asking(tripPrompt).with(held("conv_1")).gets(textPart("Wet."))}
	checkPlaces(t, []placeCase{
		{"by previous id", stored, asking(bergenRound[1:]).after("resp_1"), standing{parent: 1, shown: Named}},
		{"an id that was never served", stored, asking(fromUser("Go on.")).after("resp_9"), standing{unknownPrevious: true}},
		{
			"an id that was not to be stored", []serving{asking(tripPrompt).setting(wire.Store, "false").ends("Wet.").stored("resp_1")},
			asking(secondPrompt).after("resp_1"), standing{unknownPrevious: true},
		},
		{"in a conversation that the provider holds", chatting, asking(secondPrompt).with(held("conv_1")), standing{parent: 1, shown: Named}},
		{"in another such conversation", chatting, asking(secondPrompt).with(held("conv_2")), standing{}},
	})
}

func TestAnOmittedParent(t *testing.T) {
	void := secondStep.planned(Plan{Awaits: true, Void: true})
	checkPlaces(t, []placeCase{
		{"a note in the turn's place", []serving{firstStep}, asking(tripPrompt, fromUser("Go on.")), standing{parent: 1, shown: Omitted}},
		{"a later turn left out", []serving{firstStep, secondStep}, asking(tripPrompt, bergenRound, fromUser("Go on.")), standing{parent: 2, shown: Omitted}},
		{"an unusable turn asked for again", []serving{firstStep, void}, secondStep.draft, standing{parent: 2, shown: Omitted}},
		{"not after a script's only turn", []serving{asking(tripPrompt).ends("Wet.")}, asking(tripPrompt, secondPrompt), standing{}},
		{"not under other tools", []serving{firstStep}, asking(tripPrompt, fromUser("Give this chat a title.")).as(tripSystem), standing{}},
	})
}

func TestAQuotedParent(t *testing.T) {
	const action = "Action: forecast Bergen"
	acting := asking(tripPrompt).as(tripSystem).gets(textPart(action))
	checkPlaces(t, []placeCase{
		{"by its call", []serving{firstStep}, asking(fromUser(logOf(tripPrompt, bergenRound))), standing{parent: 1, shown: Quoted}},
		{"by its call's id", []serving{firstStep}, asking(fromUser("get_weather (call_0001) said: windy")), standing{parent: 1, shown: Quoted}},
		{"as a text in its own place", []serving{firstStep}, asking(tripPrompt, fromModel(textPart(logOf(bergenRound[:1]))), fromUser("Windy")), standing{parent: 1, shown: Quoted}},
		{"in a text protocol", []serving{acting}, asking(fromUser(tripTask + "\n" + action + "\nObservation: windy")).as(tripSystem), standing{parent: 1, shown: Quoted}},
		{
			"in a nested handoff", []serving{handoffStep}, asking(fromUser(logOf(tripPrompt, answered(handoffCall, "Done")))).as("You forecast.", "get_weather"),
			standing{parent: 1, shown: Quoted, maybeSide: true},
		},
		{"not with other arguments", []serving{firstStep}, asking(fromUser(logOf(tripPrompt, limaRound))), standing{}},
		{"not under another task", []serving{firstStep}, asking(fromUser("What should I pack? I ran get_weather for Bergen.")), standing{}},
		{"not for a critic", []serving{firstStep}, asking(fromUser(logOf(tripPrompt, bergenRound))).as("You grade agents."), standing{}},
	})
}

func TestATurnsTextIsSummarisedOnlyIfTheSummariserSawIt(t *testing.T) {
	said := textPart("Let me look that up.")
	for shown, want := range map[string]bool{said.Text.String(): true, "Let me": false} {
		round := slices.Concat(fromModel(textPart(shown), bergenCall), bergenRound[1:])
		tree := treeAfter(asking(tripPrompt).gets(said, bergenCall), asking(tripPrompt, round, askToSumUp).ends(madeUp))
		assert.Equal(t, want, tree.Place(asking(fromUser("So far: "+madeUp), bergenRound).read()).SummarisedText())
		assert.False(t, tree.Place(asking(tripPrompt, bergenRound).read()).SummarisedText(), "the summary is not used")
	}
}

func TestAReplacedParent(t *testing.T) {
	kept := []serving{firstStep, asking(tripPrompt, bergenRound, askToSumUp).ends(madeUp)}
	quoted := []serving{firstStep, asking(fromUser(logOf(tripPrompt, bergenRound))).as("You take notes.").aside(madeUp)}
	replaced := standing{parent: 1, shown: Replaced}
	checkPlaces(t, []placeCase{
		{"by a summary in a prompt", kept, asking(fromUser("So far: " + madeUp)), replaced},
		{
			"by a summary that the next summariser is shown", kept, asking(fromUser("So far: " + madeUp)).as("You are a summariser."),
			standing{parent: 1, shown: Replaced, side: true, maybeSide: true},
		},
		{"by a summary in the model's role", kept, asking(tripPrompt, fromModel(textPart(madeUp)), fromUser("Go on.")), replaced},
		{"by a summary's mark alone", kept, asking(fromUser("<notes>" + Mark + "AAAA1111</notes>")), replaced},
		{"by a summary of a log", quoted, asking(fromUser(tripTask + "\n" + madeUp)), replaced},
		{"by a summary after the whole opening", quoted, asking(tripPrompt, fromUser(madeUp)), replaced},
		{"not by another summary", kept, asking(fromUser("So far: " + Mark + "BBBB2222")), standing{}},
		{"by the agent that it handed over to", []serving{handoffStep}, asking(tripPrompt).as("You forecast.", "get_weather"), replaced},
		{"not by an agent with another task", []serving{handoffStep}, asking(secondPrompt).as("You forecast.", "get_weather"), standing{}},
	})
}

func TestAnEarlierAttempt(t *testing.T) {
	opening, step := firstStep.draft, secondStep.draft
	clocked := func(time string) draft { return asking(fromUser(tripTask + " It is " + time + ".")) }
	checkPlaces(t, []placeCase{
		{"a failed opening", []serving{opening.fails()}, opening, standing{retries: 1, repeats: 1}},
		{"the latest failure", []serving{opening.fails(), opening.fails()}, opening, standing{retries: 2, repeats: 1}},
		{"a failed opening, with a new clock", []serving{clocked("09:30").fails()}, clocked("09:31"), standing{retries: 1}},
		{"not for another task", []serving{opening.fails()}, asking(secondPrompt), standing{}},
		{"not for a guardrail", []serving{opening.fails()}, opening.as("Answer SAFE or UNSAFE."), standing{repeats: 1}},
		{"not once it has been retried", []serving{opening.fails(), firstStep}, opening, standing{repeats: 1}},
		{"a failed step", []serving{firstStep, step.fails()}, step, standing{parent: 1, retries: 2}},
		{
			"a failed step, on another API", []serving{firstStep, step.fails()},
			step.with(func(req *wire.Request) { req.API = wire.Anthropic }), standing{parent: 1, retries: 2},
		},
		{"a step sent again", []serving{firstStep, secondStep}, step, standing{parent: 1, replaces: 2, repeats: 1}},
		{"a step sent a third time", []serving{firstStep, secondStep, step.gets(quitoCall)}, step, standing{parent: 1, replaces: 3, repeats: 2}},
		{"a step sent with another result", []serving{firstStep, secondStep}, asking(tripPrompt, answered(bergenCall, "Calm")), standing{parent: 1, replaces: 2}},
		{"a second opening is another conversation", []serving{firstStep}, opening, standing{repeats: 1}},
		{"unless the client left the first", []serving{firstStep.unread()}, opening, standing{replaces: 1, repeats: 1}},
		{"or its headers say that it retries", []serving{firstStep}, opening.retried(), standing{replaces: 1, repeats: 1}},
		{"an opening after one that went on", []serving{firstStep, secondStep}, opening.retried(), standing{}},
	})
}

func TestASubAgentsCaller(t *testing.T) {
	delegating := []serving{asking(tripPrompt).gets(callTo("delegate", "call_0007", `{"task":"Find the forecast for Bergen."}`))}
	helper := func(prompt string) draft { return asking(fromUser(prompt)).as("You look things up.", "search") }
	checkPlaces(t, []placeCase{
		{"the argument is the prompt", delegating, helper("Find the forecast for Bergen."), standing{caller: 1}},
		{"the argument is in the prompt", delegating, helper("Please find the forecast for Bergen, quickly."), standing{caller: 1}},
		{"another prompt", delegating, helper("Find a hotel in Bergen."), standing{}},
		{"a short argument that a template sets apart", []serving{firstStep}, helper("City: Bergen"), standing{caller: 1}},
		{"a short argument by chance", []serving{firstStep}, helper("Is Bergen far?"), standing{}},
		{"an argument that the user said", []serving{asking(fromUser("Tell me about Bergen.")).gets(bergenCall)}, helper("City: Bergen"), standing{}},
		{"a call that has its result", []serving{firstStep, secondStep}, helper("City: Bergen"), standing{}},
	})
}

func TestARequestsRole(t *testing.T) {
	served, step := []serving{firstStep}, secondStep.draft
	noted := asking(tripPrompt, bergenRound, fromUser("Give this chat a title."))
	checkPlaces(t, []placeCase{
		{"a cache warm-up", nil, asking(tripPrompt).setting(wire.MaxTokens, "0"), standing{side: true}},
		{"a quota probe", nil, asking(tripPrompt).setting(wire.MaxTokens, "1"), standing{side: true}},
		{"a low limit", nil, asking(tripPrompt).setting(wire.MaxTokens, "10"), standing{}},
		{"a summary with the tools kept", served, asking(tripPrompt, bergenRound, askToSumUp), standing{parent: 1, side: true}},
		{"a summariser", served, step.as("You summarise the conversation."), standing{parent: 1, side: true, maybeSide: true}},
		{"a note", served, noted, standing{parent: 1}},
		{"other system text", served, step.as("You check plans.", "get_weather"), standing{parent: 1}},
		{"other tools", served, step.as(tripSystem, "book"), standing{parent: 1}},
		{"other tools and system text", served, step.as("You book.", "book"), standing{parent: 1, maybeSide: true}},
		{"a question without tools", served, noted.as(tripSystem), standing{parent: 1, maybeSide: true}},
		{
			"a question with calls switched off", served,
			noted.with(func(req *wire.Request) { req.Choice.Mode = wire.ChoiceNone }), standing{parent: 1, maybeSide: true},
		},
		{
			"a title during a handoff", []serving{handoffStep}, asking(tripPrompt, fromUser("Give this chat a title.")).as("You write titles."),
			standing{parent: 1, shown: Replaced, maybeSide: true},
		},
		{"a step after a side request", []serving{firstStep, noted.as(tripSystem).aside("A trip")}, step, standing{parent: 1}},
	})
}

func TestTwinsWithIDsGoOnInAnyOrder(t *testing.T) {
	tree, ids := treeAfter(), []string{"call_a", "call_b", "call_c"}
	var openings []*Node
	for _, id := range ids {
		openings = append(openings, serve(tree, asking(tripPrompt).gets(weatherCall(id, "Bergen"))))
	}
	for _, i := range []int{0, 2} {
		n := serve(tree, asking(tripPrompt, answered(weatherCall(ids[i], "Bergen"), "Windy")).ends("Take a coat."))
		assert.Equal(t, []int{i + 1, 2}, []int{n.Conversation, n.Step})
	}
	served, continued := openings[1].Twins()
	assert.Equal(t, []int{3, 2}, []int{served, continued})
	assert.Equal(t, []bool{false, true, false}, []bool{openings[0].IsTip(), openings[1].IsTip(), openings[2].IsTip()})
}

func TestTwinsWithoutIDsAreCounted(t *testing.T) {
	opening, step := asking(tripPrompt).gets(bareCall), asking(tripPrompt, bareRound).ends("Take a coat.")
	tree := treeAfter(opening, opening, opening)
	require.Equal(t, 3, tree.Served(opening.read()))
	var conversations []int
	for range 3 {
		n := serve(tree, step)
		assert.Zero(t, n.Repeats)
		conversations = append(conversations, n.Conversation)
	}
	assert.ElementsMatch(t, []int{1, 2, 3}, conversations)
	assert.Equal(t, 1, serve(tree, step).Repeats, "a fourth step has no opening of its own")
}

func TestATwinWithoutIDsKeepsItsRetryAndItsSummary(t *testing.T) {
	opening, step := asking(tripPrompt).gets(bareCall), asking(tripPrompt, bareRound)
	tree := treeAfter(opening, step.fails(), opening)
	assert.NotNil(t, tree.Place(step.read()).Retries, "the later twin's turn would leave the failure unanswered")

	tree = treeAfter(opening, opening)
	aside := serve(tree, asking(tripPrompt, bareRound, askToSumUp).ends(madeUp))
	assert.NotSame(t, aside.about, tree.Place(step.read()).Parent.Node, "the summary's own step is still to come")
}

func TestASideRequestLeavesItsTurnWaiting(t *testing.T) {
	tree := treeAfter()
	turn := serve(tree, firstStep)
	aside := serve(tree, asking(tripPrompt, bergenRound, askToSumUp).ends(madeUp))
	assert.True(t, turn.IsTip())
	assert.Same(t, aside, turn.Aside)
	assert.Equal(t, 2, serve(tree, secondStep).Step)
	assert.False(t, turn.IsTip())
}

func TestAMatchHoldsTheRequestsOwnParts(t *testing.T) {
	h := asking(tripPrompt, bergenRound, limaRound, fromUser("Be brief.")).read()
	m := treeAfter(firstStep, secondStep).Place(h).Parent
	require.NotNil(t, m)
	messages := h.Request.Messages
	assert.Equal(t, Pointers(messages[3].Parts), m.Echo)
	assert.Equal(t, Pointers(messages[4].Parts), m.Results)
	assert.Equal(t, Pointers(messages[5].Parts), m.Added)
	assert.Equal(t, messages[3].At, m.At)
	assert.True(t, m.Latest)
}

func TestARecordingIsNotHeldToWhatWasDue(t *testing.T) {
	tree := &Tree{}
	serve(tree, firstStep)
	assert.Zero(t, standingOf(tree.Place(asking(tripPrompt, fromUser("Go on.")).read())), "it may be another episode")
	assert.Zero(t, standingOf(tree.Place(asking(secondPrompt).after("resp_9").read())), "it may have been stored before the recording began")
}

func TestARecordedCallWithNoIDIsKnownByItsArguments(t *testing.T) {
	tree := &Tree{}
	serve(tree, asking(tripPrompt).gets(callTo("weather", "", `{"city":"Bergen"}`)))
	for arguments, parent := range map[string]int{`{"city": "Bergen"}`: 1, `{"city":"Lima"}`: 0} {
		next := asking(tripPrompt, answered(callTo("forecast", "", arguments), "Wet."))
		assert.Equal(t, standing{parent: parent}, standingOf(tree.Place(next.read())), arguments)
	}
}
