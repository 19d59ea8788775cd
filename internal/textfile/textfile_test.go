package textfile

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDecode(t *testing.T) {
	for saved, want := range map[string]string{
		"": "", "é\r\n": "é\r\n", "a\xff": "a\xff", "\xffa": "\xffa",
		"\xef\xbb\xbfé": "é", "\xff\xfe\xe9\x00": "é", "\xfe\xff\x00\xe9": "é",
	} {
		got, err := Decode([]byte(saved))
		assert.NoError(t, err)
		assert.Equal(t, want, string(got))
	}
}
