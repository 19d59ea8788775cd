package stub

import (
	"fmt"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/stub/wire"
)

// unmet returns why the script does not apply to a loop, or "" if it does.
func (s *script) unmet(v *visit) string {
	needs, req, profile := s.Needs, v.Request, v.Profile
	switch {
	case len(needs.APIs) > 0 && !slices.Contains(needs.APIs, req.API):
		return fmt.Sprintf("it is for %s, and the loop speaks %s", phrase.Join(needs.APIs, ", "), req.API)
	case len(needs.Providers) > 0 && !slices.Contains(needs.Providers, profile.Provider):
		return fmt.Sprintf("it is a habit of %s, and the provider is %s", phrase.Join(needs.Providers, ", "), profile.Provider)
	case needs.Stream && !req.Stream:
		return "it is about streams, and the loop does not stream"
	case needs.Parallel && (req.SingleCall || req.Legacy):
		return "it needs parallel calls, which the loop's request rules out"
	case needs.Reasoning && !profile.Thinking(req).Any():
		return fmt.Sprintf("%s would send no reasoning for the loop's model and settings", profile.Provider)
	case needs.WebSearch && !slices.ContainsFunc(req.Tools, searchesWeb):
		return "it needs the provider's web search, which the loop does not declare"
	case needs.TextArguments && !v.argumentsAreText():
		return fmt.Sprintf("%s sends this loop arguments as a whole object, so they cannot be cut or malformed", profile.Traits.Title)
	case needs.ExactNumbers && profile.Traits.FloatArguments:
		return fmt.Sprintf("%s holds every number in arguments as a float64", profile.Traits.Title)
	case needs.ExactNumbers && profile.Traits.ObjectArguments && isJavaScript(v.client):
		return fmt.Sprintf("%s sends arguments as an object, whose numbers a JavaScript SDK holds as float64", profile.Traits.Title)
	}
	return ""
}

// argumentsAreText reports whether calls reach this client in a string or in fragments.
func (v *visit) argumentsAreText() bool {
	traits := v.Profile.Traits
	return !traits.ObjectArguments || v.Request.Stream && !traits.WholeCalls
}

func searchesWeb(tool wire.Tool) bool {
	return tool.Type != "" && containsAny(tool.Type+" "+tool.Name, "web_search", "googlesearch", "google_search", "grounding")
}

// isJavaScript knows Stainless's name for the language, and the user agents of
// JavaScript's runtimes and SDKs.
func isJavaScript(client string) bool {
	return client == "js" || containsAny(client, "node", "undici", "bun/", "deno/", "mozilla/", "axios/", "ai-sdk/", "-js", "/js")
}

// containsAny looks for lower-case words in a text of any case.
func containsAny(text string, words ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}
