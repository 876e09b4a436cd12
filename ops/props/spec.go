// Package props has a pool's ARM properties: the body as Azure sent it, edits to it, and the table of known fields.
package props

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"akspool/ops/seq"
)

// Spec is a pool's "properties" object exactly as Azure sent it. Edits are applied to this text, never to a struct, so that
// properties which akspool does not know survive a write.
type Spec string

// APIVersion is the newest stable version of the AKS API. An older one hides settings, which a copy of a pool would lose.
// https://github.com/Azure/azure-rest-api-specs/tree/main/specification/containerservice/resource-manager/Microsoft.ContainerService/aks/stable
const APIVersion = "2026-08-01"

// serviceOwned are set by Azure. It refuses some of them in a request, and takes nodeImageVersion as asking for a rollback.
var serviceOwned = []string{
	"name", "provisioningState", "currentOrchestratorVersion", "eTag", "nodeImageVersion", "status",
	"virtualMachineNodesStatus", "localDNSProfile.state",
}

func (s Spec) At(path string) gjson.Result { return gjson.Get(string(s), path) }

// Only is the spec with just these of its top-level properties.
func (s Spec) Only(names []string) Spec {
	var scratch [1 << 10]byte // a fleet has many thousands of pools, so each is built in place and copied once
	members := append(scratch[:0], '{')
	gjson.Parse(string(s)).ForEach(func(key, value gjson.Result) bool {
		if slices.Contains(names, key.Str) {
			members = append(append(append(append(members, key.Raw...), ':'), value.Raw...), ',')
		}
		return true
	})
	return Spec(append(bytes.TrimSuffix(members, []byte(",")), '}'))
}

func (s Spec) Has(f *Field) bool { return s.At(f.Path).Type != gjson.Null }

// Text reads a text field.
// A choice is spelled as the field table has it, since Azure's replies vary its letter case.
func (s Spec) Text(f *Field) string {
	text := s.At(f.Path).String()
	for _, choice := range f.Choices {
		if strings.EqualFold(choice, text) {
			return choice
		}
	}
	return text
}

func (s Spec) Int(f *Field) int { return int(s.At(f.Path).Int()) }

func (s Spec) Bool(f *Field) bool { return s.At(f.Path).Bool() }

func (s Spec) List(f *Field) []string {
	if f.codec != nil {
		return seq.Map(s.At(f.Path).Array(), f.codec.decode)
	}
	return seq.Map(s.At(f.Path).Array(), gjson.Result.String)
}

// Pairs reads labels or tags into a new map.
func (s Spec) Pairs(f *Field) map[string]string { return pairs(s.At(f.Path)) }

// Value is the edit that would set the field to what it is now.
func (s Spec) Value(f *Field) Edit {
	if !s.Has(f) {
		return Unset(f)
	}
	return Edit{Path: f.Path, JSON: s.At(f.Path).Raw}
}

// With applies edits to the spec, in order.
func (s Spec) With(edits ...Edit) Spec {
	doc := string(s)
	for _, e := range edits {
		// sjson fails only on an empty or wildcard path, and paths come from the field table.
		switch {
		case !e.Unsets():
			doc, _ = sjson.SetRaw(doc, e.Path, e.JSON)
		case e.Path == SourceSnapshot.Path: // az leaves the whole object out, and an empty one is not known to mean the same
			doc, _ = sjson.Delete(doc, "creationData")
		default:
			doc, _ = sjson.Delete(doc, e.Path)
		}
	}
	return Spec(doc)
}

// Writable is the spec without the properties that only Azure sets: the body of a PUT.
func (s Spec) Writable() Spec {
	for _, path := range serviceOwned {
		s = s.With(Edit{Path: path})
	}
	return s
}

// MarshalJSON embeds the object as it is.
func (s Spec) MarshalJSON() ([]byte, error) {
	if s == "" {
		return []byte("{}"), nil
	}
	return []byte(s), nil
}

// UnmarshalJSON keeps the object as it is.
func (s *Spec) UnmarshalJSON(data []byte) error {
	*s = Spec(data)
	return nil
}

func pairs(object gjson.Result) map[string]string {
	out := map[string]string{}
	if object.IsObject() {
		for key, value := range object.ForEach {
			out[key.String()] = value.String()
		}
	}
	return out
}
