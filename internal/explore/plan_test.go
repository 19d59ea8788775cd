package explore

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/steptwo/steptwo/scenarios"
)

func TestOnlyLongArgumentsAreSparedTinyDeltas(t *testing.T) {
	r := round{calls: 2}
	r.traits[delivery] = &trait{area: delivery, turn: scenarios.Turn{Chunk: 1}}
	assert.Equal(t, 1, r.turn().Chunk)
	r.traits[arguments] = &trait{area: arguments, turn: scenarios.Turn{Calls: []scenarios.Call{{Generate: scenarios.GenerateLong}}}}
	assert.Zero(t, r.turn().Chunk)
}
