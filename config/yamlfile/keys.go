package yamlfile

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
	"go.yaml.in/yaml/v3"
)

type entry struct{ key, value *yaml.Node }

// entries lists a mapping. What << merges in comes first, so that the mapping's own keys replace it.
func (p destination) entries(node *yaml.Node, identity func(string) string) ([]entry, *Error) {
	if node.Kind != yaml.MappingNode {
		return nil, p.fault(node, "this takes lines of the form `key: value`, with a space after the colon")
	}
	var merged, own []entry
	lines := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := resolve(pair[0]), resolve(pair[1])
		if key.ShortTag() == "!!merge" {
			sources := value.Content
			if value.Kind != yaml.SequenceNode {
				sources = []*yaml.Node{value}
			}
			for _, source := range slices.Backward(sources) {
				more, err := p.entries(resolve(source), identity)
				if err != nil {
					return nil, err
				}
				merged = append(merged, more...)
			}
			continue
		}
		if line, twice := lines[identity(key.Value)]; twice {
			return nil, p.fault(key, "%.60q is already set on line %d", key.Value, line)
		}
		lines[identity(key.Value)] = key.Line
		own = append(own, entry{key, value})
	}
	return append(merged, own...), nil
}

func (p destination) decodeStruct(node *yaml.Node) *Error {
	entries, err := p.entries(node, fold)
	if err != nil {
		return err
	}
	fields := p.fields()
	names := slices.Sorted(maps.Keys(fields))
	for _, e := range entries {
		at := slices.IndexFunc(names, func(name string) bool { return Same(name, e.key.Value) })
		// What follows the colon is a value, which may hold a password.
		if key, _, joined := strings.Cut(e.key.Value, ":"); at < 0 && joined {
			return p.fault(e.key, "the colon after %.60q needs a space after it.", key)
		}
		if at < 0 {
			return p.fault(e.key, "unknown key %.60q. %s", e.key.Value, suggest(e.key.Value, names))
		}
		if err := fields[names[at]].decode(e.value); err != nil {
			return err
		}
	}
	return nil
}

func (p destination) fields() map[string]destination {
	fields := map[string]destination{}
	for field, value := range p.value.Fields() {
		switch name, options, _ := strings.Cut(field.Tag.Get("yaml"), ","); {
		case strings.Contains(options, "inline"):
			maps.Copy(fields, p.with(value).fields())
		case field.IsExported() && name != "-":
			name = cmp.Or(name, strings.ToLower(field.Name))
			fields[name] = destination{value, p.below(name)}
		}
	}
	return fields
}

func (p destination) decodeMap(node *yaml.Node) *Error {
	entries, err := p.entries(node, strings.TrimSpace)
	if err != nil {
		return err
	}
	kind := p.value.Type()
	if p.value.IsNil() {
		p.value.Set(reflect.MakeMap(kind))
	}
	for _, e := range entries {
		key, value := reflect.New(kind.Key()).Elem(), reflect.New(kind.Elem()).Elem()
		err := cmp.Or(p.with(key).decode(e.key), destination{value, p.below(e.key.Value)}.decode(e.value))
		if err != nil {
			return err
		}
		p.value.SetMapIndex(key, value)
	}
	return nil
}

func (p destination) below(key string) string { return strings.TrimPrefix(p.path+"."+key, ".") }

var separators = strings.NewReplacer("-", "", "_", "", " ", "", "\u00a0", "")

func fold(word string) string { return separators.Replace(strings.ToLower(word)) }

// Same reports whether two spellings are one key to Decode.
func Same(a, b string) bool { return fold(a) == fold(b) }

func suggest(typed string, words []string) string {
	typed = fold(typed[:min(len(typed), 100)])
	nearest, least := "", max(2, len(typed)/3)+1
	for _, word := range words {
		if distance := levenshtein.Distance(typed, fold(word), nil); distance < least {
			nearest, least = word, distance
		}
	}
	if nearest != "" {
		return "Did you mean " + nearest + "?"
	}
	return "Choose from " + strings.Join(words, ", ") + "."
}
