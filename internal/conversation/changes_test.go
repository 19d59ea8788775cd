package conversation

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/stub/wire"
)

type changeCase struct {
	name   string
	served []serving
	next   draft
	want   []Kind
}

func kindsOf(p *Place) (kinds []Kind) {
	for _, change := range p.Changes() {
		kinds = append(kinds, change.Kind)
	}
	return kinds
}

func checkChanges(t *testing.T, cases []changeCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			p := treeAfter(c.served...).Place(c.next.read())
			require.NotNil(t, p.from(), "an opening has no changes, whatever it holds")
			assert.Equal(t, c.want, kindsOf(p))
		})
	}
}

var (
	threeSteps = []serving{firstStep, secondStep, thirdStep}

	wetAnswer  = fromModel(textPart("Wet all week."))
	twoPrompts = []serving{
		firstStep, asking(tripPrompt, bergenRound).gets(wetAnswer[0].Parts...), asking(tripPrompt, bergenRound, wetAnswer, secondPrompt).gets(limaCall),
	}
)

// turning is a case in which the start of a history turns into another, before one more round.
func turning(name string, was, is chat, want ...Kind) changeCase {
	return changeCase{name, []serving{asking(was).gets(quitoCall)}, asking(is, quitoRound), want}
}

// resultTurning and argumentsTurning are such cases for one old round.
func resultTurning(name, was, is string, want ...Kind) changeCase {
	history := func(result string) chat { return slices.Concat(tripPrompt, answered(bergenCall, result), limaRound) }
	return turning(name, history(was), history(is), want...)
}

func argumentsTurning(name, was, is string, want ...Kind) changeCase {
	history := func(arguments string) chat {
		return slices.Concat(tripPrompt, answered(callTo("get_weather", "call_0001", arguments), "Windy"))
	}
	return turning(name, history(was), history(is), want...)
}

func TestHarmlessChanges(t *testing.T) {
	whole := asking(tripPrompt, bergenRound, limaRound, quitoRound)
	thought := wire.Part{Kind: wire.KindReasoning, Text: wire.Plain("Bergen first.")}
	checkChanges(t, []changeCase{
		{"a round appended", threeSteps, whole, nil},
		{"a note appended", threeSteps, asking(whole.messages, fromUser("Be brief.")), nil},
		{"a note put among old rounds", threeSteps, asking(tripPrompt, bergenRound, fromUser("Be brief."), limaRound, quitoRound), nil},
		{"other tools and system text", threeSteps, whole.as("You book.", "book"), nil},
		{"another API and model", threeSteps, whole.with(func(req *wire.Request) { req.API, req.Model = wire.Anthropic, "other" }), nil},
		{"cache marks", threeSteps, whole.with(func(req *wire.Request) { req.CacheMarks = []int{req.Messages[0].At} }), nil},
		{"old calls under new ids", threeSteps, asking(tripPrompt, answered(weatherCall("own_1", "Bergen"), "7 C and windy in Bergen"), limaRound, quitoRound), nil},
		{"old rounds quoted as text", threeSteps, asking(tripPrompt, fromUser(logOf(bergenRound, limaRound)), quitoRound), nil},
		{"history that the provider holds", []serving{firstStep, secondStep.stored("resp_2")}, asking(limaRound[1:]).after("resp_2"), nil},
		turning("old reasoning left out", slices.Concat(tripPrompt, fromModel(thought, bergenCall), bergenRound[1:]), slices.Concat(tripPrompt, bergenRound)),
		argumentsTurning("arguments written anew", `{"city":"Bergen","days":2}`, `{ "days": 2.0, "city": "Bergen" }`),
		argumentsTurning("a null left out and a default put in", `{"city":"Bergen","days":null}`, `{"city":"Bergen","units":"C"}`),
		argumentsTurning("malformed arguments repaired", `{"city":"Ber`, `{}`),
		resultTurning("a JSON result written anew", `{"wind":7,"sky":"grey"}`, `{"sky": "grey", "wind": 7}`),
		resultTurning("a result replaced by its summary", "7 C and windy", madeUp),
	})
}

