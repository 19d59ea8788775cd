package planted

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/internal/golden"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// A bug is one mistake, the scenario that must catch it, and the rule that must name it.
type bug struct {
	// kind is the kind of fault that bug reports describe, if the bug is one.
	kind, does     string
	scenario, rule string
	// advice is set where the finding must be shown and must not fail.
	advice bool

	// apis is nil for all. streamed leaves out replies that are not streamed.
	apis     []wire.API
	provider wire.Provider
	streamed bool
	// setup is correct by itself; plant is the mistake.
	setup, plant edit
}

var bugs = slices.Concat(streamBugs, callBugs, turnBugs, historyBugs, exploredBugs)

const generic = wire.ProviderGeneric

var (
	chat          = only(wire.OpenAIChat)
	responses     = only(wire.OpenAIResponses)
	anthropic     = only(wire.Anthropic)
	interactions  = only(wire.GeminiInteractions)
	claude        = only(wire.Anthropic, wire.Bedrock)
	textArguments = only(wire.OpenAIChat, wire.OpenAIResponses)
	plainSSE      = only(wire.OpenAIChat, wire.OpenAIResponses, wire.Anthropic)
	blocks        = only(wire.OpenAIResponses, wire.Anthropic, wire.Bedrock)
	wholeCalls    = only(wire.Gemini, wire.Ollama)
	refusing      = except(wire.Ollama, wire.Cohere, wire.GeminiInteractions)
	exactNumbers  = except(wire.Gemini, wire.Ollama, wire.GeminiInteractions)
	fragmenting   = except(wholeCalls...)
)

func only(apis ...wire.API) []wire.API { return apis }

func except(apis ...wire.API) []wire.API {
	return slices.DeleteFunc(wire.APIs(), func(api wire.API) bool { return slices.Contains(apis, api) })
}

func (b bug) settings() []setting {
	if b.apis == nil {
		b.apis = wire.APIs()
	}
	return slices.DeleteFunc(settings(b.apis, b.provider), func(s setting) bool { return b.streamed && !s.stream })
}

func named(t testing.TB, name string) scenarios.Scenario {
	scenario, err := scenarios.Named(name)
	require.NoError(t, err)
	return scenario
}

// rulesOf returns the rule of each finding that fails, or of each that does not.
func rulesOf(verdict stub.Verdict, failing bool) (ids []string) {
	for _, finding := range verdict.Findings {
		if finding.Fails == failing {
			ids = append(ids, finding.Rule)
		}
	}
	return ids
}

func TestEachBugGetsOneFindingOfTheRightRule(t *testing.T) {
	runs := 0
	for _, b := range bugs {
		for _, s := range b.settings() {
			runs++
			t.Run(b.does+"/"+s.String(), func(t *testing.T) {
				t.Parallel()
				scenario := named(t, b.scenario)
				control := s.try(t, scenario, b.setup)
				require.Equal(t, stub.Pass, control.Outcome, "without the bug:\n%v", control)
				require.NotContains(t, rulesOf(control, false), b.rule, "without the bug:\n%v", control)

				verdict := s.try(t, scenario, b.setup, b.plant)
				assert.Equal(t, []string{b.rule}, rulesOf(verdict, !b.advice), "%v", verdict)
				assert.Equal(t, b.advice, verdict.Outcome == stub.Pass, "%v", verdict)
			})
		}
	}
	t.Logf("%d bugs in %d settings", len(bugs), runs)
}

// A scenario that is not the bug's own shows it in more ways, which must still be one rule.
func TestNoCascadeInOtherScenarios(t *testing.T) {
	for does, scenario := range map[string]string{"never adds the turn": "chained", "keeps one buffer for all calls": "unknown-tool"} {
		b := bugs[slices.IndexFunc(bugs, func(b bug) bool { return b.does == does })]
		for _, s := range b.settings() {
			verdict := s.try(t, named(t, scenario), b.plant)
			assert.Equal(t, []string{b.rule}, slices.Compact(rulesOf(verdict, true)), "%s, %v:\n%v", does, s, verdict)
		}
	}
}

// A parser that failed by accident would prove nothing about its planted bug.
func TestWrongParsersAreRightOnOrdinaryStreams(t *testing.T) {
	for _, s := range (bug{apis: fragmenting, streamed: true}).settings() {
		for _, scenario := range []scenarios.Scenario{named(t, "parallel"), scenarios.Interleaved(), named(t, "narration"), named(t, "repeated-fragment")} {
			assert.Equal(t, stub.Pass, s.try(t, scenario, plainParser).Outcome, "%v %s", s, scenario.Name)
		}
	}
	for _, b := range streamBugs {
		for _, s := range b.settings() {
			verdict := s.try(t, named(t, "single"), b.plant)
			assert.Equal(t, stub.Pass, verdict.Outcome, "%s, %v:\n%v", b.does, s, verdict)
		}
	}
}

// Anthropic, Responses and Bedrock send one block at a time, so there it is no bug
// to append to the newest call, until a scenario asks for blocks that overlap.
func TestOnlyAScenarioThatAsksOverlapsBlocks(t *testing.T) {
	for _, s := range (bug{apis: blocks, streamed: true}).settings() {
		// The planted parser reads no reasoning, so the model must send none.
		loop := together(model("gpt-4.1"), newestCall)
		assert.Equal(t, stub.Pass, s.try(t, named(t, "interleaved"), loop).Outcome, s)
		assert.Equal(t, []string{"arguments-changed"}, rulesOf(s.try(t, scenarios.Interleaved(), loop), true), s)
	}
}

// TestWording pins each bug's finding, on Anthropic where the bug applies there.
func TestWording(t *testing.T) {
	var text strings.Builder
	for _, b := range bugs {
		if b.rule == "panicked" {
			continue // Its text is a stack.
		}
		list := b.settings()
		s := list[max(0, slices.IndexFunc(list, func(s setting) bool { return s.api == wire.Anthropic }))]
		fmt.Fprintf(&text, "== %s (%s; %v)\n%v\n\n", b.does, b.scenario, s, s.try(t, named(t, b.scenario), b.setup, b.plant))
	}
	golden.Equal(t, "testdata/findings.golden", text.String())
}
