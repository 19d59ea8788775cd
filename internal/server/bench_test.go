package server

import (
	"bytes"
	"encoding/json"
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
					serve(b, s, "POST", controlPrefix+c[1], c[2])
				}
			})
		}
	}
}

func BenchmarkPageData(b *testing.B) {
	for _, n := range []int{300, 3000} {
		s, err := New(Config{Quiet: true})
		require.NoError(b, err)
		b.Cleanup(s.Close)
		for range n {
			var run struct{ URL string }
			require.NoError(b, json.Unmarshal(serve(b, s, "POST", controlPrefix+"runs", "").Bytes(), &run))
			serve(b, s, "POST", strings.TrimPrefix(run.URL, "http://localhost")+"/v1/chat/completions", hello)
		}
		b.Run(fmt.Sprint("runs=", n), func(b *testing.B) {
			for b.Loop() {
				serve(b, s, "GET", controlPrefix+"page.json", "")
			}
		})
	}
}

func serve(b *testing.B, s *Server, method, path, body string) *bytes.Buffer {
	reply := httptest.NewRecorder()
	s.ServeHTTP(reply, httptest.NewRequest(method, "http://localhost"+path, strings.NewReader(body)))
	require.Less(b, reply.Code, http.StatusMultipleChoices)
	return reply.Body
}
