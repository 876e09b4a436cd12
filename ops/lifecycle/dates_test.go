package lifecycle

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func TestEveryEntryHasItsDatesAndItsSource(t *testing.T) {
	f := dates()
	inOrder := func(what, source string, days ...string) {
		if !strings.HasPrefix(source, "https://") || !slices.IsSorted(days) || slices.ContainsFunc(days, func(d string) bool { return day(d).IsZero() }) {
			t.Errorf("%s has the dates %q and the source %q", what, days, source)
		}
	}
	inOrder("the file", f.NodeImages.Source, f.Checked)
	inOrder("forced upgrades", f.ForcedUpgrades.Source, f.ForcedUpgrades.From)
	for i, m := range f.Kubernetes.Minors {
		inOrder(m.Minor, f.Kubernetes.Source, f.Kubernetes.Minors[max(0, i-1)].Ends, m.Ends, m.LongTermEnds)
	}
	for _, s := range f.Systems {
		if inOrder(s.Name, s.Source, s.Ends, s.Removed); s.Image == nil || len(s.Successors) == 0 || s.Advice == "" {
			t.Errorf("%s is incomplete", s.Name)
		}
	}
	for _, s := range f.VirtualMachines.Series {
		inOrder(s.Name, f.VirtualMachines.Source, s.Retires)
	}
}

func TestAnImagesNameGivesItsDateAndItsSystem(t *testing.T) {
	for name, want := range map[string][2]string{
		"AKSUbuntu-2204gen2containerd-202405.27.0":            {"2024-05-27", "Ubuntu 22.04"},
		"AKSUbuntu-2204gen2containerd-202410.27.0-2024.12.01": {"2024-12-01", "Ubuntu 22.04"},
		"AKSUbuntu-2404gen2containerd-202611.03.12":           {"2026-11-03", ""},
		"AKSUbuntu-2004gen2fipscontainerd-202501.05.0":        {"2025-01-05", "Ubuntu 20.04"},
		"AKSUbuntu-1804gen2gpucontainerd-2022.11.02":          {"2022-11-02", "Ubuntu 18.04 or older"},
		"AKSAzureLinux-V3gen2-202508.06.0":                    {"2025-08-06", ""},
		"AKSAzureLinux-V2gen2-202502.26.0":                    {"2025-02-26", "Azure Linux 2.0"},
		"AKSCBLMariner-V2gen2-202304.10.0":                    {"2023-04-10", "Azure Linux 2.0"},
		"AKSAzureLinux-OSGuardV3gen2fipsTL-202512.18.0":       {"2025-12-18", "Azure Linux with OS Guard"},
		"AKSWindows-2022-containerd-20348.1787.230614":        {"2023-06-14", "Windows Server 2022"},
		"AKSWindows-23H2-gen2-25398.1425.250214":              {"2025-02-14", "Windows Server Annual Channel"},
		"AKSWindows-2025-gen2-26100.4946.250823":              {"2025-08-23", ""},
		"AKSUbuntu-2404gen2containerd-202613.45.0":            {},
		"custom": {},
		"":       {},
	} {
		if got := [2]string{ImageDate(name), OfImage(name).Name}; got != want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestAForcedUpgradeFollowsTheGracePeriodAndNotBeforeTheRollout(t *testing.T) {
	for ends, want := range map[string]string{"": "2027-06-01", "2026-11-30": "2027-06-01", "2027-06-30": "2027-08-30"} {
		if got := ForcedUpgrade(ends); got != want {
			t.Errorf("after %q: got %s", ends, got)
		}
	}
}

func TestADateLastsUntilMidnightInUTC(t *testing.T) {
	for offset, want := range map[time.Duration]int{-time.Second: 1, 0: 0, 24*time.Hour - time.Second: 0, 24 * time.Hour: -1} {
		if got := DaysUntil("2027-03-31", day("2027-03-31").Add(offset).In(time.FixedZone("", 9*3600))); got != want {
			t.Errorf("at %v: got %d", offset, got)
		}
	}
}
