package yamlfile

import (
	"cmp"
	"reflect"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// Decode reads a YAML document into the struct that into points to, by its yaml tags. Keys match in any letter
// case, with or without - and _. One value stands for a list of one. What the document leaves out keeps its value.
// The error is an *Error.
func Decode(name string, data []byte, into any) error {
	root, err := parse(data)
	if err == nil && root != nil {
		err = destination{value: reflect.ValueOf(into).Elem()}.decode(root)
	}
	if err != nil {
		err.File = name
		return err
	}
	return nil
}

// Located is a value with its line, for checks that come after decoding. Line is 0 if the file does not have it.
type Located[T any] struct {
	Value T
	Line  int
}

func (l *Located[T]) locate(line int) reflect.Value {
	l.Line = line
	return reflect.ValueOf(&l.Value).Elem()
}

// destination is where a node is decoded to.
type destination struct {
	value reflect.Value
	path  string // of keys, for messages
}

func (p destination) with(value reflect.Value) destination { return destination{value, p.path} }

func (p destination) fault(node *yaml.Node, format string, args ...any) *Error {
	err := faultAt(node, format, args...)
	if p.path != "" {
		err.Message = p.path + ": " + err.Message
	}
	return err
}

func (p destination) decode(node *yaml.Node) *Error {
	if node = resolve(node); isNull(node) {
		return nil
	}
	switch target := p.value.Addr().Interface().(type) {
	case interface{ locate(int) reflect.Value }:
		return p.with(target.locate(node.Line)).decode(node)
	case *yaml.Node:
		*target = *node
		return nil
	}
	switch p.value.Kind() {
	case reflect.Struct:
		return p.decodeStruct(node)
	case reflect.Map:
		return p.decodeMap(node)
	case reflect.Slice:
		return p.decodeList(node)
	default:
		return p.decodeScalar(node)
	}
}

func (p destination) decodeList(node *yaml.Node) *Error {
	items := node.Content
	if node.Kind != yaml.SequenceNode {
		items = []*yaml.Node{node}
	}
	p.value.Set(reflect.MakeSlice(p.value.Type(), len(items), len(items)))
	for i, item := range items {
		if isNull(item) {
			return p.fault(item, "the list has an empty entry")
		}
		if err := p.with(p.value.Index(i)).decode(item); err != nil {
			return err
		}
	}
	return nil
}

func (p destination) decodeScalar(node *yaml.Node) *Error {
	if node.Kind != yaml.ScalarNode {
		return p.fault(node, "this takes %s, not a list or keys", p.wanted())
	}
	text := strings.TrimSpace(node.Value)
	if p.value.Kind() == reflect.String {
		p.value.SetString(text)
		return nil
	}
	// Without its quotes and its tag, "5" is a number. The library would cut 2.5 down to a whole one.
	bare := yaml.Node{Kind: yaml.ScalarNode, Value: cmp.Or(strings.ToLower(text), "''")}
	if p.value.Type() == durationType {
		bare.Value, bare.Tag = strings.ReplaceAll(bare.Value, " ", ""), "!!str"
	}
	fraction := bare.ShortTag() == "!!float" && !p.value.CanFloat()
	if fraction || bare.Decode(p.value.Addr().Interface()) != nil {
		return p.fault(node, "%.60q is not %s", text, p.wanted())
	}
	return nil
}

var durationType = reflect.TypeFor[time.Duration]()

func (p destination) wanted() string {
	switch {
	case p.value.Type() == durationType:
		return "a duration with its unit, such as 30s or 10m"
	case p.value.Kind() == reflect.Bool:
		return "true or false"
	case p.value.CanInt(), p.value.CanUint():
		return "a whole number"
	case p.value.CanFloat():
		return "a number"
	default:
		return "one value"
	}
}
