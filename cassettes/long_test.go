package cassettes

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/steptwo/steptwo/internal/textfile"
)

// Wherever the quick reader hands over to the library, nothing is lost or moved.
func TestReadingInPartsAgreesWithTheLibrary(t *testing.T) {
	recording := &Cassette{}
	for i := range 6 {
		recording.Interactions = append(recording.Interactions, simple(fmt.Sprint("question ", i), fmt.Sprintf("data: %d\n\n", i)))
	}
	lines := strings.SplitAfter(string(written(t, recording)), "\n")
	rapid.Check(t, func(t *rapid.T) {
		at := rapid.IntRange(4, len(lines)-1).Draw(t, "line")
		before, after := strings.Join(lines[:at], ""), strings.Join(lines[at:], "")
		file := rapid.SampledFrom([]string{
			before + "# a\tcomment\n" + after, before + "\n" + after, before + "'\n" + after, before, before[:len(before)-2],
			strings.ReplaceAll(before+after, "\n", "\r\n"), strings.ReplaceAll(before, "\n", "\r\n") + after,
		}).Draw(t, "file")
		var want *Cassette
		root, wantErr := loadYAML([]byte(file))
		if wantErr == nil {
			want, wantErr = readVCR(root, newInflater(0))
		}
		got, err := parseYAML([]byte(file), newInflater(0))
		require.Equal(t, wantErr == nil, err == nil, "%v, not %v", err, wantErr)
		if err == nil {
			require.Equal(t, want, got)
		}
	})
}

func TestACassetteSharesNoMemoryWithItsFile(t *testing.T) {
	in := simple("question", "answer")
	in.Request.Header.Set("Accept", "text/plain")
	files := samples()
	files["saved"] = string(written(t, &Cassette{Interactions: []Interaction{in, in, in}}))
	for name, file := range files {
		data := []byte(file)
		got, err := Parse("f", data)
		require.NoError(t, err)
		clear(data)
		want, _ := Parse("f", []byte(file))
		assert.Equal(t, want, got, name)
	}
}

func TestFlagsMayBeCapitalised(t *testing.T) {
	c, err := Parse("f", []byte("synthetic: True\ninteractions:\n- request: {url: 'http://api.test/'}\n  response: {code: 200, broken: TRUE}\n"))
	require.NoError(t, err)
	assert.True(t, c.Synthetic && c.Interactions[0].Response.Broken)
}

func TestOnlyOneTreeIsHeldToTheLimitOnValues(t *testing.T) {
	item := "- request:\n    url: http://api.test/\n    tags:\n" + strings.Repeat("    - a\n", 1000) + "  response:\n    code: 200\n"
	const items = textfile.MaxValues/1000 + 10
	long := "version: 2\ninteractions:\n" + strings.Repeat(item, items)
	c, err := Parse("f", []byte(long))
	require.NoError(t, err)
	assert.Len(t, c.Interactions, items)

	_, err = Parse("f", []byte(long+"- request: 'cut"))
	assert.ErrorContains(t, err, fmt.Sprintf("f:%d: invalid YAML", strings.Count(long, "\n")+1))

	for _, tiny := range []string{
		"interactions: [" + strings.Repeat("1,", textfile.MaxValues) + "1]\n",
		"interactions:\n" + strings.Repeat("- a\n", textfile.MaxValues+1),
		`{"interactions": [` + strings.Repeat("1,", textfile.MaxValues) + "1]}",
	} {
		_, err = Parse("f", []byte(tiny))
		assert.ErrorIs(t, err, textfile.ErrTooManyValues)
	}
}
