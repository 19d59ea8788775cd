package convert_test

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/convert"
	"github.com/steptwo/steptwo/internal/textfile"
)

func compressed(t *testing.T, name, text string) string {
	var file strings.Builder
	require.NoError(t, textfile.Compress(name, &file, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}))
	return file.String()
}

const logged = `{"request":{"method":"POST","url":"https://api.openai.com/v1/chat/completions","body":{"model":"gpt-4o","messages":[{"role":"user","content":"Hi"}]}},` +
	`"response":{"status_code":200,"body":{"choices":[{"message":{"role":"assistant","content":"Hello"},"finish_reason":"stop"}]}}}`

func TestALogOfExchangesBecomesACassette(t *testing.T) {
	log := logged + "\n" + `{"event":"retry"}` + "\n" + logged + "\n"
	for _, in := range []string{log, `{"session":1}` + "\n" + log, strings.ReplaceAll(log, "\n", "\r"), compressed(t, "a.jsonl.zst", log)} {
		out, _, err := streamed(in)
		require.NoError(t, err)
		c, err := cassettes.Parse("out", []byte(out))
		require.NoError(t, err)
		require.Len(t, c.Interactions, 2)
		assert.Contains(t, c.Interactions[1].Request.URL, ":generateContent")
		assert.Contains(t, string(c.Interactions[1].Response.Body), `"text":"Hello"`)

		content, err := convert.ContentOf(strings.NewReader(in))
		require.NoError(t, err)
		assert.Equal(t, convert.Recording, content)
	}
}

func TestLinesMayBeCompressedOrEndInReturns(t *testing.T) {
	lines := record(1) + "\n" + record(2) + "\n"
	want, _, err := streamed(lines)
	require.NoError(t, err)
	for _, in := range []string{strings.ReplaceAll(lines, "\n", "\r"), compressed(t, "a.jsonl.gz", lines), compressed(t, "a.jsonl.zst", lines)} {
		out, _, err := streamed(in)
		require.NoError(t, err)
		assert.Equal(t, want, out)
	}
}
