package cassettes

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"io"
	"math/rand/v2"
	"net/http"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"
)

type flushWriter interface {
	io.WriteCloser
	Flush() error
}

func compressor(coding string, w io.Writer) flushWriter {
	switch coding {
	case "br":
		return brotli.NewWriterLevel(w, 1)
	case "zstd":
		z, _ := zstd.NewWriter(w)
		return z
	case "deflate":
		return zlib.NewWriter(w)
	case "raw deflate":
		z, _ := flate.NewWriter(w, 1)
		return z
	}
	return gzip.NewWriter(w)
}

func compress(coding, text string) string {
	var out bytes.Buffer
	w := compressor(coding, &out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func b64(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

// fakeKeys returns a source of random-looking values. They are made at run time
// so that secret scanners find none in the repository.
func fakeKeys() func(size int) string {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	random := rand.New(rand.NewPCG(1, 2))
	return func(size int) string {
		key := make([]byte, size)
		for i := range key {
			key[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(key)
	}
}

func simple(request, response string) Interaction {
	return Interaction{
		Request:  Request{Method: "POST", URL: "https://api.test/v1/chat", Header: http.Header{}, Body: []byte(request)},
		Response: Response{Status: 200, Header: http.Header{}, Body: []byte(response)},
	}
}

func written(t testing.TB, c *Cassette, redact ...Redaction) []byte {
	t.Helper()
	var out bytes.Buffer
	require.NoError(t, c.Write(&out, redact...))
	return out.Bytes()
}
