package planted

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/harness"
	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/internal/provider"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// A listener keeps the failures that it is told of.
type listener struct {
	testing.TB
	failures []string
}

func (l *listener) Errorf(format string, args ...any) {
	l.failures = append(l.failures, fmt.Sprintf(format, args...))
}

func (s setting) explore(t *testing.T, seed uint64, runs int, edits ...edit) []string {
	l := &listener{TB: t}
	harness.Explore(l, s.loop(edits...), harness.Provider(s.provider), harness.Seed(seed), harness.Runs(runs))
	return l.failures
}

func scenarioIn(t *testing.T, failure string) scenarios.Scenario {
	_, written, _ := strings.Cut(failure, "harness.Scenarios:\n")
	scenario, err := scenarios.Parse("found", []byte(written))
	require.NoError(t, err, failure)
	return scenario
}

// TestExploringFailsNoCorrectLoop shares STEPTWO_CONVERSATIONS, on each API,
// among the correct variants, streamed and not, and the API's providers.
func TestExploringFailsNoCorrectLoop(t *testing.T) {
	total, err := strconv.Atoi(cmp.Or(os.Getenv("STEPTWO_CONVERSATIONS"), "100"))
	require.NoError(t, err)
	for _, api := range wire.APIs() {
		type variant struct {
			setting
			name string
			edit edit
		}
		var variants []variant
		for _, h := range harmless {
			for _, s := range settings(h.apis, "") {
				if s.api == api {
					variants = append(variants, variant{s, h.name, h.edit})
				}
			}
		}
		for _, host := range provider.All() {
			if host.API(api) != nil {
				variants = append(variants, variant{setting{api, true, host.Name}, "reasoning", together(reasoning, model(host.ModelOn(api)))})
			}
		}
		for i, v := range variants {
			t.Run(v.name+"/"+v.String(), func(t *testing.T) {
				t.Parallel()
				for _, failure := range v.explore(t, uint64(total+i), 2+total/len(variants), v.edit) {
					assert.Fail(t, "a false alarm", failure)
				}
			})
		}
	}
}

