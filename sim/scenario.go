package sim

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"akspool/config/yamlfile"
	"akspool/sim/arm"
)

// Scenario is what a world starts from.
type Scenario struct {
	Clusters []byte            // ARM's reply to "list managed clusters"
	Objects  map[string]string // Kubernetes YAML, by cluster name or GROUP/NAME in lower case
	Settings Settings
	Snapshot bool     // its clusters have the IDs of real ones
	Notes    []string // what a snapshot could not read
}

const settingsVersion = 1

// Settings are the content of scenario.yaml.
type Settings struct {
	Version      int `yaml:"version"`
	arm.Settings `yaml:",inline"`

	Faults        []Fault       `yaml:"faults"`
	Latency       time.Duration `yaml:"latency"`       // of every request, in real time
	TokenLifetime time.Duration `yaml:"tokenLifetime"` // in real time; default 1h
}

// Load reads a scenario's folder. File names may be in any letter case.
func Load(dir string) (*Scenario, error) { return LoadFS(os.DirFS(dir), dir) }

// LoadFS is Load for the top folder of a file system. The name is for messages.
func LoadFS(files fs.FS, name string) (*Scenario, error) {
	entries, err := fs.ReadDir(files, ".")
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = &fs.PathError{Op: cause.Op, Path: name, Err: cause.Err}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the scenario: %w", err)
	}
	s, in := &Scenario{Objects: map[string]string{}}, folder{files, name}
	for _, entry := range entries {
		if err := s.read(in, entry.Name()); err != nil {
			return nil, err
		}
	}
	if s.Clusters == nil {
		return nil, fmt.Errorf("the scenario %s has no clusters.json; save ARM's list of managed clusters there", name)
	}
	if err := s.readDumps(in, entries); err != nil {
		return nil, err
	}
	if err := s.check(); err != nil {
		return nil, fmt.Errorf("the scenario %s: %w", name, err)
	}
	return s, nil
}

type folder struct {
	files fs.FS
	name  string
}

func (f folder) path(file string) string { return filepath.Join(f.name, file) }

func (f folder) read(file string) ([]byte, error) {
	opened, err := f.files.Open(file)
	if err != nil {
		return nil, fmt.Errorf("the scenario %s: %w", f.name, err)
	}
	return yamlfile.ReadOpen(opened, f.path(file))
}

func (s *Scenario) read(in folder, file string) (err error) {
	name := strings.ToLower(file)
	extension := filepath.Ext(name)
	switch name = strings.TrimSuffix(name, extension); {
	case name == "clusters" && extension == ".json":
		if s.Clusters, err = in.read(file); err == nil {
			err = checkClusters(in.path(file), s.Clusters)
		}
	case name+extension == recordFile:
		s.Snapshot = true
		s.Notes, err = readRecord(in, file)
	case extension != ".yaml" && extension != ".yml":
	case name == "scenario":
		err = s.Settings.read(in, file)
	default:
		var objects []byte
		objects, err = in.read(file)
		s.Objects[name] = string(objects)
	}
	return err
}

// readDumps adds each CLUSTER.json to that cluster's objects. Other JSON files are none of the scenario's business.
func (s *Scenario) readDumps(in folder, entries []fs.DirEntry) error {
	ids := gjson.GetBytes(s.Clusters, "value.#.id").Array()
	for _, entry := range entries {
		name, isJSON := strings.CutSuffix(strings.ToLower(entry.Name()), ".json")
		if !isJSON || name == "clusters" || !slices.ContainsFunc(ids, func(id gjson.Result) bool { return strings.HasSuffix(strings.ToLower(id.Str), "/"+name) }) {
			continue
		}
		dump, err := in.read(entry.Name())
		if err != nil {
			return err
		}
		if s.Objects[name] != "" {
			s.Objects[name] += "\n---\n"
		}
		s.Objects[name] += string(dump)
	}
	return nil
}

func (s *Settings) read(in folder, file string) error {
	path := in.path(file)
	text, err := in.read(file)
	if err != nil {
		return err
	}
	if err := yamlfile.Decode(path, text, s); err != nil {
		return err
	}
	if s.Version > settingsVersion {
		return fmt.Errorf("%s: version %d is newer than this akspool, which reads version %d; upgrade it", path, s.Version, settingsVersion)
	}
	return nil
}
