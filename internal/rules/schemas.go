package rules

import (
	"cmp"
	"fmt"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/steptwo/steptwo/internal/provider"
	"github.com/steptwo/steptwo/stub/wire"
)

var (
	rootUntyped       = newFault("root-untyped", "", "the schema's root has no type")
	rootNotObject     = newFault("root-not-object", wire.Advice, "the schema's root is not an object")
	rootUnion         = newFault("root-union", "", "the schema's root has one of these keywords")
	rootBare          = newFault("root-bare", "", "the schema's root has no properties")
	arrayWithoutItems = newFault("array-without-items", "", "an array has no items")
	notASchema        = newFault("not-a-schema", "", "the schema fails the JSON Schema 2020-12 metaschema")
	propertyKey       = newFault("property-key", "", "a top-level property's name is too long, or has characters other than letters, digits and the allowed punctuation")
	keywordRefused    = newFault("keyword-refused", "", "a schema has one of these keywords")
	typeList          = newFault("type-list", "", "a type is a list")
	doubtfulFormat    = newFault("doubtful-format", "", "a string has another format than enum or date-time")
	requiredUndefined = newFault("required-undefined", "", "required names a property that is not there")

	badSchema = define(Rule{
		ID: "bad-schema", Summary: "declared a schema that the provider does not take",
		Why:   "Each provider supports only part of JSON Schema, and one tool that goes beyond it fails every request.",
		Cause: Emitter, Fix: "make the schema a plain object with typed properties",
		area: wire.InTools, phase: contentPhase,
		faults: []*fault{rootUntyped, rootNotObject, rootUnion, rootBare, arrayWithoutItems, notASchema, propertyKey, keywordRefused, typeList, doubtfulFormat, requiredUndefined},
	})

	objectOpen       = newFault("object-open", "", "an object lacks additionalProperties: false")
	propertyOptional = newFault("property-optional", "", "a property is not in required")
	schemaUntyped    = newFault("schema-untyped", "", "a schema has no type, anyOf or $ref")
	schemaBoolean    = newFault("schema-boolean", "", "a property's schema is true or false")
	strictKeyword    = newFault("strict-keyword", "", "a strict schema has one of these keywords")
	numberBounded    = newFault("number-bounded", "", "a number has bounds")
	arrayBounded     = newFault("array-bounded", "", "an array has maxItems, or minItems above 1")
	patternFeature   = newFault("pattern-feature", "", "a pattern uses one of these features")
	enumMistyped     = newFault("enum-mistyped", "", "an enum has a value of another type than its schema's")
	schemaRecursive  = newFault("schema-recursive", "", "a definition refers to itself")
	schemaTooLarge   = newFault("schema-too-large", "", "one schema has too many of these")
	strictTooMany    = newFault("strict-too-many", "", "the strict schemas together have too many of these")

	strictSchema = define(Rule{
		ID: "strict-schema", Summary: "asked for strict mode with a schema that does not qualify",
		Why:   "Strict mode compiles the schema into a grammar, and takes only part of JSON Schema. Schemas that generators write rarely qualify as they are.",
		Cause: Emitter, Fix: "simplify the schema, or turn strict mode off",
		area: wire.InTools, phase: contentPhase,
		faults: []*fault{objectOpen, propertyOptional, schemaUntyped, schemaBoolean, strictKeyword, numberBounded, arrayBounded, patternFeature, enumMistyped, schemaRecursive, schemaTooLarge, strictTooMany},
	})
)

// Set here, since the checks refer to their rules.
func init() { badSchema.check, strictSchema.check = checkSchemas, checkStrictSchemas }

// A schemaUse is where a schema stands, as refusals name it.
type schemaUse = string

const (
	inTool         schemaUse = provider.InTool
	inStrictTool   schemaUse = provider.InStrictTool
	inSubsetTool   schemaUse = provider.InSubsetTool
	inOutput       schemaUse = provider.InOutput
	inStrictOutput schemaUse = provider.InStrictOutput
	inSubsetOutput schemaUse = provider.InSubsetOutput
)

// A review is what one provider makes of one schema. It shares no memory with a request.
type review struct {
	// worst is the gravest fault, if any, and rule the rule that has it.
	worst            violation
	rule             *Rule
	optional, unions int
}

type reviewKey struct {
	profile *Profile
	use     schemaUse
	hash    uint64
}

// Clients choose the schemas, so the cache is bounded.
const maxReviews = 16384

var reviews = struct {
	sync.RWMutex
	byKey map[reviewKey]*review
}{byKey: map[reviewKey]*review{}}

func (p *Profile) review(use schemaUse, schema string) *review {
	key := reviewKey{p, use, xxhash.Sum64String(schema)}
	reviews.RLock()
	known := reviews.byKey[key]
	reviews.RUnlock()
	if known != nil {
		return known
	}
	known = reviewSchema(p, use, schema)
	reviews.Lock()
	defer reviews.Unlock()
	if len(reviews.byKey) >= maxReviews {
		clear(reviews.byKey)
	}
	reviews.byKey[key] = known
	return known
}

// A reviewed is a schema of the request.
type reviewed struct {
	*review
	name string
	use  schemaUse
	at   int
}

// schemas returns the reviews of the request's schemas.
func (p *pass) schemas() []reviewed {
	if len(p.reviewed) > 0 {
		return p.reviewed
	}
	for i := range p.req.Tools {
		if tool := &p.req.Tools[i]; tool.Schema != "" {
			use := pick(tool.Subset, inSubsetTool, pick(tool.Strict, inStrictTool, inTool))
			p.reviewed = append(p.reviewed, reviewed{p.Profile.review(use, tool.Schema), tool.Name, use, tool.SchemaAt})
		}
	}
	if output := &p.req.Output; output.Schema != "" {
		use := pick(output.Subset, inSubsetOutput, pick(output.Strict, inStrictOutput, inOutput))
		p.reviewed = append(p.reviewed, reviewed{p.Profile.review(use, output.Schema), output.Name, use, output.SchemaAt})
	}
	return p.reviewed
}

func checkSchemas(p *pass) {
	for _, s := range p.schemas() {
		if s.rule != p.rule || p.full() {
			continue
		}
		found := s.worst
		found.at, found.cites = s.at, p.req.Path(s.at)
		found.vars = vars{"tool": s.name}
		for name, value := range s.worst.vars {
			found.vars[name] = value
		}
		owner := "the schema of " + Excerpt(s.name)
		if p.area = wire.InTools; s.at == p.req.Output.SchemaAt {
			owner, p.area = "the output schema", wire.InSettings
		}
		found.message = fmt.Sprintf("in %s, %s", owner, found.message)
		p.report(found)
	}
}

func checkStrictSchemas(p *pass) {
	var tools, optional, unions, at int
	for _, s := range p.schemas() {
		if s.use == inStrictTool {
			tools, optional, unions, at = tools+1, optional+s.optional, unions+s.unions, cmp.Or(at, s.at)
		}
	}
	for _, total := range [...]struct {
		name, things string
		size         int
	}{{"tools", "tools", tools}, {"optional", "optional parameters", optional}, {"unions", "parameters of union type", unions}} {
		if found := (violation{fault: strictTooMany, at: at, name: total.name, size: total.size}); tools > 0 && p.wouldReport(found) {
			found.message, found.fix = fmt.Sprintf("strict mode is on for %d %s", total.size, total.things), "mark fewer tools as strict"
			p.report(found)
			return
		}
	}
	checkSchemas(p)
}
