package link_test

import (
	"strings"
	"testing"
	"time"

	"akspool/sim/link"
)

// The memory is that of published nodes, and the CPU that of https://learn.microsoft.com/azure/aks/node-resource-reservations
func TestAllocatableIsThatOfRealNodes(t *testing.T) {
	for _, c := range []struct {
		cores, memoryMiB               int
		version, cpu, capacity, memory string
	}{
		{4, 4096, "1.28.9", "3860m", "3931Mi", "2157Mi"},
		{2, 8192, "1.33.5", "1900m", "7939Mi", "5791Mi"},
		{64, 32768, "1.33.5", "63260m", "32090Mi", "29740Mi"},
	} {
		pool := link.Pool{MaxPods: 110, Version: c.version, Size: link.Size{VCPUs: c.cores, MemoryMiB: c.memoryMiB}}
		got := link.Cluster{}.Node(pool, link.Machine{}, time.Now()).Status
		if got.Allocatable.Cpu().String() != c.cpu || got.Capacity.Memory().String() != c.capacity || got.Allocatable.Memory().String() != c.memory {
			t.Errorf("%+v: got %s, %s and %s", c, got.Allocatable.Cpu(), got.Capacity.Memory(), got.Allocatable.Memory())
		}
	}
}

func TestLabelsFollowTheMachineUntilItIsReimaged(t *testing.T) {
	pool := link.Pool{OSSKU: "Ubuntu", Version: "1.35.1", Size: link.Size{VCPUs: 2, MemoryMiB: 8192}}
	for m, want := range map[link.Machine]string{
		{}:                                "Ubuntu Ubuntu Ubuntu2404  2 8192 regular",
		{Version: "1.34.2"}:               "Ubuntu Ubuntu Ubuntu2204  2 8192 regular",
		{OSSKU: "Ubuntu2204", FIPS: true}: "Ubuntu Ubuntu2204 Ubuntu2204 true 2 8192 regular",
		{OSSKU: "AzureLinux"}:             "AzureLinux AzureLinux AzureLinux3  2 8192 regular",
	} {
		labels := link.Cluster{}.Node(pool, m, time.Now()).Labels
		var got []string
		for _, key := range []string{"os-sku", "os-sku-requested", "os-sku-effective", "fips_enabled", "sku-cpu", "sku-memory", "priority"} {
			got = append(got, labels["kubernetes.azure.com/"+key])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestANodeJoinsTurnsReadyAndAdvertisesGPUsInTurn(t *testing.T) {
	now, pool := time.Now(), link.Pool{Size: link.Size{GPUs: 1}}
	m := link.Machine{JoinsAt: now.Add(time.Minute), ReadyAt: now.Add(2 * time.Minute), GPUsAt: now.Add(8 * time.Minute)}
	for _, want := range [][3]bool{{}, {true}, {true, true}, {true, true, true}} {
		_, gpus := link.Cluster{}.Node(pool, m, now).Status.Allocatable[link.GPU]
		if got := [3]bool{m.Joined(now), m.Ready(now), gpus}; got != want {
			t.Errorf("joined, ready, GPUs: got %v, want %v", got, want)
		}
		now = m.NextChange(now)
	}
	if !now.IsZero() {
		t.Errorf("another change is expected at %v", now)
	}
}