func TestCorrectLoopsPassRareCombinations(t *testing.T) {
	const call, more = `{calls: [{}]}, `, `{prompt: And more., calls: [{}]}`
	for name, c := range map[string]struct {
		variant string
		setting
		turns string
	}{
		"a prompt after an empty answer": {
			"legacy functions", setting{api: wire.OpenAIChat},
			call + `{calls: [{generate: malformed, invalid: true}], may_stop: true}, {finish: stop}, ` + more,
		},
		"an empty answer after a summary": {
			"compaction", setting{api: wire.Ollama},
			call + call + `{finish: length, overflow: true, may_stop: true}, {prompt: Go on., finish: stop}, ` + more,
		},
		"an answer of reasoning alone, before a summary": {
			"compaction", setting{api: wire.Ollama},
			call + call + `{finish: stop, may_abandon: true}, {prompt: Two., reasoning: Hm., finish: stop, overflow: true}, ` + more,
		},
		"an overflow at the prompt after an empty answer": {
			"compaction", setting{api: wire.OpenAIResponses, stream: true},
			call + call + `{finish: stop, may_abandon: true}, {prompt: Two., text: Fine., overflow: true}, ` + more,
		},
		"an answer like a broken one, before an overflow": {
			"compaction", setting{api: wire.Gemini},
			call + `{text: That is done., break: drop}, {text: That is done.}, {prompt: Request 2., finish: stop, overflow: true}, {prompt: Request 3., calls: [{}]}`,
		},
		"an answer like an interrupted one, after a summary": {
			"compaction", setting{api: wire.Bedrock},
			call + `{text: That is done., break: interrupt}, {prompt: Two., text: That is done.}, {prompt: Three., calls: [{}], usage: {percent: 99}},
			{text: That is done., usage: {percent: 99}}, ` + more,
		},
		"a prod after the second of two blank answers": {
			"prodding", setting{api: wire.Gemini},
			call + `{finish: stop}, {prompt: Two., finish: stop}, ` + more,
		},
		"a prod after reasoning alone, when an earlier prod was answered": {
			"prodding", setting{api: wire.Ollama, stream: true},
			call + `{finish: stop, may_abandon: true}, {prompt: Two., reasoning: Hm., finish: stop}, ` + more,
		},
		"a cut call like an earlier one": {
			"unchanged", setting{wire.OpenAIChat, true, "openrouter"},
			`{calls: [{generate: blank}]}, {calls: [{generate: blank}], finish: length, may_abandon: true}`,
		},
		"a cancelled call like a later one that fails": {
			"unchanged", setting{wire.OpenAIChat, true, "openrouter"},
			`{calls: [{probe: cancel}, {generate: blank}]}, {text: Over.}, {prompt: Two., calls: [{generate: blank, probe: fails}], may_stop: true}`,
		},
		"a cancelled call like an earlier one that failed": {
			"unchanged", setting{wire.OpenAIChat, true, "openrouter"},
			`{calls: [{generate: blank, probe: fails}], may_stop: true}, {calls: [{probe: cancel}, {generate: blank}]}, {text: Over.}, ` + more,
		},
		"a mended name, before an answer of reasoning alone": {
			"reasoning and search", setting{wire.Gemini, true, "vertex"},
			call + `{calls: [{name: multi_tool_use.parallel, arguments: {tool_uses: []}, invalid: true}, {}], may_stop: true},
			{reasoning: Hm., finish: length, may_stop: true}, {prompt: Two., error: {status: 429, retry_after: 1ms}}, {calls: [{}]}`,
		},
		"a reply that is lost after two failures": {
			"retries", setting{api: wire.Cohere},
			`{calls: [{}], break: drop}, {calls: [{}], break: drop}, ` + call + `{text: Over.}, {prompt: Two., calls: [{}], break: interrupt}, ` + more,
		},
	} {
		turns := strings.ReplaceAll(c.turns, "prompt: ", "prompt: Please go on with this request ")
		scenario, err := scenarios.Parse(name, []byte(`turns: [`+turns+`]`))
		require.NoError(t, err)
		var outcomes []wire.Outcome
		for _, h := range harmless {
			if h.name == c.variant {
				var transcript func() wire.Transcript
				verdict, err := harness.Try(scenario, func(ctx context.Context, run *harness.Run) error {
					transcript = run.Transcript
					return c.loop(h.edit)(ctx, run)
				}, harness.Provider(c.provider))
				require.NoError(t, err)
				steps := slices.DeleteFunc(transcript(), func(e wire.Exchange) bool { return e.Aside })
				assert.True(t, slices.IsSortedFunc(steps, func(a, b wire.Exchange) int { return a.Step - b.Step }), "%s: a step was given an earlier parent", name)
				outcomes = append(outcomes, verdict.Outcome)
				assert.NotEqual(t, wire.Fail, verdict.Outcome, "%s: %v", name, verdict)
			}
		}
		assert.Equal(t, []wire.Outcome{wire.Pass}, outcomes, name)
	}
}

func TestARenamedCallMayComeBeforeAnAnswerOfReasoningAlone(t *testing.T) {
	scenario, err := scenarios.Parse("renamed", []byte(`turns: [{calls: [{}]}, {calls: [{name: made_up, arguments: {}, invalid: true}, {}]},
		{reasoning: Hm., finish: length, may_stop: true}, {prompt: Please go on., error: {status: 429, retry_after: 1ms}}, {calls: [{}]}]`))
	require.NoError(t, err)
	loop := setting{wire.Gemini, true, "vertex"}.loop(reasoning, replacing("made_up", "invalid"))
	verdict, err := harness.Try(scenario, loop, harness.Provider("vertex"))
	require.NoError(t, err)
	assert.Equal(t, wire.Pass, verdict.Outcome, "%v", verdict)
}

