package conversation

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/stub/wire"
)

// crowd serves other conversations of one turn. A recorded turn's text counts
// against the room for thin turns, so a few long ones fill it.
func crowd(tree *Tree, n int, answer string) {
	for range n {
		serve(tree, asking(fromUser(fmt.Sprint("Question ", tree.Serial()))).ends(answer).planned(Plan{Recorded: true}))
	}
}

var longAnswer = strings.Repeat("x", maxThin/4)

func TestATurnIsLetGoInStages(t *testing.T) {
	appended := asking(tripPrompt, bergenRound, wetAnswer, secondPrompt)
	edited := asking(tripPrompt, answered(bergenCall, "9 C and windy in Bergen"), wetAnswer, secondPrompt)
	named := asking(secondPrompt).after("resp_2")
	for _, test := range []struct {
		stage          string
		memory, others int
		answer         string
		edit           []Kind
	}{
		{"whole, with no limit", 0, 8, longAnswer, []Kind{Altered}},
		{"whole, while there is room", 1 << 20, 8, "Yes.", []Kind{Altered}},
		{"whole, as one of the last two", 1, 1, "Yes.", []Kind{Altered}},
		{"thin", 1, 8, "Yes.", []Kind{Unknown}},
		{"forgotten", 1, 8, longAnswer, nil},
	} {
		t.Run(test.stage, func(t *testing.T) {
			var dropped []*Node
			tree := &Tree{Live: true, Memory: test.memory, Dropped: func(n *Node) { dropped = append(dropped, n) }}
			first := serve(tree, firstStep)
			last := serve(tree, secondStep.ends("Wet all week.").stored("resp_2"))
			crowd(tree, test.others, test.answer)

			if test.stage == "forgotten" {
				require.Greater(t, len(dropped), 2)
				assert.True(t, dropped[0] == first && dropped[1] == last, "the oldest go first")
				assert.Nil(t, tree.ByID("resp_2"))
				assert.Equal(t, standing{forgotten: true}, standingOf(tree.Place(appended.read())))
				assert.Equal(t, standing{forgotten: true}, standingOf(tree.Place(named.read())))
				return
			}
			assert.Empty(t, dropped)
			assert.Equal(t, standing{parent: 2}, standingOf(tree.Place(appended.read())))
			assert.Equal(t, standing{parent: 2, shown: Named}, standingOf(tree.Place(named.read())))
			assert.Empty(t, kindsOf(tree.Place(appended.read())))
			assert.Equal(t, test.edit, kindsOf(tree.Place(edited.read())))
		})
	}
}

func TestAWaitingTurnKeepsItsRequest(t *testing.T) {
	tree := &Tree{Live: true, Memory: 1}
	waiting := serve(tree, threeSteps...)
	crowd(tree, 8, longAnswer)
	assert.Equal(t, []Kind{Dropped}, kindsOf(tree.Place(asking(tripPrompt, limaRound, quitoRound).read())))
	assert.Same(t, waiting, tree.Tips()[0])
}

func TestWaitingTurnsHaveALimitToo(t *testing.T) {
	tree, body := &Tree{Live: true, Memory: 1}, make([]byte, maxWaiting/16)
	serve(tree, threeSteps...)
	for i := range 40 {
		large := asking(fromUser(fmt.Sprint("Question ", i))).with(func(req *wire.Request) { req.Body = body })
		serve(tree, large.gets(textPart("Go on.")))
	}
	assert.Less(t, tree.Bytes(), maxWaiting+3*len(body))
	assert.Equal(t, []Kind{Unknown}, kindsOf(tree.Place(asking(tripPrompt, limaRound, quitoRound).read())))
}

func TestOnlyWhatWasServedIsForgotten(t *testing.T) {
	tree := &Tree{Live: true, Memory: 1}
	serve(tree, firstStep, secondStep.ends("Wet all week."))
	crowd(tree, 20, longAnswer)
	assert.Less(t, tree.Bytes(), maxThin+3*len(longAnswer))
	assert.Equal(t, standing{forgotten: true}, standingOf(tree.Place(secondStep.read())))
	assert.Zero(t, standingOf(tree.Place(firstStep.read())), "the same opening begins anew")
	assert.Zero(t, standingOf(tree.Place(asking(tripPrompt, limaRound).read())), "a call that was never served is taken as given")
	assert.Equal(t, standing{unknownPrevious: true}, standingOf(tree.Place(asking(secondPrompt).after("resp_9").read())))
}
