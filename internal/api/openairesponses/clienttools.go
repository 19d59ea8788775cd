package openairesponses

import (
	"cmp"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// The types of calls that only this API has.
const (
	shellCall      = "shell_call"
	localShellCall = "local_shell_call"
	patchCall      = "apply_patch_call"
	computerCall   = "computer_call"
	searchCall     = "tool_search_call"
	approvalCall   = "mcp_approval_request"
)

const (
	someStrings    = `{"type":"array","items":{"type":"string"},"minItems":1}`
	actionSchema   = `{"type":"object","properties":{"type":{"type":"string"}},"required":["type"]}`
	screenshot     = `{"type":"screenshot"}`
	computerOutput = computerCall + "_output"
)

var clientTools = []api.ClientTool{
	{Type: "custom", Call: customCall, Result: customOutput, ItemPrefix: "ctc_", Freeform: true, TakesPlain: true},
	{
		Type: "shell", Name: "shell", Call: shellCall, Result: shellCall + "_output", ItemPrefix: "sh_", Hosted: inContainer,
		Schema: `{"type":"object","properties":{"commands":` + someStrings + `},"required":["commands"]}`, Example: `{"commands":["echo hi"]}`,
	},
	{
		Type: "local_shell", Name: "local_shell", Call: localShellCall, Result: localShellCall + "_output", ItemPrefix: "lsh_", TakesPlain: true,
		Schema: `{"type":"object","properties":{"command":` + someStrings + `},"required":["command"]}`, Example: `{"command":["echo","hi"]}`,
		Address: withDefaults("type", `"exec"`, "env", "{}"),
	},
	{
		Type: "apply_patch", Name: "apply_patch", Call: patchCall, Result: patchCall + "_output", ItemPrefix: "apc_",
		Schema:  `{"type":"object","properties":{"type":{"enum":["create_file","update_file","delete_file"]},"path":{"type":"string"},"diff":{"type":"string"}},"required":["type","path"]}`,
		Example: `{"type":"create_file","path":"note.txt","diff":"+hi\n"}`,
	},
	{Type: "computer", Name: "computer", Call: computerCall, Result: computerOutput, ItemPrefix: "cu_", Schema: actionSchema, Example: screenshot, Harmless: true, Address: batch},
	{Type: "computer_use_preview", Name: "computer", Call: computerCall, Result: computerOutput, ItemPrefix: "cu_", Schema: actionSchema, Example: screenshot, Harmless: true},
	{Type: "tool_search", Name: "tool_search", Call: searchCall, Result: "tool_search_output", ItemPrefix: "tsc_", TakesPlain: true, Hosted: searchesOnServer},
	{Type: "mcp", Name: "mcp", Call: approvalCall, Result: "mcp_approval_response", ItemPrefix: "mcpr_", KnownByItem: true, Example: "{}", Harmless: true, Hosted: needsNoApproval, Address: addressServer},
}

func inContainer(shell jsontree.Node) bool {
	return strings.HasPrefix(shell.Get("environment").Get("type").Str(), "container")
}

func searchesOnServer(search jsontree.Node) bool { return search.Get("execution").Str() != "client" }

func needsNoApproval(server jsontree.Node) bool {
	return server.Get("require_approval").Str() == "never"
}

// addressServer aims a request for approval at one of a server's tools. Nothing
// is fetched from the server, so only the declaration can name one.
func addressServer(call *wire.Part, server jsontree.Node) {
	allowed := server.Get("allowed_tools")
	name := cmp.Or(server.Get("require_approval").Get("always").Get("tool_names").First(), allowed.First(), allowed.Get("tool_names").First())
	call.Name, call.Detail.Namespace = strings.Clone(cmp.Or(name.Str(), "lookup")), strings.Clone(server.Get("server_label").Str())
}

// batch puts an action in the list that the current computer tool sends.
func batch(call *wire.Part, _ jsontree.Node) { call.Text = wire.Plain("[" + call.Text.String() + "]") }

// withDefaults adds the members, given as names and values, that an input lacks.
func withDefaults(members ...string) func(*wire.Part, jsontree.Node) {
	return func(call *wire.Part, _ jsontree.Node) {
		for member := range slices.Chunk(members, 2) {
			if !api.Inspect(call.Text.String(), func(input jsontree.Node) bool { return input.Get(member[0]).Exists() }) {
				call.Text = wire.Plain(api.WithMember(call.Text.String(), member[0], member[1]))
			}
		}
	}
}

// isBuiltIn reports whether a part is a call whose input is no text, and so comes in no fragments.
func isBuiltIn(part *wire.Part) bool {
	return part.Kind == wire.KindCall && part.Detail != nil && !isCustom(part) && traits.ClientCall(part.Detail.Type) != nil
}

// writeBuiltIn writes the members of a call to a built-in tool.
func writeBuiltIn(w *jsontree.Writer, call *wire.Part, status string) {
	kind, input := call.Detail.Type, jsontree.OneLine(call.Text.String())
	w.Optional("id", itemID(call)).Key("type").Str(kind)
	if kind == approvalCall {
		w.Key("arguments").Text(call.Text).Key("name").Str(call.Name).Key("server_label").Str(call.Detail.Namespace)
		return
	}
	w.Key("status").Str(cmp.Or(status, completed)).Key("call_id").Str(call.ID)
	if status == inProgress {
		input = api.Inspect(input, func(input jsontree.Node) string { return unfilled(kind, input) })
	}
	switch kind {
	case searchCall:
		w.Raw(`,"execution":"client","arguments":`)
	case patchCall:
		w.Key("operation")
	case computerCall:
		w.Raw(`,"pending_safety_checks":[]`)
		if jsontree.KindOf(input) == jsontree.Array {
			w.Key("actions")
			break
		}
		fallthrough
	default:
		w.Key("action")
	}
	w.Raw(input)
}

// unfilled returns the empty input that response.output_item.added shows for a call.
func unfilled(kind string, input jsontree.Node) string {
	switch {
	case kind == shellCall:
		return `{"commands":[],"max_output_length":null,"timeout_ms":null}`
	case kind == localShellCall:
		return `{"type":"exec","command":[],"env":{}}`
	case kind == searchCall:
		return "{}"
	case input.Get("diff").Exists():
		return api.WithMember(input.Raw(), "diff", `""`)
	}
	return input.Raw()
}

// streamBuiltIn sends the commands of a shell call, or the diff of a patch.
func (s *streamer) streamBuiltIn(i int) {
	doc, err := jsontree.ParseString(s.turn.Parts[i].Text.String())
	if err != nil {
		return
	}
	defer doc.Release()
	input := doc.Root()
	if diff := input.Get("diff"); diff.Exists() && s.turn.Parts[i].Detail.Type == patchCall {
		s.beginAbout(i, "response.apply_patch_call_operation_diff.delta").Key("delta").Raw(diff.Raw()).Raw(obfuscation)
		s.end()
		s.beginAbout(i, "response.apply_patch_call_operation_diff.done").Key("diff").Raw(diff.Raw())
		s.end()
	}
	n := 0
	for command := range input.Get("commands").Items() {
		for _, event := range [...][3]string{{"added", "command", `""`}, {"delta", "delta", command.Raw() + obfuscation}, {"done", "command", command.Raw()}} {
			s.begin("response.shell_call_command." + event[0]).Key("output_index").Int(s.lanes[i].output).Key("command_index").Int(n).Key(event[1]).Raw(event[2])
			s.end()
		}
		n++
	}
}