func TestEachKindOfChange(t *testing.T) {
	long, failed := strings.Repeat("Rain, then more rain. ", 10), answered(bergenCall, "7 C and windy in Bergen")
	failed[1].Parts[0].IsError = true
	image := wire.Part{Kind: wire.KindMedia, Detail: &wire.Detail{MediaType: "image/png", Data: "AAAA"}}
	system := fromSystem(tripSystem)
	checkChanges(t, []changeCase{
		turning("the task overwritten", tripPrompt, fromUser("Continue."), TaskGone),
		turning("only the task's context kept", fromUser("<time>09:30</time>\n"+tripTask), fromUser("<time>09:31</time>"), TaskGone),
		{"the second task gone", twoPrompts, asking(tripPrompt, bergenRound, wetAnswer, fromUser("Continue."), limaRound), []Kind{TaskGone}},

		argumentsTurning("an argument changed", `{"city":"Bergen"}`, `{"city":"Quito"}`, Altered),
		argumentsTurning("arguments broken", `{"city":"Bergen"}`, `{"city":"Ber`, Altered),
		resultTurning("a result edited", "7 C and windy in Bergen", "9 C and windy in Bergen", Altered),
		resultTurning("a result overwritten by a later one", "7 C and windy in Bergen", "Fog over the coast", Altered),
		{"a call renamed", threeSteps, asking(tripPrompt, answered(callTo("book", "call_0001", `{"city":"Bergen"}`), "7 C and windy in Bergen"), limaRound, quitoRound), []Kind{Altered}},
		{"an error flag set", threeSteps, asking(tripPrompt, failed, limaRound, quitoRound), []Kind{Altered}},

		{"old rounds swapped", threeSteps, asking(tripPrompt, limaRound, bergenRound, quitoRound), []Kind{Reordered}},
		{"an old round after the latest", threeSteps, asking(tripPrompt, bergenRound, quitoRound, limaRound), []Kind{Reordered}},

		{"a round twice", threeSteps, asking(tripPrompt, bergenRound, bergenRound, limaRound, quitoRound), []Kind{Doubled}},
		turning("the prompt twice", tripPrompt, slices.Concat(tripPrompt, tripPrompt), Doubled),
		turning("the system text twice", slices.Concat(system, tripPrompt), slices.Concat(system, system, tripPrompt), Doubled),
		{"the prompt twice in a retry", []serving{asking(tripPrompt).fails()}, asking(tripPrompt, tripPrompt), []Kind{Doubled}},
		{
			"a prompt and its answer twice in a retry", []serving{asking(tripPrompt).gets(wetAnswer[0].Parts...), asking(tripPrompt, wetAnswer, secondPrompt).fails()},
			asking(tripPrompt, wetAnswer, tripPrompt, wetAnswer, secondPrompt), []Kind{Doubled},
		},
		{
			"a note added in a retry", []serving{asking(tripPrompt).gets(wetAnswer[0].Parts...), asking(tripPrompt, wetAnswer, secondPrompt).fails()},
			asking(tripPrompt, wetAnswer, secondPrompt, fromUser("Try again.")), nil,
		},

		{"an old round gone", threeSteps, asking(tripPrompt, limaRound, quitoRound), []Kind{Dropped}},
		{"an old round quoted without its result", threeSteps, asking(tripPrompt, fromUser(logOf(bergenRound[:1])), limaRound, quitoRound), []Kind{Dropped}},
		{"an old answer gone", twoPrompts, asking(tripPrompt, bergenRound, secondPrompt, limaRound), []Kind{Dropped}},
		turning("the prompt's image gone", userSends(textPart(tripTask), image), tripPrompt, Dropped),

		resultTurning("a result cleared", "7 C and windy in Bergen", "[cleared]", Shortened),
		resultTurning("a result cut", long, long[:40]+"…", Shortened),
		argumentsTurning("a long argument cut", `{"notes":"`+long+`"}`, `{"notes":"Rain"}`, Shortened),
		argumentsTurning("an argument cleared", `{"city":"Bergen"}`, `{"city":"<omitted>"}`, Shortened),

		{"a finished prompt's round gone", twoPrompts, asking(tripPrompt, wetAnswer, secondPrompt, limaRound), []Kind{RoundsOmitted}},

		{"a note withdrawn", []serving{firstStep, asking(tripPrompt, bergenRound, fromUser("Be brief.")).gets(limaCall)}, thirdStep.draft, []Kind{Reworded}},
		turning("a new clock", fromUser("<time>09:30</time>\n"+tripTask), fromUser("<time>09:31</time>\n"+tripTask), Reworded),
		resultTurning("a note put on a result", "Windy", "Windy\n<note>Be brief.</note>", Reworded),
		resultTurning("a note taken off a result", "Windy\n<note>Be brief.</note>", "Windy", Reworded),

		{
			"several, the gravest first", threeSteps, asking(fromUser("Continue."), answered(weatherCall("call_0002", "Rome"), "[cleared]"), quitoRound),
			[]Kind{TaskGone, Altered, Dropped, Shortened},
		},
	})
}

