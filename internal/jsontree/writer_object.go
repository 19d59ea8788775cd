package jsontree

// ObjectIfAny appends a member that is an object, unless fill writes nothing into it.
func (w *Writer) ObjectIfAny(name string, fill func()) {
	before := len(w.Buf)
	empty := len(w.Key(name).Raw("{").Buf)
	if fill(); len(w.Buf) == empty {
		w.Buf = w.Buf[:before]
		return
	}
	w.Raw("}")
}
