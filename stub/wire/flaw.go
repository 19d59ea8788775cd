package wire

// FlawKind says what was unexpected about a request's shape.
type FlawKind uint8

// The kinds of [Flaw], with what its fields hold for each.
const (
	UnknownField FlawKind = iota + 1 // Name is the key; At is its value
	UnknownRole                      // Name is the role; At is its value
	UnknownType                      // Name is the type of a part, item, tool or choice; At is its value
	MissingField                     // Name is the key; At is the object that lacks it
	WrongType                        // Name is the key; Want and Got are JSON types; At is the value
	EmptyValue                       // Name is the key of an empty list or string; At is the value
)

// Area is the region of a request in which a [Flaw] lies.
type Area uint8

// The areas of a request.
const (
	InSettings Area = iota
	InHistory
	InTools
	InChoice
)

// A Flaw is something in a request that its API's decoder did not expect. It
// is an observation: rules decide whether it matters to the provider.
type Flaw struct {
	Kind FlawKind
	Area Area
	// Within names the enclosing object by its type or role, where it has
	// one: "tool_result", "assistant", "function_call".
	Within    string
	Name      string
	Want, Got string
	At        int
}
