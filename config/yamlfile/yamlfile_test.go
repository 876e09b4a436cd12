package yamlfile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

type sample struct {
	Name    string            `yaml:"name"`
	Mode    string            `yaml:"mode"`
	MaxPods Located[int]      `yaml:"maxPods"`
	Wait    time.Duration     `yaml:"wait"`
	On      bool              `yaml:"on"`
	Zones   []string          `yaml:"zones"`
	Labels  map[string]string `yaml:"labels"`
	Parts   []sample          `yaml:"parts"`
}

const clean = "name: café\nmode: User\nmaxPods: 30\nwait: 1m30s\non: true\nzones: [1]\nlabels:\n  Team: 1.10\n"

func load(t *testing.T, content string) (sample, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "f.yaml")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	var got sample
	data, err := Read(path)
	if err == nil {
		err = Decode(path, data, &got)
	}
	return got, err
}

func TestFilesAsPeopleSaveThemReadAsACleanOne(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	want := sample{
		Name: "café", Mode: "User", MaxPods: Located[int]{30, 3}, Wait: 90 * time.Second, On: true,
		Zones: []string{"1"}, Labels: map[string]string{"Team": "1.10"},
	}
	for name, content := range map[string]string{
		"clean":           clean,
		"byte order mark": "\ufeff" + clean,
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":          utf16,
		"closing ---":     clean + "---\n",
		"loosely typed":   "NAME: ' café '\nMode: User\nmax_pods: \"30\"\nwait: 1M 30s\non: YES\nzones: 1\nlabels: {Team: '1.10'}",
		"merged":          "<<: {name: other, mode: User}\nname: café\n" + clean[strings.Index(clean, "maxPods"):],
	} {
		got, err := load(t, content)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestAFaultNamesItsLineAndCause(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := range 12 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 8))
	}
	for content, want := range map[string]string{
		"name: a\nmaxPod: 3":          `f.yaml:2: unknown key "maxPod". Did you mean maxPods?`,
		"parts:\n- colour: red":       `f.yaml:2: parts: unknown key "colour". Choose from labels, maxPods,`,
		"maxPods: 2.5":                `maxPods: "2.5" is not a whole number`,
		"maxPods: ''":                 `maxPods: "" is not a whole number`,
		"wait: 30":                    `wait: "30" is not a duration with its unit`,
		"name: [a]":                   "name: this takes one value",
		"name:a":                      "a space after the colon",
		"name: a\nName: b":            `f.yaml:2: "Name" is already set on line 1`,
		"name: a\n---\nname: b":       "f.yaml:2: a second document",
		"labels:\n\ta: b":             "f.yaml:2: the line is indented with a tab",
		"name:\u00a0a\nmode: User":    "f.yaml:1: the line has a non-breaking space",
		"zones:\n- a:\u00a0b\n  c: d": "f.yaml:2: the line has a non-breaking space",
		"zones: [*-prod]":             "Put a value that starts with * or & in quotes",
		"mode: User\nname: caf\xe9\n": "f.yaml:2: this is not UTF-8 text",
		"parts: &self [*self]":        "nested more than 32 deep",
		strings.Repeat("[", 20000):    "nested more than 32 deep",
		strings.Repeat("#", 5<<20):    "larger than 4 MiB",
		bomb:                          "more than 500000 values",
	} {
		if _, err := load(t, content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", content, err, want)
		}
	}
}
