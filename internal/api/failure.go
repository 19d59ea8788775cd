package api

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// SetRetryHeaders tells a client how long to wait. Retry-After holds whole
// seconds, and SDKs prefer the finer header where they know it.
func SetRetryHeaders(header http.Header, failure *wire.Error) {
	if failure.RetryAfter > 0 {
		header.Set("Retry-After", strconv.Itoa(retrySeconds(failure)))
		header.Set("Retry-After-Ms", strconv.FormatInt(max(1, failure.RetryAfter.Milliseconds()), 10))
	}
}

func retrySeconds(failure *wire.Error) int {
	return int(failure.RetryAfter.Round(time.Second).Seconds())
}

// ReadError reads an error in any provider's envelope.
func ReadError(status int, node jsontree.Node) *wire.Error {
	if node.Kind() == jsontree.Array {
		node = node.First()
	}
	if inner := node.Get("error"); inner.Given() {
		node = inner
	}
	return &wire.Error{
		Status:  status,
		Message: cmp.Or(Payload(node.Get("message")).String(), node.Get("Message").Str(), Payload(node).String()),
		Type:    cmp.Or(node.Get("type").Str(), node.Get("status").Str()),
		Code:    Payload(node.Get("code")).String(),
		Param:   node.Get("param").Str(),
	}
}

// StatusOf returns the status that has a name in an API's table of errors, or 500.
// It is for an error in mid-stream, which comes under status 200.
func StatusOf(name string, names map[int]string) int {
	for status, known := range names {
		if known == name {
			return status
		}
	}
	return http.StatusInternalServerError
}

// DecodeError reads the body of a reply that is not 2xx.
func DecodeError(status int, body []byte) *wire.Error {
	doc, err := jsontree.Parse(body)
	if err != nil {
		return &wire.Error{Status: status, Message: strings.TrimSpace(string(body))}
	}
	defer doc.Release()
	return ReadError(status, doc.Root())
}

// IsError reports whether a body is an error in some provider's envelope.
func IsError(body []byte) bool {
	doc, err := jsontree.Parse(body)
	if err != nil {
		return false
	}
	defer doc.Release()
	root := doc.Root()
	return root.Get("error").Given() || root.First().Get("error").Given() || root.Get("detail").Given() || root.Get("message").Kind() == jsontree.String
}
