package sim

import (
	"fmt"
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
func Load(dir string) (*Scenario, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot read the scenario: %w", err)
	}
	s := &Scenario{Objects: map[string]string{}}
	for _, entry := range entries {
		if err := s.read(filepath.Join(dir, entry.Name())); err != nil {
			return nil, err
		}
	}
	if s.Clusters == nil {
		return nil, fmt.Errorf("the scenario %s has no clusters.json; save ARM's list of managed clusters there", dir)
	}
	if err := s.readDumps(dir, entries); err != nil {
		return nil, err
	}
	if err := s.check(); err != nil {
		return nil, fmt.Errorf("the scenario %s: %w", dir, err)
	}
	return s, nil
}

func (s *Scenario) read(path string) (err error) {
	name := strings.ToLower(filepath.Base(path))
	extension := filepath.Ext(name)
	switch name = strings.TrimSuffix(name, extension); {
	case name == "clusters" && extension == ".json":
		if s.Clusters, err = yamlfile.Read(path); err == nil {
			err = checkClusters(path, s.Clusters)
		}
	case extension != ".yaml" && extension != ".yml":
	case name == "scenario":
		err = s.Settings.read(path)
	default:
		var objects []byte
		objects, err = yamlfile.Read(path)
		s.Objects[name] = string(objects)
	}
	return err
}

// readDumps adds each CLUSTER.json to that cluster's objects. Other JSON files are none of the scenario's business.
func (s *Scenario) readDumps(dir string, entries []os.DirEntry) error {
	ids := gjson.GetBytes(s.Clusters, "value.#.id").Array()
	for _, entry := range entries {
		name, isJSON := strings.CutSuffix(strings.ToLower(entry.Name()), ".json")
		if !isJSON || name == "clusters" || !slices.ContainsFunc(ids, func(id gjson.Result) bool { return strings.HasSuffix(strings.ToLower(id.Str), "/"+name) }) {
			continue
		}
		dump, err := yamlfile.Read(filepath.Join(dir, entry.Name()))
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

func (s *Settings) read(path string) error {
	text, err := yamlfile.Read(path)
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
