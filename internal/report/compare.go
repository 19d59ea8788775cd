package report

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// A comparison sets the prior turn beside the request's copy of it, and its
// calls beside their results.
type comparison struct {
	Rows []echoRow `json:"rows"`
	// More counts the sound rows that were left out.
	More int `json:"more,omitempty"`
}

// A fate is what became of a part of a turn.
type fate string

const (
	kept    fate = "kept"
	changed fate = "changed"
	dropped fate = "dropped"
	added   fate = "added"
	// present means that a copy came back, which was not compared.
	present fate = "present"
	// held means that the provider keeps the turn, so no copy is due.
	held fate = "held"
)

type echoRow struct {
	// pagePart is the part as the model sent it. Its text is in Diff if that is set.
	pagePart
	Fate fate   `json:"fate"`
	Diff []span `json:"diff,omitempty"`
	// Fields lists the differences outside the text.
	Fields  []fieldChange `json:"fields,omitempty"`
	Results []pagePart    `json:"results,omitempty"`
	// Blamed is set if one of the step's findings is about this kind of part.
	// Some losses are harmless, such as reasoning that a provider ignores.
	Blamed bool `json:"blamed,omitempty"`
}

type fieldChange struct {
	Name string `json:"name"`
	Diff []span `json:"diff"`
}

// compare returns the comparison, and the fresh parts that it did not take as results.
func compare(e *stub.Exchange, fresh []sentPart, q quoter) (*comparison, []sentPart) {
	said := e.Prior.Parts
	onlyNamed := len(e.Echo) == 0 && (e.Request.PreviousID != "" || e.Request.Remote)
	// A turn that failed, or was summarised or quoted, has no copy and needs none.
	excused := len(e.Echo) == 0 && (e.Prior.Error != nil || !onlyNamed && !e.Failed() && len(e.Results) == 0)
	if excused || len(e.Prior.Alternatives) > 0 && len(e.Findings) == 0 {
		return nil, fresh
	}
	c := comparer{quoter: q, fresh: fresh, waiting: map[string][]int{}, absent: dropped}
	if onlyNamed || slices.ContainsFunc(e.Echo, api.IsReference) {
		c.absent = held
	}
	for i, part := range fresh {
		if part.Kind == wire.KindResult {
			c.waiting[keyOf(part.Part)] = append(c.waiting[keyOf(part.Part)], i)
		}
	}
	blames := func(kind wire.Kind) bool {
		return slices.ContainsFunc(e.Findings, func(f wire.Finding) bool { return rules.IsAbout(f, kind) })
	}
	c.prose(wire.KindReasoning, conversation.Pointers(said), e.Echo, blames(wire.KindReasoning))
	c.prose(wire.KindText, conversation.Pointers(said), e.Echo, blames(wire.KindText))
	c.serverParts(said, e.Echo, slices.ContainsFunc(e.Findings, func(f wire.Finding) bool { return f.Rule == "server-part-dropped" }))
	_, backs, extra := conversation.Copies(said, e.Echo)
	blamed, number := blames(wire.KindCall), 0
	for _, part := range conversation.Pointers(said) {
		if part.Kind == wire.KindCall {
			c.call(number+1, part, backs[number], blamed)
			number++
		}
	}
	for _, back := range extra {
		c.add(echoRow{pagePart: partOf(back, q), Fate: added, Results: c.take(back), Blamed: blamed})
	}
	if len(c.Rows) == 0 {
		return nil, fresh
	}
	return &c.comparison, slices.DeleteFunc(fresh, func(p sentPart) bool { return p.Part == nil })
}

type comparer struct {
	comparison
	quoter
	// absent is the fate of a part that has no copy.
	absent fate
	// waiting indexes the results in fresh that no call has taken, by their key.
	fresh   []sentPart
	waiting map[string][]int
}

func (c *comparer) add(row echoRow) {
	sound := (row.Fate == kept || row.Fate == held) && len(row.Results) > 0
	if len(c.Rows) >= 2*maxParts || len(c.Rows) >= maxParts && sound {
		c.More++
		return
	}
	c.Rows = append(c.Rows, row)
}

// prose compares all of a turn's text or reasoning at once, since loops join
// and split it as they please.
func (c *comparer) prose(kind wire.Kind, said, echo []*wire.Part, blamed bool) {
	before, after := joined(said, kind), joined(echo, kind)
	row := echoRow{pagePart: pagePart{Kind: kindNames[kind], clipped: c.clip(before)}, Fate: kept, Blamed: blamed}
	signed, signedBack := signatures(said, kind), signatures(echo, kind)
	row.Signed = signed != ""
	switch {
	case strings.TrimSpace(before) == "" && signed == "":
		return
	case after == "" && signedBack == "":
		row.Fate = c.absent
	default:
		if strings.Join(strings.Fields(before), "") != strings.Join(strings.Fields(after), "") {
			row.differ(c.Scrub(before), c.Scrub(after))
		}
		// A signature may have two valid forms, so only a rule can say that it changed.
		if blamed {
			row.signature(signed, signedBack)
		}
	}
	c.add(row)
}

