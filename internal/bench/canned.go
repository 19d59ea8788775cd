package main

import (
	"io"
	"net/http"
	"strconv"
)

// serveCanned is the floor for a Go server: it discards each request, and
// sends bytes that hold both a call and the final text.
func serveCanned(address string) error {
	reply := []byte(`{"choices":[{"message":` + callMessage("call_1", arguments) + `},{"message":{"content":"` + answer + `"}},{"message":{"content":"mild"}}]}`)
	return http.ListenAndServe(address, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Length", strconv.Itoa(len(reply)))
		_, _ = w.Write(reply)
	}))
}
