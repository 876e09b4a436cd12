package demo

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	m "akspool/sim/kubeapi/manifest"
	"akspool/sim/link"
)

const (
	spotKey     = "kubernetes.azure.com/scalesetpriority"
	workloadKey = "workload"
)

var linux = m.Selects(corev1.LabelOSStable, "linux")

// on picks the pools that host a workload, or any Linux node if it is empty.
func on(workload string) m.Option {
	if workload == "" {
		return linux
	}
	return m.Selects(workloadKey, workload)
}

func addOns() string {
	addOn := func(name, cpu, memory string) string {
		return m.Deployment("kube-system/"+name, 2, m.Requests(cpu, memory), m.Selects(link.ModeLabel, "system"), m.Tolerates("CriticalAddonsOnly")) +
			m.MinAvailable("kube-system/"+name, 1)
	}
	return addOn("coredns", "100m", "70Mi") + addOn("metrics-server", "150m", "130Mi") + addOn("konnectivity-agent", "20m", "20Mi") +
		m.DaemonSet("kube-system/kube-proxy", linux, m.Requests("100m", "0")) +
		m.DaemonSet("kube-system/csi-azuredisk-node", linux, m.Requests("30m", "60Mi")) +
		m.DaemonSet("kube-system/cloud-node-manager", m.Requests("50m", "50Mi"))
}

// service is a Deployment with a budget that lets a third of it move at once. Its pods are slow enough to be watched
// moving at the demo's speed, and the larger ones start later, so that they arrive one after another.
func service(name, workload string, replicas int, cpu, memory string) string {
	request := resource.MustParse(cpu)
	startup := min(time.Duration(request.MilliValue())*150*time.Millisecond, 75*time.Second)
	return m.Deployment(name, replicas, on(workload), m.Requests(cpu, memory), m.StartsIn(startup), m.Annotated(m.Shutdown, "20s")) +
		m.MaxUnavailable(name, max(1, replicas/3))
}

// unmovable has one replica, and a budget that requires it.
func unmovable(name, workload string) string {
	return m.Deployment(name, 1, on(workload), m.Requests("250m", "512Mi")) + m.MinAvailable(name, 1)
}

// shop keeps four nodes of four cores more than half full at a scale of 6, so that their autoscaler leaves them be.
func shop(scale int) string {
	return service("shop/storefront", "apps", scale+2, "500m", "1Gi") +
		service("shop/checkout", "apps", 4, "500m", "1536Mi") +
		service("shop/catalog", "apps", 4, "400m", "2Gi") +
		service("shop/cart", "apps", 4, "250m", "512Mi") +
		service("ingress/nginx", "apps", 4, "200m", "256Mi")
}

func backOffice(region string) string {
	return service("orders/fulfilment", "workers", 6, "1", "3Gi") +
		service("orders/mailer", "workers", 3, "500m", "1Gi") +
		m.CronJob("orders/nightly-export", on("workers")) +
		database("shop/postgres", region, "2", "16Gi") +
		m.Deployment("shop/recommender", 2, on("gpu"), m.Tolerates("sku"), m.GPUs(1), m.Requests("2", "12Gi"), m.StartsIn(30*time.Second)) +
		m.MaxUnavailable("shop/recommender", 1) +
		m.Deployment("orders/invoicing", 3, m.Selects(corev1.LabelOSStable, "windows"), m.Requests("1", "2Gi"), m.StartsIn(45*time.Second)) +
		m.MaxUnavailable("orders/invoicing", 1) +
		thumbnails()
}

// database has a replica, with its disk, in each zone.
func database(name, region, cpu, memory string) string {
	zones := []string{region + "-1", region + "-2", region + "-3"}
	return m.StatefulSet(name, zones, on("data"), m.Tolerates(workloadKey), m.Requests(cpu, memory), m.StartsIn(20*time.Second)) +
		m.MaxUnavailable(name, 1)
}

// surge is a Deployment whose load rises and falls, so that an autoscaler has work.
func surge(name, workload string, replicas int, load string) string {
	return m.Fluctuating(name, replicas, load, on(workload), m.Requests("1", "2Gi"))
}

func thumbnails() string {
	return m.Fluctuating("media/thumbnails", 9, "15,21,12,6,3,3,9 every 7m", m.Selects(spotKey, "spot"), m.Tolerates(spotKey), m.Requests("2", "4Gi"))
}

func training() string {
	gpu := []m.Option{on("gpu"), m.Tolerates("sku"), m.GPUs(1), m.Requests("16", "160Gi")}
	return m.Job("ml/train-ranker", gpu...) + m.Job("ml/train-forecast", gpu...)
}
