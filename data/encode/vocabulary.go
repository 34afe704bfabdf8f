package encode

import (
	"encoding/json"
	"net/url"
	"slices"

	"cldkt-gpu/data"
)

// Vocabulary numbers the skills or items that a model was trained on.
type Vocabulary struct {
	Names []string
	ids   map[string]int32
}

func newVocabulary(names []string) Vocabulary {
	v := Vocabulary{Names: names, ids: make(map[string]int32, len(names))}
	for id, name := range names {
		v.ids[data.ID(name)] = int32(id)
	}
	return v
}

// ID returns a name's number, or -1 if the model does not know it. Any spelling that
// data.ID takes for the same will do.
func (v Vocabulary) ID(name string) int32 {
	if id, known := v.ids[data.ID(name)]; known {
		return id
	}
	return -1
}

// Has reports whether the model knows a name.
func (v Vocabulary) Has(name string) bool { return v.ID(name) >= 0 }

// Unknown returns those of the names that the model does not know.
func (v Vocabulary) Unknown(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), v.Has)
}

// MarshalJSON percent-encodes the names, as JSON cannot hold bytes that are not UTF-8.
func (v Vocabulary) MarshalJSON() ([]byte, error) {
	escaped := make([]string, len(v.Names))
	for id, name := range v.Names {
		escaped[id] = url.PathEscape(name)
	}
	return json.Marshal(escaped)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (v *Vocabulary) UnmarshalJSON(text []byte) error {
	var names []string
	err := json.Unmarshal(text, &names)
	for id := 0; id < len(names) && err == nil; id++ {
		names[id], err = url.PathUnescape(names[id])
	}
	*v = newVocabulary(names)
	return err
}
