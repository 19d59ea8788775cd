package conversation

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWords(t *testing.T) {
	for _, test := range []struct{ text, all, steady string }{
		{"", " ", " "},
		{"?! …", " ", " "},
		{"Hello,  WORLD!", " hello world ", " hello world "},
		{`{"get_weather":"São Paulo"}`, " get weather são paulo ", " get weather são paulo "},
		{`one\ntwo\\tthree`, " one two three ", " one two three "},
		{`S\u00e3o S\\u00E3o`, " são são ", " são são "},
		{"well-known: gate 123", " well known gate 123 ", " well known gate 123 "},
		{"at 09:30 on 2027-01-02", " at 09 30 on 2027 01 02 ", " at on "},
		{"run a1b2c3d4 ended", " run a1b2c3d4 ended ", " run ended "},
	} {
		assert.Equal(t, test.all, words(test.text, false), test.text)
		assert.Equal(t, test.steady, words(test.text, true), test.text)
	}
}

func TestLongestWordNeedsNoEscaping(t *testing.T) {
	for text, want := range map[string]string{
		"": "", "a well-known <place>": "well-known", "Zürich": "rich", `say "it\this"`: "this", "東京": "",
	} {
		assert.Equal(t, want, longestWord(text), text)
	}
}

func TestWhatAPassageHolds(t *testing.T) {
	p := passageOf(textParts(`{"log":"User: Is it raining in S\u00e3o Paulo?\nAt 09:30. Yes."}`, "Pack a warm coat."))
	for _, test := range []struct {
		text                  string
		whole, sentence, most bool
	}{
		{"Is it raining in São Paulo?", true, true, true},
		{"PACK a\nwarm coat", true, true, true},
		{"Is it raining in São Paulo? At 17:45.", true, true, true},
		{"rain", false, false, false},
		{"A warm pack, coat", false, false, true},
		{"Is it snowing in São Paulo?", false, false, true},
		{"Is it snowing near São Paulo?", false, false, false},
		{"Today has been cold. Pack a warm coat.", false, true, false},
		{"<context>cold day</context>Pack a warm coat", false, true, false},
		{"[from my phone] Pack a warm coat", false, true, false},
		// So short a sentence may be anywhere by chance.
		{"Yes. Book the flight.", false, false, false},
	} {
		part := textPart(test.text)
		assert.Equal(t, test.whole, p.holdsText(test.text), "holdsText %q", test.text)
		assert.Equal(t, test.sentence, p.holds(&part), "holds %q", test.text)
		assert.Equal(t, test.most, p.holdsMost(&part), "holdsMost %q", test.text)
	}
}

func TestAPassageHoldsACallByItsNameAndTexts(t *testing.T) {
	call := callTo("send_mail", "call_0001", `{"to":"Ann","copies":2,"body":"The ferry to the islands leaves at noon, so do not be late."}`)
	for text, want := range map[string]bool{
		"send_mail " + call.Text.String():                                 true,
		`send_mail(body='The ferry to the islands leaves…', to='Ann')`:    true,
		`"Send mail {\"to\":\"Ann\",\"body\":\"The ferry to the islands"`: true,
		`send_mail(body='The ferry to the islands leaves…', to='Anna')`:   false,
		`send_mail(body='The ferry…', to='Ann')`:                          false,
		"send_text " + call.Text.String():                                 false,
	} {
		assert.Equal(t, want, passageOf(textParts(text)).holdsCall(&call), text)
	}
}

func TestQuestion(t *testing.T) {
	assert.Nil(t, Question(nil))
	for _, test := range []struct {
		prompt []string
		want   int
	}{
		{[]string{"Why?"}, 0},
		{[]string{"Some context.", "Why?"}, 1},
		{[]string{"<env>linux</env>", "Why?", " <note>\nBe brief.\n</note>\n", "[sent at noon]"}, 1},
		{[]string{"Some context.", "<b>Why</b> is that?"}, 1},
		{[]string{"<env>linux</env>", "<task>Why?</task>"}, 1},
	} {
		prompt := textParts(test.prompt...)
		assert.Equal(t, test.want, slices.Index(prompt, Question(prompt)), "%q", test.prompt)
	}
}

func FuzzPassage(f *testing.F) {
	for _, seed := range []string{
		"", tripTask, "<time>09:30</time>\nWhy? [note] Because.", `{"city":"S\u00e3o Paulo","days":[1,"2027-01-02"]}`,
		`\`, `\\n\u12`, `\ud83d\ude00`, `C:\new\table`, "İstanbul ǅ", "東京は？晴れ。", "\xff\xc3", "-:-",
	} {
		f.Add(seed, "Some context")
		f.Add("Some context", seed)
	}
	f.Fuzz(func(t *testing.T, text, other string) {
		for _, steady := range []bool{false, true} {
			said := words(text, steady)
			require.Equal(t, strings.Join(slices.Concat([]string{""}, strings.Fields(said), []string{""}), " "), said, "each word stands between single spaces")
		}
		require.Contains(t, text, longestWord(text))

		part := textPart(text)
		for _, around := range [][]string{{text}, {other, text, other}, {other + "\n" + text + "\n" + other}} {
			p := passageOf(textParts(around...))
			require.True(t, p.holdsText(text) && p.holds(&part) && p.holdsMost(&part), "%q does not hold %q", around, text)
		}

		// Any text may be looked for in any other, also as a call's arguments.
		p, call := passageOf(textParts(other)), callTo(other, "", text)
		if p.holds(&part) != p.holdsMost(&part) {
			require.False(t, p.holdsText(text), "a whole text is held in every way")
		}
		p.holdsCall(&call)
	})
}
