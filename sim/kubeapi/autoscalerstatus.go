package kubeapi

import (
	"slices"
	"strings"
	"text/template"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/version"

	"akspool/sim/link"
)

const (
	statusName = "cluster-autoscaler-status"
	statusKey  = "kube-system/" + statusName
)

// groupStatus is the state of one node group, or of all.
type groupStatus struct {
	Name                                         string
	Time                                         time.Time
	Registered, Ready, NotStarted, Unready       int
	BeingDeleted, Unregistered, LongUnregistered int
	Target, Min, Max, Candidates                 int
	Failure                                      *link.Error
	Groups                                       []groupStatus
}

func (c *Cluster) countNodes(nodes []*node) groupStatus {
	s := groupStatus{Time: time.Now().UTC()}
	for _, n := range nodes {
		switch {
		case n.machine.Deallocated:
		case c.overdue(n):
			s.LongUnregistered++
		case n.obj == nil:
			s.Unregistered++
		case n.leaving:
			s.BeingDeleted++
		case c.upcoming(n):
			s.NotStarted++
		case n.ready:
			s.Ready++
		default:
			s.Unready++
		}
		if !n.idleSince.IsZero() {
			s.Candidates++
		}
	}
	s.Registered = s.Ready + s.NotStarted + s.Unready + s.BeingDeleted
	return s
}

func (s groupStatus) Health() string {
	if s.Name != "" && s.LongUnregistered > 0 {
		return "Unhealthy"
	}
	return "Healthy"
}

func (s groupStatus) ScaleUp() string {
	switch {
	case s.Failure != nil:
		return "Backoff"
	case s.Unregistered+s.NotStarted > 0:
		return "InProgress"
	}
	return "NoActivity"
}

func (s groupStatus) ScaleDown() string {
	if s.Candidates > 0 {
		return "CandidatesPresent"
	}
	return "NoCandidates"
}

// publishAutoscalerStatus also runs before each read of ConfigMaps, so that the status is as fresh as a real one.
func (c *Cluster) publishAutoscalerStatus() {
	if c.statusGiven {
		return
	}
	if !slices.ContainsFunc(c.pools, (*pool).autoscaled) {
		c.erase(configMaps, statusKey)
		return
	}
	all := c.countNodes(c.allNodes())
	for _, p := range c.pools {
		if p.autoscaled() {
			s := c.countNodes(p.nodes)
			s.Name, s.Target, s.Min, s.Max = p.ScaleSet, p.target(), p.Min, p.Max
			if p.backedOff() {
				s.Failure = &p.failure
			}
			all.Groups = append(all.Groups, s)
		}
	}
	form := yamlStatus
	if v, err := version.ParseGeneric(c.cfg.Version); c.statusText || err == nil && v.LessThan(version.MajorMinor(1, 30)) {
		form = textStatus
	}
	var text strings.Builder
	if err := form.Execute(&text, all); err != nil {
		panic(err) // The templates are constants.
	}
	c.put(configMaps, &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: statusName, Annotations: map[string]string{
			"cluster-autoscaler.kubernetes.io/last-updated": all.Time.String(),
		}},
		Data: map[string]string{"status": text.String()},
	})
}

func (c *Cluster) statusEvent(eventType, reason, message string) {
	c.publishAutoscalerStatus()
	if status := c.get(configMaps, statusKey); status != nil {
		c.autoscalerEvent(status, eventType, reason, message)
	}
}

// yamlStatus follows cluster-autoscaler/clusterstate/api/types.go of kubernetes/autoscaler, from 1.30.
var yamlStatus = template.Must(template.New("").Parse(`time: {{.Time}}
autoscalerStatus: Running
clusterWide:
{{template "parts" .}}
nodeGroups:
{{- range .Groups}}
- name: {{.Name}}
{{template "parts" .}}
{{- end}}
{{define "times"}}    lastProbeTime: "{{.Time.Format "2006-01-02T15:04:05Z"}}"
    lastTransitionTime: "{{.Time.Format "2006-01-02T15:04:05Z"}}"{{end}}
{{- define "parts"}}  health:
    status: {{.Health}}
    nodeCounts:
      registered:
        total: {{.Registered}}
        ready: {{.Ready}}
        notStarted: {{.NotStarted}}
        beingDeleted: {{.BeingDeleted}}
        unready:
          total: {{.Unready}}
          resourceUnready: 0
      longUnregistered: {{.LongUnregistered}}
      unregistered: {{.Unregistered}}
{{- if .Name}}
    cloudProviderTarget: {{.Target}}
    minSize: {{.Min}}
    maxSize: {{.Max}}
{{- end}}
{{template "times" .}}
  scaleUp:
    status: {{.ScaleUp}}
{{- with .Failure}}
    backoffInfo:
      errorCode: {{printf "%q" .Code}}
      errorMessage: {{printf "%q" .Message}}
{{- end}}
{{template "times" .}}
  scaleDown:
    status: {{.ScaleDown}}
    candidates: {{.Candidates}}
{{template "times" .}}{{end}}`))

// textStatus follows cluster-autoscaler/clusterstate/api/utils.go at 1.29.
var textStatus = template.Must(template.New("").Parse(`Cluster-autoscaler status at {{.Time}}:
Cluster-wide:
{{template "parts" .}}

NodeGroups:
{{- range .Groups}}
  Name:        {{.Name}}
{{template "parts" .}}
{{end}}
{{- define "times"}}               LastProbeTime:      {{.Time}}
               LastTransitionTime: {{.Time}}{{end}}
{{- define "parts"}}  Health:      {{.Health}} (ready={{.Ready}} unready={{.Unready}} (resourceUnready=0) notStarted={{.NotStarted}} longNotStarted=0 registered={{.Registered}} longUnregistered={{.LongUnregistered}}
{{- if .Name}} cloudProviderTarget={{.Target}} (minSize={{.Min}}, maxSize={{.Max}}){{end}})
{{template "times" .}}
  ScaleUp:     {{.ScaleUp}} (ready={{.Ready}} {{if .Name}}cloudProviderTarget={{.Target}}{{else}}registered={{.Registered}}{{end}})
{{template "times" .}}
  ScaleDown:   {{.ScaleDown}} (candidates={{.Candidates}})
{{template "times" .}}{{end}}`))
