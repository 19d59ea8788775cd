package harness

import (
	"context"
	"fmt"
	"testing"

	"github.com/steptwo/steptwo/internal/explore"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
)

// Explore plays random conversations to a loop, to find what needs several things
// to come together: many calls after text, say, or a retry in the seventh round.
// It composes them from what the catalogue knows the loop's provider to send.
//
// Each distinct failure is shrunk, and fails the test with a scenario that
// repeats it. The same [Seed] gives the same conversations.
func Explore(t testing.TB, loop Loop, options ...Option) {
	t.Helper()
	// A play costs little here, so a failure is shrunk to its end.
	const shrinks = 1000
	s := settingsOf(inExplore, options)
	_, err := explore.Explore(explore.Config{
		Seed: s.seed, Runs: s.runs, Shrinks: shrinks, Skip: s.skipped,
		Play: func(scenario scenarios.Scenario) (explore.Trial, error) {
			r := newRun(context.Background(), s)
			defer r.close()
			if err := r.play(r.cast(scenario)); err != nil {
				return explore.Trial{}, err
			}
			return explore.Trial{Verdict: s.impatiently(func() stub.Verdict { return r.supervise(loop) }), Reach: r.engine.Reach()}, nil
		},
		Found: func(find explore.Find) error {
			t.Helper()
			written, err := scenarios.Marshal(find.Scenario)
			replay := "give this to scenarios.Parse and harness.Scenarios"
			if s.out != "" && err == nil {
				var path string
				path, err = find.Save(s.out, "Play it with scenarios.Load and harness.Scenarios.")
				replay = fmt.Sprintf("give %s to scenarios.Load and harness.Scenarios", path)
			}
			t.Errorf("steptwo:\n%v\n\n%sto repeat it, %s:\n\n%s", find.Verdict, find.Caveat(), replay, written)
			return err
		},
	})
	if err != nil {
		t.Fatalf("steptwo: %v", err)
	}
}

// Seed chooses the conversations that [Explore] plays. The default is 1.
func Seed(seed uint64) Option {
	return Option{"Seed", inExplore, func(s *settings) { s.seed = seed }}
}

// Runs is how many conversations [Explore] plays, beside those that shrink a failure. The default is 100.
func Runs(count int) Option {
	return Option{"Runs", inExplore, func(s *settings) { s.runs = count }}
}

// Out has [Explore] save each failure's scenario in a folder.
func Out(folder string) Option {
	return Option{"Out", inExplore, func(s *settings) { s.out = folder }}
}
