package rules

import (
	"slices"
	"strings"
	"testing"
)

func TestSize(t *testing.T) {
	const mostCharacters = 10 << 20
	answered := func(output string) string {
		return responsesWith("", user, responsesCall, `{"type":"function_call_output","call_id":"c1","output":"`+output+`"}`)
	}
	turns := slices.Repeat([]string{finalAnswer, user}, 50_000)
	expectVerdicts(t, []verdict{
		{"a body over 32 MB", atAnthropic, claudeWith("", with(user, "Hi", strings.Repeat("x", 32<<20))), "too-large refused"},
		{"100,000 messages", atAnthropic, claudeWith("", turns...), ""},
		{"one message more", atAnthropic, claudeWith("", append([]string{user}, turns...)...), "too-large broken"},
		{"an output over the limit", atResponses, answered(strings.Repeat("x", mostCharacters+1)), "too-large refused"},
		{"an output that only its encoding puts over", atResponses, answered(strings.Repeat("x", mostCharacters-2) + `\né`), ""},
	})
}
