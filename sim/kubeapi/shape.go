package kubeapi

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	resourcehelper "k8s.io/component-helpers/resource"

	"akspool/sim/kubeapi/manifest"
)

// amounts holds CPU in thousandths and every other resource in whole units.
type amounts map[corev1.ResourceName]int64

func amountsOf(list corev1.ResourceList) amounts {
	a := make(amounts, len(list))
	for name, quantity := range list {
		a[name] = quantity.Value()
		if name == corev1.ResourceCPU {
			a[name] = quantity.MilliValue()
		}
	}
	return a
}

type request struct {
	name   corev1.ResourceName
	amount int64
}

type hostPort struct {
	protocol corev1.Protocol
	number   int32
}

// shape is what the simulator works out from a pod's specification. The pods of a template share one.
type shape struct {
	namespace string
	labels    labels.Set
	class     *class
	requests  []request
	ports     []hostPort
	claims    []string
	attracted []term
	repelled  []term
	spread    []term

	startup, shutdown, grace, runsFor time.Duration
	crashesOn                         labels.Selector
	waits                             string // see manifest.Waits
	operator                          operator

	budgets       []*budget
	budgetEpoch   uint64
	balancers     []*balancer
	balancerEpoch uint64
	near          *neighbours
	stuck         stuck
}

// relabelled is a copy that has forgotten what selected the old labels.
func (s *shape) relabelled(set labels.Set) *shape {
	own := *s
	own.labels, own.budgets, own.budgetEpoch, own.balancers, own.balancerEpoch = set, nil, 0, nil, 0
	own.near, own.stuck = nil, stuck{}
	return &own
}

func (c *Cluster) newShape(meta metav1.ObjectMeta, spec *corev1.PodSpec) (*shape, error) {
	if len(spec.Containers) == 0 {
		return nil, errors.New("the pod has no containers")
	}
	s := &shape{namespace: meta.Namespace, labels: meta.Labels, class: c.classOf(spec), claims: claimsOf(meta.Namespace, spec)}
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			defaultRequests(&containers[i].Resources)
			s.addPorts(containers[i].Ports, spec.HostNetwork)
		}
	}
	requested := amountsOf(resourcehelper.PodRequests(&corev1.Pod{Spec: *spec}, resourcehelper.PodResourcesOptions{}))
	requested[corev1.ResourcePods] = 1
	for _, name := range slices.Sorted(maps.Keys(requested)) {
		if requested[name] > 0 {
			s.requests = append(s.requests, request{name, requested[name]})
		}
	}
	return s, errors.Join(s.readTerms(spec), s.readBehaviour(meta.Annotations, spec))
}

// defaultRequests makes a limit without a request the request too, as the API server does.
func defaultRequests(r *corev1.ResourceRequirements) {
	for name, limit := range r.Limits {
		if r.Requests == nil {
			r.Requests = corev1.ResourceList{}
		}
		if _, ok := r.Requests[name]; !ok {
			r.Requests[name] = limit
		}
	}
}

func (s *shape) addPorts(ports []corev1.ContainerPort, hostNetwork bool) {
	for i := range ports {
		port := &ports[i]
		if hostNetwork && port.HostPort == 0 {
			port.HostPort = port.ContainerPort
		}
		if port.HostPort != 0 {
			s.ports = append(s.ports, hostPort{cmp.Or(port.Protocol, corev1.ProtocolTCP), port.HostPort})
		}
	}
}

func (s *shape) readBehaviour(annotations map[string]string, spec *corev1.PodSpec) (err error) {
	s.startup, s.shutdown, s.grace = 10*time.Second, 5*time.Second, corev1.DefaultTerminationGracePeriodSeconds*time.Second
	if seconds := spec.TerminationGracePeriodSeconds; seconds != nil {
		s.grace = time.Duration(*seconds) * time.Second
	}
	s.runsFor, s.crashesOn, s.waits = 0, nil, annotations[manifest.Waits]
	durations := map[string]*time.Duration{manifest.Startup: &s.startup, manifest.Shutdown: &s.shutdown, manifest.RunsFor: &s.runsFor}
	for name, d := range durations {
		if text, ok := annotations[name]; ok {
			if *d, err = time.ParseDuration(text); err != nil {
				return fmt.Errorf("annotation %s needs a duration such as 30s: %w", name, err)
			}
		}
	}
	if text, ok := annotations[manifest.Crashes]; ok {
		if s.crashesOn, err = labels.Parse(text); err != nil {
			return fmt.Errorf("annotation %s needs a label selector: %w", manifest.Crashes, err)
		}
	}
	s.operator, err = readOperator(annotations)
	return err
}
