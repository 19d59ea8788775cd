package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/provider"
	"github.com/steptwo/steptwo/stub/wire"
)

var (
	foreignRole    = newFault("foreign-role", wire.Broken, "a role belongs to another API")
	foreignSpeaker = foreignRole.variant("foreign-speaker", wire.Advice, "the role of the model's turn or the system text belongs to another API")
	unknownRole    = newFault("unknown-role", "", "a role belongs to no API")
	foreignType    = newFault("foreign-type", wire.Broken, "the type of a call, result or tool belongs to another API")
	looseType      = foreignType.variant("loose-type", wire.Advice, "the type of any other part, or of the tool choice, belongs to another API")
	unknownType    = newFault("unknown-type", "", "a type belongs to no API, or is out of place")
	foreignField   = newFault("foreign-field", wire.Broken, "a field belongs to another API, and what it holds would be lost")
	ignoredField   = foreignField.variant("ignored-field", wire.Advice, "a field belongs to another API, and would be ignored")
	misplacedField = foreignField.variant("misplaced-field", "", "one of the API's own fields is out of place")
	unknownField   = newFault("unknown-field", "", "a field is one that the provider is known to refuse")
	missingField   = newFault("missing-field", "", "a required field is missing")
	missingBody    = missingField.variant("missing-body", wire.Broken, "the field that holds the history, a call or a tool is missing")
	wrongType      = newFault("wrong-type", wire.Advice, "a value has the wrong JSON type")
	nullValue      = wrongType.variant("null-value", "", "a required value is null")
	emptyValue     = newFault("empty-value", "", "a list or string is empty")

	_ = define(Rule{
		ID: "wrong-shape", Summary: "used a field, role or type that this API does not take",
		Why:   "It is usually left over from another API. Strict providers refuse it; the rest ignore it, and what it held never reaches the model. A name that steptwo does not know passes.",
		Cause: Serialiser, Fix: "write the request in this API's own shapes",
		phase: shapePhase, check: checkShape,
		faults: []*fault{
			foreignRole, foreignSpeaker, unknownRole, foreignType, looseType, unknownType, foreignField, ignoredField,
			misplacedField, unknownField, missingField, missingBody, wrongType, nullValue, emptyValue,
		},
	})
)

// A shapeError is a flaw that matters to the provider.
type shapeError struct {
	*wire.Flaw
	fault *fault
	class wire.Class
	area  wire.Area
	// foreign is set if the name belongs to another API.
	foreign usage
}

func (m *shapeError) violation() violation {
	return violation{fault: m.fault, name: m.Name, in: cmp.Or(m.Within, "request"), got: m.Got}
}

func (p *pass) shapeErrors() (found []shapeError) {
	for i := range p.req.Flaws {
		if m := p.weigh(&p.req.Flaws[i]); m.class != "" {
			found = append(found, m)
		}
	}
	return found
}

// weigh decides what a flaw is, and what the provider makes of it.
func (p *pass) weigh(flaw *wire.Flaw) shapeError {
	m := shapeError{Flaw: flaw, area: flaw.Area}
	use, own := p.whose(flaw)
	foreign := use.traits != nil && !own
	if foreign {
		m.foreign, m.area = use, areaOf(use.meaning, flaw.Area)
	}
	judge := func(f *fault) (taken bool) {
		m.fault = f
		seen := m.violation()
		class, refusal := p.Profile.judge(&seen)
		m.class = class
		return refusal != nil
	}
	switch null := flaw.Got == string(jsontree.Null); flaw.Kind {
	case wire.UnknownRole:
		judge(pick(!foreign, unknownRole, pick(use.meaning == api.MeansResult, foreignRole, foreignSpeaker)))
	case wire.UnknownType:
		carries := use.meaning == api.MeansCall || use.meaning == api.MeansResult || use.meaning == api.MeansTool
		judge(pick(!foreign, unknownType, pick(carries, foreignType, looseType)))
	case wire.UnknownField:
		if judge(unknownField) || null || use.traits == nil {
			break
		}
		if judge(pick(own, misplacedField, ignoredField)); foreign && m.class != wire.Refused && p.loses(flaw, use.meaning) {
			judge(foreignField)
		}
	case wire.MissingField:
		meaning := p.meaningOf(flaw.Area, flaw.Name)
		judge(pick(meaning == api.MeansHistory || meaning == api.MeansCall || meaning == api.MeansTool, missingBody, missingField))
	case wire.WrongType:
		judge(pick(null, nullValue, wrongType))
	case wire.EmptyValue:
		judge(emptyValue)
	}
	return m
}

