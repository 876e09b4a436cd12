package rotate

import (
	"crypto/sha256"
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/seq"
)

// settings are a pool's properties by name, each as canonical JSON, without those that a rotation itself moves.
type settings map[string]string

func settingsOf(p ops.Pool) settings {
	all := settings{}
	for name, value := range gjson.Parse(string(p.Clone())).ForEach {
		switch text := value.Get(`@pretty:{"sortKeys":true}|@ugly`).Raw; {
		case slices.Contains([]string{props.Count.Path, props.Autoscale.Path, props.MinCount.Path, props.MaxCount.Path}, name.Str):
		case text != "null" && text != "{}" && text != "[]":
			all[name.Str] = text
		}
	}
	return all
}

// printLength gives 24 bits, so that an edit goes unnoticed once in several hundred thousand.
const printLength = 4

func (s settings) print(name string) string {
	sum := sha256.Sum256([]byte(name + "=" + s[name]))
	return base64.RawURLEncoding.EncodeToString(sum[:3])
}

// fingerprint is short enough for a tag, and still tells which of the settings has changed.
func (s settings) fingerprint() string {
	return strings.Join(seq.Map(slices.Sorted(maps.Keys(s)), s.print), "")
}

// in reports whether a fingerprint was taken when a setting had its present value.
func (s settings) in(fingerprint, name string) bool {
	for at := 0; at+printLength <= len(fingerprint); at += printLength {
		if fingerprint[at:at+printLength] == s.print(name) {
			return true
		}
	}
	return false
}

func propertyOf(path string) string {
	name, _, _ := strings.Cut(path, ".")
	return name
}

// scalerOf drops the bounds that an autoscaler may still show once it is off.
func scalerOf(p ops.Pool) ops.Autoscaler {
	if !p.Autoscaler.On {
		return ops.Autoscaler{}
	}
	return p.Autoscaler
}
