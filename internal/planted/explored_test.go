package planted

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/harness"
	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/stub/wire"
)

// exploredBugs are those that exploring found in public loops, each with the scenario that was written for it.
var exploredBugs = []bug{
	{does: "ignores how the retry after an overflow ends", scenario: "error-after-overflow", rule: "silent-failure", apis: refusesOverflow, setup: compacting(compactor{}), plant: func(s *subject) {
		s.converse = func(ctx context.Context, loop reference.Loop, prompt string) error {
			conversation := loop.Begin()
			_, err := conversation.Send(ctx, prompt)
			if err == nil || !s.recovers(err) {
				return err
			}
			_, _ = conversation.Send(ctx, "Go on.")
			return nil
		}
	}},
}

func TestExploringLeavesOutWhatIsSkipped(t *testing.T) {
	loop := setting{api: wire.OpenAIChat}.loop(replacing("multi_tool_use_parallel", "multi_tool_use.parallel"))
	all, rest := &listener{TB: t}, &listener{TB: t}
	harness.Explore(all, loop, harness.Runs(20))
	harness.Explore(rest, loop, harness.Runs(20), harness.Skip("*illegal*"))
	require.Len(t, all.failures, 1)
	assert.Contains(t, all.failures[0], "bad-tool-name")
	assert.Empty(t, rest.failures)
}
