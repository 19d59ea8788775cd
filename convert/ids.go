package convert

import (
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/provider"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/internal/secret"
	"github.com/steptwo/steptwo/stub/wire"
)

// adaptIDs gives every call an id that the target takes, and its results the
// same. An id depends only on what comes before it, so a call keeps its id as
// the conversation grows.
func (j *job) adaptIDs() {
	req := j.req
	if j.same && j.dest.PairsByOrder {
		return
	}
	callOf := rules.Answered(req, j.source)
	// Where ids are optional, a loop may add or drop them between a reply and its echo.
	distrust := j.recorded && j.source.PairsByOrder
	opening := strings.TrimSpace(req.Opening())
	turnOf, uses := map[string]int{}, map[string]int{}
	turn := 0
	for m, call := range partsOf(req.Messages) {
		if m.Role != wire.RoleAssistant {
			turn++
		}
		if call.Kind != wire.KindCall {
			continue
		}
		earlier, repeated := turnOf[call.ID]
		seed := call.ID
		switch {
		case call.ID == "" && j.recorded && !call.Legacy && !j.source.PairsByOrder:
			// The loop lost the id, or its host sent none.
			if j.same {
				continue
			}
			fallthrough
		case call.ID == "" || distrust:
			seed = "\x01" + opening
			j.note(Added, call.At, "an id for a call that had none")
		case j.recorded && (secret.IsRedaction(call.ID) || repeated && earlier == turn && j.profile.TakesID(call.ID)):
			continue
		case !j.profile.TakesID(call.ID):
			j.note(Changed, call.At, "a call id replaced by one of the form that %s takes", j.profile.Provider)
		case repeated && !j.same:
			j.note(Changed, call.At, "a repeated call id replaced by a new one")
		default:
			turnOf[call.ID] = turn
			continue
		}
		for taken := true; taken; _, taken = turnOf[call.ID] {
			call.ID = j.mint(seed, uses[seed])
			uses[seed]++
		}
		turnOf[call.ID] = turn
	}
	for _, result := range partsOf(req.Messages) {
		if result.Kind != wire.KindResult {
			continue
		}
		call := callOf[result]
		switch {
		case call != nil:
			result.ID = call.ID
		case result.Legacy || !j.same && !j.profile.TakesID(result.ID):
			// An orphan result gets an id that no call has, so it stays an orphan.
			result.ID = j.mint("\x00"+result.ID, 0)
		}
		if call != nil && (j.dest.PairsByOrder || j.dest.NamedResults && (!j.same || !j.recorded && result.Name == "")) {
			result.Name = call.Name
		} else if result.Legacy || !j.same && !j.dest.PairsByOrder && !j.dest.NamedResults {
			result.Name = ""
		}
	}
}

// mint returns the nth id for a seed, in the target's own form.
func (j *job) mint(seed string, n int) string {
	form := j.profile.CallIDs()
	if form.Length == 0 {
		form = provider.IDForm{Prefix: "call_", Length: 24}
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %s", n, seed))
	return form.Prefix + strings.ToLower(base32.StdEncoding.EncodeToString(sum[:])[:form.Length])
}

// isFunction reports whether a call is to an ordinary function.
func isFunction(call *wire.Part) bool { return call.More().Type == "" }

// inObject returns text as the only member of an object.
func inObject(key string, value wire.Text) wire.Text {
	return wire.Plain(api.WithMember("{}", key, string(value.AppendJSON(nil))))
}
