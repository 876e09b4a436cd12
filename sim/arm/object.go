package arm

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
)

// object is a JSON object whose members, known or not, are kept as they came.
type object map[string]json.RawMessage

func encode[T any](value T) json.RawMessage {
	text, _ := json.Marshal(value) // only plain data is encoded here
	return text
}

func set[T any](o object, key string, value T) { o[key] = encode(value) }

// setDefault sets a member that is missing or blank.
func setDefault[T any](o object, key string, value T) {
	if blank(o[key]) {
		set(o, key, value)
	}
}

// blank reports whether a value is one of the ways in which clients say "not set".
func blank(value json.RawMessage) bool {
	return slices.Contains([]string{"", "null", `""`, "0", "false", "[]", "{}"}, string(value))
}

// json joins the members without reading them again, which matters in a list of 100,000 pools.
func (o object) json() json.RawMessage {
	text := []byte{'{'}
	for _, key := range slices.Sorted(maps.Keys(o)) {
		text = append(append(append(strconv.AppendQuote(text, key), ':'), o[key]...), ',')
	}
	return append(bytes.TrimSuffix(text, []byte{','}), '}')
}

func array(items []json.RawMessage) json.RawMessage {
	text := []byte{'['}
	for _, item := range items {
		text = append(append(text, item...), ',')
	}
	return append(bytes.TrimSuffix(text, []byte{','}), ']')
}

// decodeObject compacts as it reads, so that values can be compared as text.
func decodeObject(text []byte) (object, error) {
	var compact bytes.Buffer
	if err := json.Compact(&compact, text); err != nil {
		return nil, err
	}
	o := object{}
	err := json.Unmarshal(compact.Bytes(), &o)
	maps.DeleteFunc(o, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	if o == nil {
		o = object{}
	}
	return o, err
}