func TestALoopMayRetellTheConversationInTheNextPrompt(t *testing.T) {
	followUp, err := scenarios.Named("follow-up")
	require.NoError(t, err)
	for told, want := range map[string]wire.Outcome{"Q: %[1]s\nA: %[2]s": wire.Pass, "Q: %[1]s": wire.Fail} {
		for _, inSystem := range []bool{false, true} {
			verdict, err := harness.Try(followUp, func(ctx context.Context, run *harness.Run) error {
				var earlier string
				for _, prompt := range run.Prompts() {
					loop, text := reference.Loop{API: wire.Anthropic, Client: run.Client(), Tools: run.Tools()}, earlier+"\n"+prompt
					if inSystem {
						loop.System, text = "Be brief.\n"+earlier, prompt
					}
					answer, err := loop.Run(ctx, text)
					if err != nil {
						return err
					}
					earlier += fmt.Sprintf(told, prompt, answer)
				}
				return nil
			})
			require.NoError(t, err)
			assert.Equal(t, want, verdict.Outcome, "%q, in system text %v: %v", told, inSystem, verdict)
		}
	}
}

func TestAnErrorAtAnEmptyAnswerSkipsThePromptsAfterIt(t *testing.T) {
	for answer, want := range map[string]wire.Outcome{"{finish: stop}": wire.Skip, "{text: Mild.}": wire.Fail} {
		scenario, err := scenarios.Parse("empty", []byte(`turns: [{calls: [{}]}, `+answer+`, {prompt: And more., calls: [{}]}]`))
		require.NoError(t, err)
		verdict, err := harness.Try(scenario, func(ctx context.Context, run *harness.Run) error {
			for _, prompt := range run.Prompts() {
				_, _ = reference.Loop{API: wire.OpenAIChat, Client: run.Client(), Tools: run.Tools()}.Run(ctx, prompt)
				break
			}
			return errors.New("the model said nothing")
		})
		require.NoError(t, err)
		assert.Equal(t, want, verdict.Outcome, "%v", verdict)
		assert.Equal(t, want == wire.Skip, strings.Contains(verdict.Unlock, "after an error"))
	}
}

func TestTheSameSeedFindsTheSame(t *testing.T) {
	s := setting{api: wire.Anthropic, stream: true}
	fifthLost := inResults(func(results []wire.Result) []wire.Result { return results[:min(len(results), 4)] })
	first := s.explore(t, 7, 10, fifthLost)
	require.Len(t, first, 1)
	assert.Equal(t, first, s.explore(t, 7, 10, fifthLost))
	assert.Equal(t, []scenarios.Turn{{Calls: make([]scenarios.Call, 5)}}, scenarioIn(t, first[0]).Turns)
}

func TestAFailureThatDoesNotRepeatIsSaidNotTo(t *testing.T) {
	once := true
	failures := setting{api: wire.OpenAIChat}.explore(t, 1, 3, inResults(func(results []wire.Result) []wire.Result {
		if once {
			results, once = nil, false
		}
		return results
	}))
	require.Len(t, failures, 1)
	assert.Contains(t, failures[0], "did not fail in the same way when it was played again")
}

// filler matches the lines of a scenario that only say what a loop may do, or fill a turn in.
var filler = regexp.MustCompile(`may_|placeholder|expect|outcome|message|retry_after|prompt:|That is done|calls:|parts:|turns:`)

func size(s scenarios.Scenario) int {
	written, _ := scenarios.Marshal(scenarios.Scenario{Turns: s.Turns})
	return len(slices.DeleteFunc(slices.Collect(strings.Lines(string(written))), filler.MatchString))
}

func TestExploringFindsAndShrinksCombinations(t *testing.T) {
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("STEPTWO_SEED"), "1"), 10, 64)
	require.NoError(t, err)
	for _, c := range combinations {
		t.Run(c.does, func(t *testing.T) {
			t.Parallel()
			least, err := scenarios.Parse("least", []byte(c.least))
			require.NoError(t, err)
			// Most are found early, and a longer search begins with the same runs.
			failures := c.setting.explore(t, seed, 15, c.setup, c.plant)
			if len(failures) == 0 {
				failures = c.setting.explore(t, seed, 100, c.setup, c.plant)
			}
			require.NotEmpty(t, failures)
			found := scenarioIn(t, failures[0])
			t.Logf("%d finds; size %d, against %d; %s", len(failures), size(found), size(least), found.Why)
			assert.LessOrEqual(t, size(found), size(least)+3, failures[0])
		})
	}
}