func TestWhatASummaryAccountsFor(t *testing.T) {
	summariser := func(messages ...chat) draft { return asking(fromUser(logOf(messages...))).as("You take notes.") }
	summary, next := fromUser(madeUp), Mark+"BBBB2222"
	once := append(slices.Clone(threeSteps), summariser(tripPrompt, bergenRound, limaRound).aside(madeUp))
	// The first summary is in the history when the second is asked for.
	twice := func(shown ...chat) []serving {
		return []serving{asking(tripPrompt, summary, limaRound).gets(quitoCall), summariser(shown...).aside(next)}
	}
	checkChanges(t, []changeCase{
		{"old rounds", once, asking(tripPrompt, summary, quitoRound), nil},
		{"the task too", once, asking(summary, quitoRound), nil},
		{"nothing if it is left out", once, asking(tripPrompt, quitoRound), []Kind{Dropped}},
		{"no altered call", once, asking(summary, answered(weatherCall("call_0002", "Rome"), "Fog over the coast"), quitoRound), []Kind{Altered}},
		{"no new order", once, asking(summary, limaRound, bergenRound, quitoRound), []Kind{Reordered}},
		{"nothing at a later step", twice()[:1], asking(tripPrompt, summary, quitoRound), []Kind{Dropped}},
		{"an earlier summary that its writer saw", twice(tripPrompt, summary, limaRound), asking(tripPrompt, fromUser(next), quitoRound), nil},
		{"no earlier summary that its writer did not see", twice(tripPrompt, limaRound), asking(tripPrompt, fromUser(next), quitoRound), []Kind{Dropped}},
	})
}

func TestAChangeNamesItsFirstPartAndCountsTheRest(t *testing.T) {
	changes := treeAfter(threeSteps...).Place(asking(tripPrompt, answered(bergenCall, "[cleared]"), answered(limaCall, "[gone]"), quitoRound).read()).Changes()
	require.Len(t, changes, 1)
	assert.Equal(t, 2, changes[0].Count)
	assert.Equal(t, "7 C and windy in Bergen", changes[0].Old.Content())
	assert.Equal(t, "[cleared]", changes[0].New.Content())
	assert.Equal(t, bergenCall.ID, changes[0].Call.ID)
}

func TestMendingADamagedRequestIsNoChange(t *testing.T) {
	tree, mended := treeAfter(), asking(tripPrompt, bergenRound, limaRound)
	n := serve(tree, firstStep, asking(tripPrompt, answered(weatherCall("call_0001", "Rome"), "7 C and windy in Bergen")).gets(limaCall))
	require.Equal(t, []Kind{Altered}, kindsOf(tree.Place(mended.read())))
	n.Damaged = true
	assert.Empty(t, kindsOf(tree.Place(mended.read())))
}

func TestWhichKindsTrim(t *testing.T) {
	all := []Kind{TaskGone, Altered, Reordered, Doubled, Dropped, Shortened, RoundsOmitted, Reworded, Unknown}
	assert.Equal(t, []Kind{Dropped, Shortened, RoundsOmitted, Reworded}, slices.DeleteFunc(all, func(k Kind) bool { return !k.Trims() }))
}

func TestAResultIsTheSameInsideAWrapper(t *testing.T) {
	result := func(content string) *wire.Part { return new(wire.Result{Content: content}.Part()) }
	assert.True(t, SameResult(result(`{"return_value":"Paris"}`), result("Paris")))
	assert.False(t, SameResult(result(`{"return_value":"Paris"}`), result("Lima")))
	assert.False(t, SameResult(result(`{"output":"Paris"}`), result(`{"error":"Paris"}`)))
}
