package api

import (
	"strings"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// SetNested keeps a setting that lies inside the object at a dotted path, and
// names it by its whole path so that it can be put back there.
func (d *Decoder) SetNested(path string, value jsontree.Node) {
	if value.Given() {
		d.Settings = append(d.Settings, wire.Setting{Name: path + "." + value.Key(), Value: value.Raw(), At: value.At()})
	}
}

// WriteNested writes the settings without a neutral key that belong directly
// in the object at a dotted path, which is empty for the request itself.
func WriteNested(w *jsontree.Writer, req *wire.Request, path string) {
	if path != "" {
		path += "."
	}
	for _, setting := range req.Settings {
		if name, ok := strings.CutPrefix(setting.Name, path); ok && setting.Key == "" && !strings.Contains(name, ".") {
			w.Key(name).Raw(setting.Value)
		}
	}
}

// WriteKeyed writes the settings that the API has a field for. A lone stop
// sequence becomes a list.
func WriteKeyed(w *jsontree.Writer, req *wire.Request, traits *Traits) {
	for _, setting := range req.Settings {
		switch name := traits.Settings[setting.Key]; {
		case name == "":
		case setting.Key == wire.StopSequences && jsontree.KindOf(setting.Value) == jsontree.String:
			w.Key(name).Raw("[").Raw(setting.Value).Raw("]")
		default:
			w.Key(name).Raw(setting.Value)
		}
	}
}

// Named returns the JSON of a request's setting with this name, or "".
func Named(req *wire.Request, name string) string {
	for i := range req.Settings {
		if req.Settings[i].Name == name {
			return req.Settings[i].Value
		}
	}
	return ""
}

// Unstored reports whether a request forbids the provider to keep its reply.
func Unstored(req *wire.Request) bool { return req.Setting(wire.Store).Value == "false" }
