package textfile

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
)

func FuzzWithLineFeeds(f *testing.F) {
	f.Add("a\rb\r\nc\n\r\r\n\r")
	f.Fuzz(func(t *testing.T, text string) {
		lines := strings.Split(text, "\r\n")
		for i := range lines {
			lines[i] = strings.ReplaceAll(lines[i], "\r", "\n")
		}
		for _, source := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text)), iotest.DataErrReader(strings.NewReader(text))} {
			require.NoError(t, iotest.TestReader(WithLineFeeds(source), []byte(strings.Join(lines, "\r\n"))))
		}
	})
}

func TestLinesOfAnyLengthAndEnding(t *testing.T) {
	long := strings.Repeat("x", 10_000)
	var got []string
	lines := Lines(iotest.HalfReader(strings.NewReader(long+"\r\na\r\r"+long+"\nb")), 1<<20)
	for lines.Scan() {
		got = append(got, lines.Text())
	}
	require.NoError(t, lines.Err())
	require.Equal(t, []string{long, "a", "", long, "b"}, got)
}
