package cassettes

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"
	"gopkg.in/dnaeon/go-vcr.v3/cassette"
	"pgregory.net/rapid"
)

// outline is what vcrReader can see of a node.
func outline(n *yaml.Node) []any {
	out := []any{n.Kind, n.Value, n.Line, n.Style, isBinary(n)}
	for _, child := range n.Content {
		out = append(out, outline(child))
	}
	return out
}

func agreesWithLibrary(t require.TestingT, data []byte) (taken bool) {
	quick := plainYAML(data, 7)
	if quick == nil {
		return false
	}
	full, err := loadYAML(data, 7, &aliases{})
	require.NoError(t, err)
	require.Equal(t, outline(full), outline(quick))
	return true
}

func TestPlainYAMLTakesWhatRecordersWrite(t *testing.T) {
	theirs := cassette.New(filepath.Join(t.TempDir(), "c"))
	ours := &Cassette{}
	for _, body := range []string{"", `{"a":"it's é"}`, "{}\n", "data: 1\n\n", "a\n  b", "data: \"😀\"\r\n\r\n", "\xff\x00"} {
		ours.Interactions = append(ours.Interactions, simple(body, body))
		theirs.AddInteraction(&cassette.Interaction{
			Request:  cassette.Request{URL: "https://api.test/", Headers: map[string][]string{"Accept": {"*/*", "1"}}},
			Response: cassette.Response{Body: body, Code: 200, ContentLength: -1},
		})
	}
	require.True(t, agreesWithLibrary(t, written(t, ours)))
	require.NoError(t, theirs.Save())
	data, err := os.ReadFile(theirs.File)
	require.NoError(t, err)
	require.True(t, agreesWithLibrary(t, data))
}

func TestPlainYAMLAgreesOnAnyLines(t *testing.T) {
	indents := rapid.SampledFrom([]string{"", "", " ", "  ", "  ", "    "})
	starts := rapid.SampledFrom([]string{"", "a: ", "a: ", "b:", "- ", "- c: ", "- d:"})
	values := rapid.SampledFrom([]string{"", "", "x", "x y", "x #y", "x: y", "-1", "|", "|-", "|+", "'x''y'", "'x'y'", "'''", `"\x41\u00e9\n"`, `"\"`, `"\101"`, "{}", "[]", "---", "# x"})
	line := rapid.Custom(func(t *rapid.T) string {
		return indents.Draw(t, "") + starts.Draw(t, "") + values.Draw(t, "") + "\n"
	})
	rapid.Check(t, func(t *rapid.T) {
		var data []byte
		for _, next := range rapid.SliceOfN(line, 20, 60).Draw(t, "lines") {
			if longer := append(data, next...); agreesWithLibrary(t, longer) {
				data = longer
			}
		}
	})
}

func TestPrintableStopsAtAnyPlace(t *testing.T) {
	for c := range 256 {
		for at := range 20 {
			text := []byte("a text of some length")
			want := at
			if text[at] = byte(c); ' ' <= c && c <= '~' || c == '\n' {
				want = len(text)
			}
			require.Equal(t, want, printable(text), "%q", text)
		}
	}
}

func FuzzPlainYAML(f *testing.F) {
	f.Add([]byte("---\na:\n- b: |+\n    x\n\n     y\n  c: 'it''s'\nd:\n  - \"\\n\\u00e9\"\n  - !!binary AA==\ne: {}\n"))
	f.Add([]byte("a: |-\n x\n  \nb: -1\n"))
	f.Fuzz(func(t *testing.T, data []byte) { agreesWithLibrary(t, data) })
}
