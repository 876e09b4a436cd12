package config

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"akspool/config/yamlfile"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/txt"
)

func (l *loader) readPresets() error {
	for _, name := range slices.Sorted(maps.Keys(l.file.Presets)) {
		preset, values := props.Preset{Name: name}, l.file.Presets[name]
		for _, key := range slices.Sorted(maps.Keys(values)) {
			if values[key].Line == 0 {
				continue
			}
			place := l.at(values[key].Line)
			field, edit, err := presetEdit(key, values[key].Value)
			if err == nil && preset.Edits.Has(field) {
				err = errors.New(field.Flag + " is set twice")
			}
			if err != nil {
				return withPlace(place+": presets."+name, err)
			}
			preset.Edits = append(preset.Edits, edit)
			l.note("presets."+name+"."+field.Flag, field.Format(preset.Edits.Spec()), place)
		}
		l.Presets = append(l.Presets, preset)
	}
	return nil
}

// presetEdit takes a field by its flag or by its name in Azure.
func presetEdit(key string, value yaml.Node) (*props.Field, props.Edit, error) {
	var flags []string
	for _, f := range props.Fields {
		if f.Flag == "" {
			continue
		}
		if flags = append(flags, f.Flag); yamlfile.Same(key, f.Flag) || yamlfile.Same(key, f.Path) {
			texts, err := asTyped(f, value)
			if err != nil {
				return nil, props.Edit{}, errors.New(f.Flag + " cannot take a value of this shape")
			}
			edit, err := f.Parse(texts...)
			return f, edit, err
		}
	}
	return nil, props.Edit{}, errs.Errorf(errs.Invalid, "unknown key %.60q", key).WithFix("%s", txt.Suggest(key, flags))
}

// asTyped writes a YAML value as the texts that the field's flag would be given.
func asTyped(f *props.Field, value yaml.Node) (texts []string, err error) {
	switch {
	case value.Kind == yaml.ScalarNode:
		return []string{value.Value}, nil
	case f.Kind == props.ObjectField:
		var object any
		if err := value.Decode(&object); err != nil {
			return nil, err
		}
		encoded, err := json.Marshal(object)
		return []string{string(encoded)}, err
	case value.Kind == yaml.MappingNode && f.Kind == props.PairsField:
		var pairs map[string]string
		err = value.Decode(&pairs)
		for _, key := range slices.Sorted(maps.Keys(pairs)) {
			texts = append(texts, `"`+strings.ReplaceAll(key+"="+pairs[key], `"`, `""`)+`"`)
		}
		return texts, err
	default:
		err = value.Decode(&texts)
		return texts, err
	}
}
