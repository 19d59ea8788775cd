package api

import (
	"bytes"
	"net/http"
	"net/url"
	"strings"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// BedrockAction splits a path that ends in /model/ID/ACTION. The id may be an
// ARN, with slashes of its own. Both are empty for any other path.
func BedrockAction(u *url.URL) (model, action string) {
	path := strings.TrimSuffix(u.Path, "/")
	start, end := strings.LastIndex(path, "/model/"), strings.LastIndexByte(path, '/')
	if start < 0 || end <= start+len("/model/") {
		return "", ""
	}
	return path[start+len("/model/") : end], path[end+1:]
}

// BedrockURL returns the address of an action on a model.
func BedrockURL(model, action string) string {
	id := strings.ReplaceAll(url.PathEscape(model), ":", "%3A")
	return "https://bedrock-runtime.us-east-1.amazonaws.com/model/" + id + "/" + action
}

// amazonClasses gives each class of Bedrock error its status. The first class
// with a status is the usual one for it.
var amazonClasses = []struct {
	name   string
	status int
	// streamed is set for a class that a stream can carry.
	streamed bool
}{
	{"ValidationException", 400, true},
	{"ServiceQuotaExceededException", 400, false},
	{"UnrecognizedClientException", 401, false},
	{"AccessDeniedException", 403, false},
	{"ResourceNotFoundException", 404, false},
	{"ModelTimeoutException", 408, false},
	{"ConflictException", 409, false},
	{"ModelErrorException", 424, false},
	{"ModelStreamErrorException", 424, true},
	{"ThrottlingException", 429, true},
	{"ModelNotReadyException", 429, false},
	{"InternalServerException", 500, true},
	{"ServiceUnavailableException", 503, true},
	{"ServiceUnavailableException", 529, true},
}

// amazonClass returns a failure's own type if that is one of Amazon's, and
// otherwise the usual class for its status.
func amazonClass(failure *wire.Error) string {
	if strings.HasSuffix(failure.Type, "Exception") {
		return strings.ToUpper(failure.Type[:1]) + failure.Type[1:]
	}
	for _, class := range amazonClasses {
		if class.status == failure.Status {
			return class.name
		}
	}
	if failure.Status/100 == 4 {
		return "ValidationException"
	}
	return "InternalServerException"
}

// streamException names a failure as a member of a stream's union.
func streamException(failure *wire.Error) string {
	name := amazonClass(failure)
	for _, class := range amazonClasses {
		if class.streamed && class.name == name {
			return strings.ToLower(name[:1]) + name[1:]
		}
	}
	return "modelStreamErrorException"
}

// WriteAmazonError writes a failure as Bedrock does, with its class in a header.
func WriteAmazonError(w *jsontree.Writer, header http.Header, failure *wire.Error) {
	header.Set("Content-Type", "application/json")
	header.Set("X-Amzn-Errortype", amazonClass(failure)+":http://internal.amazon.com/coral/com.amazon.bedrock/")
	SetRetryHeaders(header, failure)
	w.Raw(`{"message":`).Str(failure.Message).Raw("}")
}

// ReadException returns the failure that a binary event reports, or nil.
func ReadException(name []byte, event jsontree.Node) *wire.Error {
	if !bytes.HasSuffix(name, []byte("Exception")) {
		return nil
	}
	failure := ReadError(http.StatusInternalServerError, event)
	failure.Type = amazonClass(&wire.Error{Type: string(name)})
	for _, class := range amazonClasses {
		if class.name == failure.Type {
			failure.Status = class.status
			break
		}
	}
	return failure
}