// checkShape makes one finding for each area: a message in another API's form
// has several flaws, and is one mistake.
func checkShape(p *pass) {
	shapeErrors := p.shapeErrors()
	for len(shapeErrors) > 0 {
		area := shapeErrors[0].area
		same := func(m shapeError) bool { return m.area == area }
		if !p.legacy[area] {
			p.reportShapeErrors(slices.DeleteFunc(slices.Clone(shapeErrors), func(m shapeError) bool { return !same(m) }))
		}
		shapeErrors = slices.DeleteFunc(shapeErrors, same)
	}
}

var (
	classesByWeight = []wire.Class{wire.Refused, wire.Broken, wire.Advice}
	// Providers check an object's role and type before its fields, so those errors come first.
	kindsByWeight = []wire.FlawKind{wire.UnknownRole, wire.UnknownType, wire.MissingField, wire.WrongType, wire.EmptyValue, wire.UnknownField}
	causes        = [...]Cause{wire.InSettings: Loop, wire.InHistory: Serialiser, wire.InTools: Emitter, wire.InChoice: Emitter}
)

// reportShapeErrors takes its class and refusal from the gravest flaw, and leads
// with the one that names the other API, since that is the cause.
func (p *pass) reportShapeErrors(shapeErrors []shapeError) {
	slices.SortStableFunc(shapeErrors, func(a, b shapeError) int {
		return cmp.Or(
			slices.Index(classesByWeight, a.class)-slices.Index(classesByWeight, b.class),
			slices.Index(kindsByWeight, a.Kind)-slices.Index(kindsByWeight, b.Kind))
	})
	gravest := &shapeErrors[0]
	lead := &shapeErrors[max(0, slices.IndexFunc(shapeErrors, func(m shapeError) bool { return m.foreign.traits != nil && m.class != wire.Advice }))]
	found := gravest.violation()
	found.at, found.cause = lead.At, causes[lead.area]
	found.cites = p.req.Path(gravest.At) + pick(gravest.Kind == wire.MissingField, step(gravest.Name), "")
	found.vars = vars{"want": withArticle(gravest.Want), "type": gravest.Want, "found": gravest.Got, "got": withArticle(gravest.Got), "value": p.scalarAt(gravest.At)}

	var rows table
	headline, fix := p.describe(lead)
	told := []string{headline}
	wanted := p.word(lead.foreign.meaning, "")
	for i := range shapeErrors {
		m := &shapeErrors[i]
		if text, _ := p.describe(m); !slices.Contains(told, text) && (m.Kind != wire.MissingField || m.Name != wanted) {
			told = append(told, text)
			rows.add("also", text)
		}
	}
	found.message, found.fix = rows.under("%s", headline), fix
	if len(shapeErrors) == 1 && gravest.Area == wire.InHistory && gravest.Name == "signature" {
		found.rule, found.fix = "reasoning-dropped", keepSignature
	}
	p.area = gravest.area
	p.report(found)
}

// scalarAt returns the start of the JSON at an offset, if it is no object or list.
func (p *pass) scalarAt(at int) string {
	const most = 200
	rest := string(p.req.Body[at:min(len(p.req.Body), at+most)])
	if kind := jsontree.KindOf(rest); kind == jsontree.String {
		for i := 1; i < len(rest); i++ {
			switch rest[i] {
			case '\\':
				i++
			case '"':
				return rest[:i+1]
			}
		}
		return strings.ToValidUTF8(rest, "")
	} else if end := strings.IndexAny(rest, ",]} \r\n"); end > 0 && kind != jsontree.Object && kind != jsontree.Array {
		return rest[:end]
	}
	return ""
}

