package rules

import (
	"strings"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/provider"
)

// checkValues reviews what a schema says of the values that it takes.
func (r *reviewer) checkValues(node jsontree.Node) {
	if feature := regexFeature(node.Get("pattern").Str()); feature != "" {
		r.note(violation{fault: patternFeature, name: feature, fix: "simplify the pattern, and check the rest in the tool"},
			"strict mode does not take a pattern with a %s", strings.ReplaceAll(feature, "-", " "))
	}
	kind := node.Get("type").Str()
	if !provider.Listed("string number integer boolean null array object", kind) || node.Get("nullable").Exists() {
		return
	}
	for value := range node.Get("enum").Items() {
		if string(value.Kind()) != strings.Replace(kind, "integer", "number", 1) {
			text := pick(value.Kind() == jsontree.String, value.Str(), value.Raw())
			r.note(violation{fault: enumMistyped, name: kind, vars: vars{"value": text}, fix: "give the enum only values of its schema's type"},
				"the enum of a schema of type %s has %s", kind, Excerpt(value.Raw()))
			return
		}
	}
}

// regexFeature names the first feature of a pattern that a grammar cannot
// express, or returns nothing.
func regexFeature(pattern string) string {
	inClass := false
	for i := 0; i < len(pattern); i++ {
		switch rest := pattern[i:]; {
		case rest[0] == '\\' && len(rest) > 1:
			if i++; !inClass && (rest[1] == 'b' || rest[1] == 'B') {
				return "word-boundary"
			} else if !inClass && '1' <= rest[1] && rest[1] <= '9' {
				return "backreference"
			}
		case rest[0] == '[' || rest[0] == ']':
			inClass = rest[0] == '['
		case !inClass && strings.HasPrefix(rest, "(?"):
			if after := strings.TrimPrefix(rest[2:], "<"); strings.HasPrefix(after, "=") || strings.HasPrefix(after, "!") {
				return "lookaround"
			}
		}
	}
	return ""
}
