package server

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func cassetteFolder(b *testing.B, n int) string {
	folder, past := b.TempDir(), time.Now().Add(-time.Hour)
	for i := range n {
		path := filepath.Join(folder, fmt.Sprint(i, ".har"))
		require.NoError(b, os.WriteFile(path, []byte(synthetic(fmt.Sprint("Question ", i), "Answer")), 0o600))
		require.NoError(b, os.Chtimes(path, past, past))
	}
	return folder
}

func BenchmarkControl(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		config := Config{CassettePaths: []string{cassetteFolder(b, n)}, Timeout: time.Nanosecond}
		b.Run(fmt.Sprint("start/cassettes=", n), func(b *testing.B) {
			for b.Loop() {
				s, err := New(config)
				require.NoError(b, err)
				s.Close()
			}
		})
		s, err := New(config)
		require.NoError(b, err)
		b.Cleanup(s.Close)
		for _, c := range [][3]string{
			{"reset", "reset", ""},
			{"run-of-cassette", "runs", `{"cassette":"7"}`},
			{"run-of-scenario", "runs", `{"scenario":"parallel","tools":["look"]}`},
		} {
			b.Run(fmt.Sprint(c[0], "/cassettes=", n), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					reply := httptest.NewRecorder()
					s.ServeHTTP(reply, httptest.NewRequest(http.MethodPost, "http://localhost"+controlPrefix+c[1], strings.NewReader(c[2])))
					require.Less(b, reply.Code, http.StatusMultipleChoices)
				}
			})
		}
	}
}