var nouns = map[wire.FlawKind]string{wire.UnknownField: "field", wire.UnknownRole: "role", wire.UnknownType: "type"}

// describe says what a shapeError is, and how to mend it.
func (p *pass) describe(m *shapeError) (text, fix string) {
	title, name := p.Profile.Traits.Title, "`"+Excerpt(m.Name)+"`"
	if m.Name == "" {
		name = "an element"
	}
	place := ""
	if m.Within != "" {
		place = " in " + Excerpt(m.Within)
	}
	if m.Area == wire.InHistory && provider.Listed("user assistant system developer tool model", m.Within) {
		place = " in this " + m.Within + " message"
	}
	if m.foreign.traits != nil {
		return p.describeForeign(m, name)
	}
	switch m.Kind {
	case wire.MissingField:
		if m.fault == missingBody && m.Area == wire.InTools {
			return fmt.Sprintf("this tool is flat, as other APIs write it; %s wants it inside %s", title, name), "nest each tool's name and schema in " + name
		}
		return name + " is missing" + place, "add " + name + pick(m.Area == wire.InHistory && provider.Listed("content output input thinking", m.Name), ", even when it is empty", "")
	case wire.WrongType:
		text = fmt.Sprintf("%s%s is %s; %s wants %s", name, place, withArticle(m.Got), title, withArticle(m.Want))
		if p.meaningOf(m.Area, m.Name) == api.MeansArguments {
			if m.Got == string(jsontree.Null) {
				return text, "send {} for a call without arguments"
			}
			return text, pick(p.Profile.Traits.ObjectArguments, "send the arguments as a JSON object, not in a string", "send the arguments as JSON text in a string")
		}
		return text, fmt.Sprintf("send %s as %s", name, withArticle(m.Want))
	case wire.EmptyValue:
		return name + " is empty" + place, "leave " + name + " out when there is nothing to put in it"
	}
	return fmt.Sprintf("%s does not take the %s %s%s", p.Profile.Provider, nouns[m.Kind], name, place), pick(m.Kind == wire.UnknownField, "leave it out", "")
}

// describeForeign says whose a word is, and what this API has in its place.
func (p *pass) describeForeign(m *shapeError, name string) (text, fix string) {
	traits, meaning := p.Profile.Traits, m.foreign.meaning
	text = fmt.Sprintf("%s is %s's %s%s; %s ", name, m.foreign.traits.Title, pick(p.isLegacy(m), "legacy ", ""), pick(m.Kind == wire.UnknownField, "name", nouns[m.Kind]), traits.Title)
	at := slices.IndexFunc(traits.Words, func(word api.Word) bool { return word.Meaning == meaning })
	switch {
	case at < 0 && slices.Contains(essential, meaning):
		return text + "does not take it", fmt.Sprintf("send %s as %s does", meaning, traits.Title)
	case at < 0:
		return text + "does not take it", "leave it out"
	case meaning == api.MeansTool && traits.Words[at].Kind == wire.UnknownType:
		return text + "wants a flat tool", fmt.Sprintf("put `name` and `%s` on the tool itself", p.word(api.MeansSchema, "parameters"))
	}
	wanted := "`" + traits.Words[at].Name + "`"
	if kind := traits.Words[at].Kind; kind != m.Kind {
		wanted = "the " + nouns[kind] + " " + wanted
	}
	if m.Kind == wire.UnknownRole && meaning == api.MeansResult && traits.Layout == api.OneMessage {
		return text + "wants results in a `user` message", fmt.Sprintf("use the role `user`, and %s for each result", wanted)
	}
	return text + "wants " + wanted, fmt.Sprintf("use %s for %s", wanted, meaning)
}
