package convert

import (
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/stub/wire"
)

// watched are the keywords whose breach a tool's own code rarely notices.
var watched = slices.Concat(
	[]string{"oneOf", "anyOf", "allOf", "not", "$ref", recursion, "enum", "const", "format", "pattern"},
	numberBounds, []string{"minLength", "maxLength", "minItems", "maxItems", "uniqueItems"})

// recursion stands for a definition that leads back to itself.
const recursion = "recursion"

// An enforcement is what a provider's own documents promise of a model's arguments.
type enforcement struct {
	provider wire.Provider
	// strict says whether it is about strict tools or the others; either holds for both.
	strict, either bool
	// none is set where nothing is enforced. Otherwise the lists, separated by
	// spaces, hold what is enforced and what is documented as refused.
	none                  bool
	enforced, unsupported string
	evidence              string
}

// enforcements holds only what was found written down. Where a provider or a
// keyword is missing, nothing is claimed.
var enforcements = []enforcement{
	{provider: wire.ProviderOpenAI, none: true, evidence: "https://developers.openai.com/api/docs/guides/function-calling#strict-mode"},
	{
		provider: wire.ProviderOpenAI, strict: true,
		enforced: "anyOf $ref recursion enum format pattern minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minItems maxItems",
		evidence: "https://developers.openai.com/api/docs/guides/structured-outputs",
	},
	{provider: wire.ProviderAnthropic, none: true, evidence: "https://platform.claude.com/docs/en/agents-and-tools/tool-use/strict-tool-use"},
	{
		provider: wire.ProviderAnthropic, strict: true, enforced: "anyOf allOf $ref enum const format pattern", unsupported: "oneOf not maxItems uniqueItems",
		evidence: "https://platform.claude.com/docs/en/build-with-claude/structured-outputs/schema-rules",
	},
	// Only the modes ANY and VALIDATED promise adherence, and the default is AUTO.
	{provider: wire.ProviderGemini, either: true, none: true, evidence: "https://ai.google.dev/gemini-api/docs/function-calling"},
	{provider: wire.ProviderBedrock, none: true, evidence: "ToolSpecification.Strict in the AWS SDK for Go, which turns enforcement on"},
}

func (r *Reception) addEnforcement(tool *wire.Tool) {
	if len(r.Refused) > 0 {
		return
	}
	var known enforcement
	if i := slices.IndexFunc(enforcements, func(e enforcement) bool { return e.provider == r.Provider && (e.either || e.strict == tool.Strict) }); i >= 0 {
		known = enforcements[i]
	}
	r.Evidence = known.evidence
	for _, keyword := range keywordsOf(tool.Schema) {
		switch {
		case known.none:
			r.Unenforced = append(r.Unenforced, keyword)
		case slices.Contains(strings.Fields(known.unsupported), keyword):
			r.Doubtful = append(r.Doubtful, "strict mode is documented not to take `"+keyword+"`")
		case !slices.Contains(strings.Fields(known.enforced), keyword):
			r.Unknown = append(r.Unknown, keyword)
		}
	}
}

// keywordsOf returns the watched keywords that a schema uses.
func keywordsOf(schema string) []string {
	used := map[string]bool{recursion: rules.IsRecursive(schema)}
	inspect(schema, func(root jsontree.Node) {
		rewrite(root, func(was jsontree.Node, _ *object) {
			for key := range was.Members() {
				used[key] = used[key] || key != recursion
			}
		})
	})
	return slices.DeleteFunc(slices.Clone(watched), func(keyword string) bool { return !used[keyword] })
}