// serverParts adds what the provider itself ran or summarised. Loops may write
// these in another form, so they are paired only by kind and order.
func (c *comparer) serverParts(said []wire.Part, echo []*wire.Part, blamed bool) {
	own := func(part *wire.Part) bool {
		return part.Kind == wire.KindServerCall || part.Kind == wire.KindServerResult || api.IsCompaction(part)
	}
	copies := map[wire.Kind]int{}
	for _, part := range echo {
		if own(part) {
			copies[part.Kind]++
		}
	}
	for _, part := range conversation.Pointers(said) {
		if own(part) {
			row := echoRow{pagePart: partOf(part, c.quoter), Fate: c.absent, Blamed: blamed}
			if copies[part.Kind]--; copies[part.Kind] >= 0 {
				row.Fate = present
			}
			c.add(row)
		}
	}
}

func signatures(parts []*wire.Part, kind wire.Kind) string {
	var all []string
	for _, part := range parts {
		if part.Kind == kind && part.Signature != "" {
			all = append(all, part.Signature)
		}
	}
	return strings.Join(all, " ")
}

func (c *comparer) call(number int, said, back *wire.Part, blamed bool) {
	row := echoRow{pagePart: partOf(said, c.quoter), Fate: c.absent, Results: c.take(cmp.Or(back, said)), Blamed: blamed}
	if row.Call = number; back != nil {
		row.Fate = kept
		if before, after := said.Text.String(), back.Text.String(); before != after && !jsontree.SameArguments(before, after) {
			row.differ(c.Scrub(before), c.Scrub(after))
		}
		row.field("name", c.Scrub(said.Name), c.Scrub(back.Name))
		if said.ID != "" {
			row.field("id", c.Scrub(said.ID), c.Scrub(back.ID))
		}
		if said.Signature != "" && blamed {
			row.signature(said.Signature, back.Signature)
		}
	}
	c.add(row)
}

// take returns a call's results: all that bear its id, or else the next with its name.
func (c *comparer) take(call *wire.Part) (results []pagePart) {
	key, count := call.ID, len(c.waiting[call.ID])
	if call.ID == "" || count == 0 {
		key, count = call.Name, min(1, len(c.waiting[call.Name]))
	}
	for _, i := range c.waiting[key][:count] {
		if len(results) < maxParts {
			results = append(results, partOf(c.fresh[i].Part, c.quoter))
		}
		c.fresh[i].Part = nil
	}
	c.waiting[key] = c.waiting[key][count:]
	return results
}

func (r *echoRow) differ(before, after string) {
	r.Fate, r.Diff, r.clipped = changed, difference(before, after), clipped{}
}

func (r *echoRow) field(name, before, after string) {
	if before != after {
		r.Fate, r.Fields = changed, append(r.Fields, fieldChange{name, difference(before, after)})
	}
}

// signature shows only where a signature begins to differ, since nobody can read one.
func (r *echoRow) signature(before, after string) {
	if before == after {
		return
	}
	const shown = 16
	before, after = strings.ToValidUTF8(before, "\uFFFD"), strings.ToValidUTF8(after, "\uFFFD")
	start, end := commonEnds(before, after)
	var spans []span
	for _, s := range []span{{Text: before[:start]}, {Op: "-", Text: before[start : len(before)-end]}, {Op: "+", Text: after[start : len(after)-end]}, {Text: before[len(before)-end:]}} {
		if c := clip(s.Text, shown); s.Text != "" {
			spans = append(spans, span{s.Op, c.Text, c.More})
		}
	}
	r.Fate, r.Fields = changed, append(r.Fields, fieldChange{"signature", spans})
}

// A span is a stretch of two texts: in both, only in the first ("-") or only in
// the second ("+"). Skipped counts bytes that are left out after Text.
type span struct {
	Op      string `json:"op,omitempty"`
	Text    string `json:"text"`
	Skipped int    `json:"skipped,omitempty"`
}

const (
	// diffContext is the equal text kept on each side of a difference.
	diffContext = 120
	// maxDiff bounds what is compared by character, which takes quadratic time.
	maxDiff = 1000
)

// difference marks where two texts differ, in bounded time and space.
func difference(before, after string) (spans []span) {
	a, b := strings.ToValidUTF8(before, "\uFFFD"), strings.ToValidUTF8(after, "\uFFFD")
	start, end := commonEnds(a, b)
	add := func(op, text string, most int) {
		if c := clip(text, most); text != "" {
			spans = append(spans, span{op, c.Text, c.More})
		}
	}
	lead := len(phrase.Prefix(a, max(0, start-diffContext)))
	if lead > 0 {
		spans = append(spans, span{Skipped: lead})
	}
	add("", a[lead:start], maxDiff)
	lost, gained := a[start:len(a)-end], b[start:len(b)-end]
	if len(lost) > maxDiff || len(gained) > maxDiff {
		add("-", lost, maxDiff)
		add("+", gained, maxDiff)
	} else {
		differ := diffmatchpatch.New()
		differ.DiffTimeout = 0
		ops := map[diffmatchpatch.Operation]string{diffmatchpatch.DiffDelete: "-", diffmatchpatch.DiffInsert: "+"}
		for _, d := range differ.DiffCleanupSemantic(differ.DiffMain(lost, gained, false)) {
			add(ops[d.Type], d.Text, maxDiff)
		}
	}
	add("", a[len(a)-end:], diffContext)
	return spans
}

// commonEnds returns the bytes of whole characters that two valid texts share
// at their start and, apart from those, at their end.
func commonEnds(a, b string) (start, end int) {
	shorter := min(len(a), len(b))
	start = len(phrase.Prefix(a, phrase.Shared(a, b)))
	for end < shorter-start && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	for end > 0 && !utf8.RuneStart(a[len(a)-end]) {
		end--
	}
	return start, end
}
