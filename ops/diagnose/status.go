package diagnose

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"akspool/ops/txt"
)

// autoscalerStatus is the ConfigMap kube-system/cluster-autoscaler-status: text up to autoscaler 1.29, then YAML.
// https://github.com/kubernetes/autoscaler/tree/master/cluster-autoscaler/clusterstate/api
type autoscalerStatus struct {
	At     time.Time
	Health string // of the whole cluster
	Groups []nodeGroup
}

// nodeGroup is a pool as the autoscaler sees it, under the name of its scale set.
type nodeGroup struct {
	Name   string `yaml:"name"`
	Health struct {
		Status string `yaml:"status"`
		Target int    `yaml:"cloudProviderTarget"`
		Max    int    `yaml:"maxSize"`
		Counts struct {
			LongUnregistered int `yaml:"longUnregistered"`
		} `yaml:"nodeCounts"`
	} `yaml:"health"`
	ScaleUp struct {
		Status  string `yaml:"status"`
		Backoff struct {
			Code    string `yaml:"errorCode"`
			Message string `yaml:"errorMessage"`
		} `yaml:"backoffInfo"`
	} `yaml:"scaleUp"`
	ScaleDown struct {
		Status string `yaml:"status"`
	} `yaml:"scaleDown"`
}

// whole reports whether the group has its last part, and so everything before it.
func (g nodeGroup) whole() bool {
	return g.Name != "" && g.Health.Status != "" && g.ScaleUp.Status != "" &&
		slices.Contains([]string{"NoCandidates", "CandidatesPresent"}, g.ScaleDown.Status)
}

const (
	// maxStatusBytes is the most that a ConfigMap holds.
	maxStatusBytes = 1 << 20
	// staleAfter is thirty of the autoscaler's default ten-second scans.
	staleAfter = 5 * time.Minute

	textHeading = "Cluster-autoscaler status at "
	timeLayout  = "2006-01-02 15:04:05.999999999 -0700 MST"
)

var (
	errUnknownForm = errors.New("its format is not recognised")
	errNoStatus    = errors.New("the cluster has none")
	errNotRunning  = errors.New("the autoscaler is")
	errCutShort    = errors.New("it is truncated")
)

func parseStatus(text string) (autoscalerStatus, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return autoscalerStatus{}, errNoStatus
	}
	if len(text) > maxStatusBytes {
		return autoscalerStatus{}, errUnknownForm
	}
	parse := parseYAMLStatus
	if strings.HasPrefix(text, textHeading) {
		parse = parseTextStatus
	}
	stamp, status, err := parse(text)
	if err != nil {
		return autoscalerStatus{}, err
	}
	stamp, _, _ = strings.Cut(stamp, " m=") // Go's monotonic clock reading
	if status.At, err = time.Parse(timeLayout, stamp); err != nil {
		return autoscalerStatus{}, errUnknownForm
	}
	if len(status.Groups) == 0 || slices.ContainsFunc(status.Groups, func(g nodeGroup) bool { return !g.whole() }) {
		return autoscalerStatus{}, errCutShort
	}
	return status, nil
}

func parseYAMLStatus(text string) (stamp string, status autoscalerStatus, err error) {
	var doc struct {
		Time   string      `yaml:"time"`
		Status string      `yaml:"autoscalerStatus"`
		Whole  nodeGroup   `yaml:"clusterWide"`
		Groups []nodeGroup `yaml:"nodeGroups"`
	}
	if yaml.Unmarshal([]byte(text), &doc) != nil || doc.Status == "" {
		return "", status, errUnknownForm
	}
	if doc.Status != "Running" {
		return "", status, fmt.Errorf("%w %.20s", errNotRunning, txt.Clean(doc.Status))
	}
	return doc.Time, autoscalerStatus{Health: doc.Whole.Health.Status, Groups: doc.Groups}, nil
}

var counter = regexp.MustCompile(`(\w+)=(\d{1,9})\b`)

func parseTextStatus(text string) (stamp string, status autoscalerStatus, err error) {
	heading, _, _ := strings.Cut(text, "\n")
	stamp = strings.TrimSuffix(strings.TrimSpace(strings.TrimPrefix(heading, textHeading)), ":")
	groups := []nodeGroup{{}} // the whole cluster comes first, without a name
	for line := range strings.Lines(text) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		word, details, _ := strings.Cut(strings.TrimSpace(value), " ")
		if key == "Name" {
			groups = append(groups, nodeGroup{Name: word})
		}
		groups[len(groups)-1].readLine(key, word, details)
	}
	return stamp, autoscalerStatus{Health: groups[0].Health.Status, Groups: groups[1:]}, nil
}

func (g *nodeGroup) readLine(key, word, details string) {
	switch key {
	case "Health":
		counts := map[string]int{}
		for _, match := range counter.FindAllStringSubmatch(details, -1) {
			counts[match[1]], _ = strconv.Atoi(match[2]) // the pattern admits only digits
		}
		g.Health.Status, g.Health.Target, g.Health.Max = word, counts["cloudProviderTarget"], counts["maxSize"]
		g.Health.Counts.LongUnregistered = counts["longUnregistered"]
	case "ScaleUp":
		g.ScaleUp.Status = word
	case "ScaleDown":
		g.ScaleDown.Status = word
	}
}
