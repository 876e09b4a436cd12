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

// settings are a pool's properties by name, each as canonical JSON, without those that a rotation itself changes.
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

// hashLength gives 24 bits, so that an edit goes unnoticed once in several hundred thousand.
const hashLength = 4

func (s settings) hash(name string) string {
	sum := sha256.Sum256([]byte(name + "=" + s[name]))
	return base64.RawURLEncoding.EncodeToString(sum[:3])
}

// fingerprint is short enough for a tag, and still tells which of the settings has changed.
func (s settings) fingerprint() string {
	return strings.Join(seq.Map(slices.Sorted(maps.Keys(s)), s.hash), "")
}

// matches reports whether a fingerprint was taken when a setting had its present value.
func (s settings) matches(fingerprint, name string) bool {
	for at := 0; at+hashLength <= len(fingerprint); at += hashLength {
		if fingerprint[at:at+hashLength] == s.hash(name) {
			return true
		}
	}
	return false
}

// Refingerprint is an intent's Source for copies of the pools in which values have been replaced. It matches the same settings.
func Refingerprint(source string, pools, copies []ops.Pool) string {
	hashes := settings{}
	for i, p := range pools {
		was, now := settingsOf(p), settingsOf(copies[i])
		for name := range now {
			if was.matches(source, name) {
				hashes[name] = now[name]
			}
		}
	}
	return hashes.fingerprint()
}

func propertyOf(path string) string {
	name, _, _ := strings.Cut(path, ".")
	return name
}

// autoscalerOf drops the bounds that an autoscaler may still show once it is off.
func autoscalerOf(p ops.Pool) ops.Autoscaler {
	if !p.Autoscaler.On {
		return ops.Autoscaler{}
	}
	return p.Autoscaler
}
