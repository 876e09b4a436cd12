// Package config turns the file, the environment and the flags, each overriding the one before, into one
// validated value.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"akspool/config/yamlfile"
	"akspool/ops"
	"akspool/ops/audit"
	"akspool/ops/errs"
	"akspool/ops/props"
)

// Config is what is in force. Zero values leave the choice to the engine.
type Config struct {
	Subscriptions       []string
	Cloud, ARMEndpoint  string
	Kubeconfig, Context string
	Routes              ops.Routes // of the file; Kubeconfig and Context override them
	Refresh, Poll       time.Duration
	Prices              Prices

	ReadOnly                            bool
	ReadOnlyClusters, ProtectedClusters []string
	Drain                               ops.DrainOptions

	Theme string
	Mouse bool
	// FleetHealth is whether the UI looks at the health of the clusters that are not open.
	FleetHealth bool
	Keys        map[string][]string
	Presets     []props.Preset // by name
	Silences    []audit.Silence

	StateDir, CacheDir string // empty without a home directory

	// Settings are the same values as text, for people.
	Settings []Setting
}

type Setting struct {
	Key    string `json:"key"`
	Value  string `json:"value"`
	Source string `json:"source"` // "default", FILE:LINE, a variable or a flag
}

// Sources are what Load reads.
type Sources struct {
	Getenv func(string) string
	Flags  map[string][]string // those that were given, by name

	// These belong to the packages that use the values.
	Clouds, Themes []string
	CheckKeys      func(map[string][]string) error
}

// Load reads the configuration. Its errors are Invalid, and name the place of the bad value.
func Load(from Sources) (Config, error) {
	l := loader{Sources: from, Config: Config{Mouse: true, FleetHealth: true}}
	l.StateDir = directory(from.Getenv, "XDG_STATE_HOME", ".local/state", "LOCALAPPDATA")
	l.CacheDir = directory(from.Getenv, "XDG_CACHE_HOME", ".cache", "LOCALAPPDATA")
	for _, step := range []func() error{l.readFile, l.readSettings, l.readRoutes, l.readKeys, l.readPresets, l.readSilences} {
		if err := step(); err != nil {
			invalid := *errs.From(err)
			invalid.Kind = errs.Invalid
			return Config{}, &invalid
		}
	}
	l.note("state directory", l.StateDir, "default")
	l.note("cache directory", l.CacheDir, "default")
	return l.Config, nil
}

type loader struct {
	Sources
	Config
	path string
	file file
}

const version = "1"

// text is a setting as the file has it. It goes through the same parser as a variable or a flag.
type text = yamlfile.Located[[]string]

type file struct {
	Version        text `yaml:"version"`
	Subscriptions  text `yaml:"subscriptions"`
	Cloud          text `yaml:"cloud"`
	ARMEndpoint    text `yaml:"armEndpoint"`
	Refresh        text `yaml:"refresh"`
	Poll           text `yaml:"pollInterval"`
	ReadOnly       text `yaml:"readOnly"`
	Theme          text `yaml:"theme"`
	Mouse          text `yaml:"mouse"`
	FleetHealth    text `yaml:"fleetHealth"`
	Prices         text `yaml:"prices"`
	PricesEndpoint text `yaml:"pricesEndpoint"`
	Currency       text `yaml:"currency"`
	Discount       text `yaml:"discount"`
	Clusters       struct {
		ReadOnly  text `yaml:"readOnly"`
		Protected text `yaml:"protected"`
	} `yaml:"clusters"`
	Drain struct {
		Batch   text `yaml:"batch"`
		Soak    text `yaml:"soak"`
		Timeout text `yaml:"timeout"`
	} `yaml:"drain"`
	Audit struct {
		Silence []yamlfile.Located[silence] `yaml:"silence"`
	} `yaml:"audit"`
	Routes  []yamlfile.Located[route]                         `yaml:"routes"`
	Keys    map[string]text                                   `yaml:"keys"`
	Presets map[string]map[string]yamlfile.Located[yaml.Node] `yaml:"presets"`
}

// readFile passes over a missing file, unless the operator named it.
func (l *loader) readFile() error {
	named, source := l.override("AKSPOOL_CONFIG", "config")
	if len(named) > 0 {
		l.path = named[0]
	} else if dir := directory(l.Getenv, "XDG_CONFIG_HOME", ".config", "APPDATA"); dir != "" {
		l.path = filepath.Join(dir, "config.yaml")
	}
	data, err := yamlfile.Read(l.path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && len(named) == 0:
		l.note("file", l.path+" (absent)", "default")
		return l.rejectYML()
	case err != nil:
		return fmt.Errorf("the configuration cannot be read: %w", err)
	}
	l.note("file", l.path, cmp.Or(source, "default"))
	// The version comes first, as a later one's keys would be unknown here.
	var top map[string]yamlfile.Located[yaml.Node]
	if err := yamlfile.Decode(l.path, data, &top); err != nil {
		return err
	}
	for key, v := range top {
		if stated := strings.TrimSpace(v.Value.Value); yamlfile.Same(key, "version") && v.Line > 0 && stated != version {
			return errs.Errorf(errs.Invalid, "%s: this akspool reads version %s of the file, not %.20s", l.at(v.Line), version, stated).
				WithFix("Upgrade akspool, or write `version: %s`.", version)
		}
	}
	return yamlfile.Decode(l.path, data, &l.file)
}

// rejectYML fails on a config.yml, because ignoring that file would silently leave its protected clusters unprotected.
func (l *loader) rejectYML() error {
	other := strings.TrimSuffix(l.path, "yaml") + "yml"
	if _, err := yamlfile.Read(other); err == nil && l.path != "" {
		return errs.Errorf(errs.Invalid, "%s is not read", other).WithFix("Rename it to config.yaml.")
	}
	return nil
}

// override is the value that a flag, or else a variable, gives, and which of them it was.
func (l *loader) override(variable, flag string) (texts []string, source string) {
	if given, ok := l.Flags[flag]; ok {
		return given, "--" + flag
	}
	if value := strings.TrimSpace(l.Getenv(variable)); value != "" {
		return []string{value}, variable
	}
	return nil, ""
}

func (l *loader) at(line int) string { return fmt.Sprintf("%s:%d", l.path, line) }

func (l *loader) note(key, value, source string) {
	l.Settings = append(l.Settings, Setting{key, value, source})
}

// withPlace puts the place of a bad value before its error.
func withPlace(place string, err error) error {
	located := *errs.From(err)
	located.Message = place + ": " + located.Message
	return &located
}

// directory is akspool's own under an XDG base directory, on macOS too, as command-line tools have it there.
// https://specifications.freedesktop.org/basedir/latest/
func directory(getenv func(string) string, variable, belowHome, onWindows string) string {
	switch {
	case getenv(variable) != "":
		return filepath.Join(getenv(variable), "akspool")
	case runtime.GOOS == "windows" && getenv(onWindows) != "":
		return filepath.Join(getenv(onWindows), "akspool")
	case getenv("HOME") != "":
		return filepath.Join(getenv("HOME"), belowHome, "akspool")
	}
	return ""
}
