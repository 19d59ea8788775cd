package patterns

import (
	"io"
	"strings"

	"github.com/steptwo/steptwo/harness"
	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/stub/wire"
)

const twoDelegations = "{when: {system: plan trips}, turns: [{calls: [" +
	"{name: delegate, arguments: {task: Find the northern forecast.}}, {name: delegate, arguments: {task: Find the southern forecast.}}]}, {text: Windy.}]}"

var twoSubAgents = []string{
	"{when: {opening: northern}, turns: [{text: Let me check the fjords., calls: [" + bergen + "]}, {text: Gales are due by noon.}]}",
	"{when: {opening: southern}, turns: [{text: I will ask the coast guard., calls: [" + lima + "]}, {text: Fog will lift at dusk.}]}",
}

var subAgentPatterns = []pattern{
	{does: "runs two scripted sub-agents in one turn", script: twoDelegations, also: twoSubAgents, requests: 6, loop: reporting(lastText), twins: []twin{
		{does: "swaps two sub-agents' answers", rule: "results-swapped", loop: together(reporting(lastText), inResults(func(r []wire.Result) {
			r[0].Content, r[1].Content = r[1].Content, r[0].Content
		}))},
		{does: "returns a sub-agent's narration", rule: "results-swapped", loop: reporting(func(said []string) string { return said[0] })},
	}},
	{
		does: "rewords its sub-agents' answers", script: twoDelegations, also: twoSubAgents, requests: 6,
		loop: reporting(func(said []string) string {
			return strings.NewReplacer("Gales are due by", "Expect a storm before", "Fog will lift at", "Poor sight until").Replace(lastText(said))
		}),
	},
	{
		does: "returns all that its sub-agents said", script: twoDelegations, also: twoSubAgents, requests: 6,
		loop: reporting(func(said []string) string { return strings.Join(said, "\n") }),
	},
}

func lastText(said []string) string { return said[len(said)-1] }

// reporting has one tool, which runs a sub-agent and makes its result from the text of each of that agent's turns.
func reporting(report func(said []string) string) edit {
	return func(a *agent) {
		weather := a.Tools[0]
		a.Tools = []harness.Tool{a.tool("delegate", "task", func(task string) (string, error) {
			var said []string
			loop := a.other("You are the forecast helper.", weather)
			loop.Parse = func(body io.Reader) (*wire.Turn, error) {
				turn, err := reference.Parse(a.API, body)
				if err == nil {
					said = append(said, turn.Text())
				}
				return turn, err
			}
			if _, err := loop.Run(a.ctx, task); err != nil {
				return "", err
			}
			return report(said), nil
		})}
	}
}
