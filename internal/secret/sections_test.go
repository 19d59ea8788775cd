package secret

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// requireSameInSections compares one pass with the smallest sections, twice, so
// that those which were found clean are skipped.
func requireSameInSections(t require.TestingT, text string, known ...*index) {
	whole := scan{text: []byte(text), known: known}
	whole.section(0, len(text))
	whole.merge()
	for range 2 {
		cut := scan{text: whole.text, known: known}
		cut.sections(1)
		cut.merge()
		require.Equal(t, whole.found, cut.found, "in %s", text)
	}
}

func TestSectionsFindWhatOnePassDoes(t *testing.T) {
	random := madeUp(7)
	var known index
	values := []string{random(alnum, 32), random(alnum, 10) + `"},{"` + random(alnum, 10), "an ordinary text"}
	known.add(Known{Value: values[1], Kind: Credential})
	rapid.Check(t, func(t *rapid.T) {
		text := "["
		for range rapid.IntRange(1, 8).Draw(t, "messages") {
			part := strings.Replace(rapid.SampledFrom(places).Draw(t, "place"), "§", rapid.SampledFrom(values).Draw(t, "value"), 1)
			for _, w := range rapid.SliceOfN(rapid.SampledFrom(inJSON), 0, 2).Draw(t, "wrappings") {
				part = w.wrap(part)
			}
			text += part + rapid.SampledFrom([]string{",", `,{"a":"b"},`, `,{"type":"mcp"},`, ",{\n  \"a\": \"" + strings.Repeat("b ", margin) + "\"\n},"}).Draw(t, "between")
			requireSameInSections(t, text)
			requireSameInSections(t, text, &known)
		}
	})
}

func FuzzSections(f *testing.F) {
	value := madeUp(8)(alnum, 32)
	for _, place := range places {
		f.Add(strings.Replace(place, "§", value, 1), "password: ")
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		if !hasColour([]byte(a + b)) {
			requireSameInSections(t, fmt.Sprintf(`[{"a":%s},{%s:%s},{"b":"%s"},%s]`, quote(a), quote(b), quote(a), b, a))
		}
	})
}

func conversation(messages ...string) string {
	filler := strings.Repeat(`{"role":"tool","content":"a line\nand another"},`, 3*sectionSize/40)
	return "[" + filler + strings.Join(messages, filler) + filler + "{}]"
}

func TestACleanSectionIsSearchedAgainForANewValue(t *testing.T) {
	random := madeUp(9)
	long := `{"a":"` + random(alnum, 20) + `"},` + strings.Repeat(`{"b":"c"},`, sectionSize)
	for _, value := range []string{random(alnum, 20), long + "1"} {
		var s Scrubber
		s.Add(random(alnum, 20))
		text := conversation(value)
		assert.Empty(t, s.Find([]byte(text)))
		s.Remember(Known{Value: value, Pinned: true})
		assert.Empty(t, s.Find([]byte(conversation(long+"2"))))
		assert.Len(t, s.Find([]byte(text)), 1)
	}
}

func BenchmarkFindInARepeatedHistory(b *testing.B) {
	text := []byte(conversation(make([]string, 80)...))
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Find(text)
	}
}

func TestASectionIsSearchedAgainBesideOtherText(t *testing.T) {
	server := `{"headers":{"X-Gate":"` + madeUp(10)(alnum, 32) + `"},"about":"` + strings.Repeat("a ", 250) + `"},`
	for _, kind := range []string{"web", "mcp"} {
		requireSameInSections(t, server+`{"type":"`+kind+`"}`)
		requireSameInSections(t, `{"type":"`+kind+`"},`+server)
	}
}
