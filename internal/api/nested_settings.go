package api

import (
	"strings"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// SetInside keeps a setting that has no neutral name and lies in an object,
// under a dotted name: "text.verbosity".
func (d *Decoder) SetInside(object string, value jsontree.Node) {
	if value.Given() {
		d.Settings = append(d.Settings, wire.Setting{Name: object + "." + value.Key(), Value: value.Raw(), At: value.At()})
	}
}

// WriteInside writes the members that [Decoder.SetInside] kept for an object.
func WriteInside(w *jsontree.Writer, req *wire.Request, object string) {
	for _, setting := range req.Settings {
		if dot := strings.LastIndexByte(setting.Name, '.'); dot >= 0 && setting.Name[:dot] == object {
			w.Key(setting.Name[dot+1:]).Raw(setting.Value)
		}
	}
}
