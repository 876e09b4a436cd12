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
)

// autoscalerStatus is the ConfigMap kube-system/cluster-autoscaler-status: text up to autoscaler 1.29, then YAML.
// https://github.com/kubernetes/autoscaler/tree/master/cluster-autoscaler/clusterstate/api
type autoscalerStatus struct {
	At     time.Time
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
	errCutShort    = errors.New("it is truncated")
)

func parseStatus(text string) (autoscalerStatus, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return autoscalerStatus{}, errors.New("the cluster has none")
	}
	if len(text) > maxStatusBytes {
		return autoscalerStatus{}, errUnknownForm
	}
	parse := parseYAMLStatus
	if strings.HasPrefix(text, textHeading) {
		parse = parseTextStatus
	}
	stamp, groups, err := parse(text)
	if err != nil {
		return autoscalerStatus{}, err
	}
	stamp, _, _ = strings.Cut(stamp, " m=") // Go's monotonic clock reading
	at, err := time.Parse(timeLayout, stamp)
	if err != nil {
		return autoscalerStatus{}, errUnknownForm
	}
	if len(groups) == 0 || slices.ContainsFunc(groups, func(g nodeGroup) bool { return !g.whole() }) {
		return autoscalerStatus{}, errCutShort
	}
	return autoscalerStatus{At: at, Groups: groups}, nil
}

func parseYAMLStatus(text string) (stamp string, groups []nodeGroup, err error) {
	var doc struct {
		Time   string      `yaml:"time"`
		Status string      `yaml:"autoscalerStatus"`
		Groups []nodeGroup `yaml:"nodeGroups"`
	}
	if yaml.Unmarshal([]byte(text), &doc) != nil || doc.Status == "" {
		return "", nil, errUnknownForm
	}
	if doc.Status != "Running" {
		return "", nil, fmt.Errorf("the autoscaler is %.20s", doc.Status)
	}
	return doc.Time, doc.Groups, nil
}

var counter = regexp.MustCompile(`(\w+)=(\d{1,9})\b`)

func parseTextStatus(text string) (stamp string, groups []nodeGroup, err error) {
	heading, _, _ := strings.Cut(text, "\n")
	stamp = strings.TrimSuffix(strings.TrimSpace(strings.TrimPrefix(heading, textHeading)), ":")
	_, body, _ := strings.Cut(text, "NodeGroups:")
	for line := range strings.Lines(body) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		word, details, _ := strings.Cut(strings.TrimSpace(value), " ")
		if key == "Name" {
			groups = append(groups, nodeGroup{Name: word})
		}
		if len(groups) > 0 {
			groups[len(groups)-1].readLine(key, word, details)
		}
	}
	return stamp, groups, nil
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
