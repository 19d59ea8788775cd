package cassettes

import (
	"bytes"
	"errors"
	"fmt"
	"hash"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/textfile"
)

// A fingerprint is the same for two interactions that differ only in timing.
type fingerprint struct{ request, response uint64 }

func fingerprintOf(in *Interaction) (f fingerprint) {
	var h hash.Hash64 = xxhash.New()
	fmt.Fprintf(h, "%q %q", in.Request.Method, withoutFreePort(in.Request.URL))
	hashHeader(h, in.Request.Header)
	h.Write(in.Request.Body)
	f.request = h.Sum64()

	h.Reset()
	fmt.Fprint(h, in.Response.Status, in.Response.Broken)
	hashHeader(h, in.Response.Header)
	if body := in.Response.Body; !hashObject(h, body) {
		for line := range bytes.Lines(body) {
			if !hashObject(h, bytes.TrimPrefix(line, []byte("data:"))) {
				h.Write(line)
			}
		}
	}
	f.response = h.Sum64()
	return f
}

var freePort = regexp.MustCompile(`^(\w+://(?:localhost|127\.0\.0\.1|\[::1\])):[3-6]\d{4}\b`)

// withoutFreePort drops the port of a local server that took whichever was free.
func withoutFreePort(url string) string { return freePort.ReplaceAllString(url, "$1") }

// hashHeader leaves out what a server derives from the moment of the request.
func hashHeader(h hash.Hash, header http.Header) {
	for _, name := range slices.Sorted(maps.Keys(header)) {
		if !contains(bareName(name), "ratelimit", "requestid", "latency") {
			fmt.Fprintf(h, "%q%q", strings.ToLower(name), header[name])
		}
	}
	h.Write([]byte{0})
}

// hashObject hashes a JSON object without its clock readings, and reports whether text is one.
func hashObject(h hash.Hash, text []byte) bool {
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return false
	}
	doc, err := jsontree.Parse(text)
	if err != nil {
		return false
	}
	defer doc.Release()
	hashMembers(h, doc.Root())
	return true
}

// hashMembers looks only in a reply's envelope, since a call's arguments may have the same keys.
func hashMembers(h hash.Hash, object jsontree.Node) {
	for key, value := range object.Members() {
		fmt.Fprintf(h, "%q", key)
		switch key {
		case "created", "created_at", "completed_at", "createTime", "updated", "latencyMs",
			"total_duration", "load_duration", "prompt_eval_duration", "eval_duration",
			"queue_time", "prompt_time", "completion_time", "total_time":
			continue
		case "response", "interaction", "usage", "metrics":
			if jsontree.KindOf(value.Raw()) == jsontree.Object {
				hashMembers(h, value)
				continue
			}
		}
		h.Write(jsontree.Bytes(value.Raw()))
	}
	h.Write([]byte{0})
}

var errDiffers = errors.New("the recordings differ")

// holds reports whether the file is already what writing these interactions
// would give, apart from its values, its timing, and the order of different
// requests, which race when a client sends them together.
func holds(path string, synthetic bool, values map[string]string, prints []fingerprint) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	content, err := textfile.Rereadable(file, MaxFileSize)
	if err != nil {
		return false
	}
	start := make([]byte, 4)
	if _, err := content.ReadAt(start, 0); err != nil || textfile.CompressionNamed(path) != textfile.CompressionOf(start) {
		return false
	}
	replies, left := map[uint64][]uint64{}, len(prints)
	for _, f := range prints {
		replies[f.request] = append(replies[f.request], f.response)
	}
	old, _ := Scan(path, content, content.Size(), func(Interaction) error { return errDiffers })
	if old == nil || old.Format != "go-vcr" || old.Synthetic != synthetic || !maps.EqualFunc(old.Values, values, func(_, _ string) bool { return true }) {
		return false
	}
	moved := movesBetween(old.Values, values)
	_, err = Scan(path, content, content.Size(), func(in Interaction) error {
		if moved != nil {
			in = moved.apply(in)
		}
		f := fingerprintOf(&in)
		due := replies[f.request]
		if len(due) == 0 || due[0] != f.response {
			return errDiffers
		}
		replies[f.request] = due[1:]
		left--
		return nil
	})
	return err == nil && left == 0
}
