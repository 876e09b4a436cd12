//go:build conformance && unix

package peers

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"akspool/sim/kubeapi/manifest"
)

// awkward are tags that a shell, az or HCL would take for something other than text.
var awkward = map[string]any{
	"it's a key": `say "hi" to $HOME`, "template": "${var.x} %{ if } $$", "shell": "$(echo a) `echo b`; * \\n !", "equals": "a=b", "empty": "",
}

// misread are tags that az's own flag cannot carry.
var misread = map[string]any{"file": "@scenario/clusters.json", "-dash": `'"$`}

func tagFlags(tags map[string]any) []string {
	var flags []string
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		flags = append(flags, "--tags="+key+"="+tags[key].(string))
	}
	return flags
}

func words(line string, more ...string) []string { return append(strings.Fields(line), more...) }

// both makes a change twice: by running its export on one cluster, and with akspool on the other.
func (r *rig) both(change []string) {
	r.Helper()
	r.Write("export.sh", r.export("az", theirs, change...))
	r.Run("sh", "-x", "export.sh")
	r.apply(ours, change...)
	r.alike(change)
}

func TestExportedCommandsDoWhatAkspoolDoes(t *testing.T) {
	r := start(t)
	r.SetUpAz()
	r.AzLogin()
	r.both(words("add apps --node-count 2 --zones 1,2 --labels example.com/tier=web,bare= --node-taints a=b:NoSchedule,c=d:NoExecute", tagFlags(awkward)...))
	r.equal("the tags", r.pools(theirs)["apps"]["tags"], awkward)
	r.both(words("add odd --node-count 1 --node-taints bare:NoSchedule", tagFlags(misread)...))
	r.equal("the tags", r.pools(theirs)["odd"]["tags"], misread)
	for _, change := range [][]string{
		words("scale apps --node-count 3"),
		words("autoscale apps --min-count 3 --max-count 5"),
		words("autoscale apps --min-count 3 --max-count 7"),
		words("update apps --max-surge 33%", tagFlags(misread)...),
		words("update odd --labels a=b --node-taints a=b:NoSchedule", tagFlags(awkward)...),
		words("update odd --labels= --node-taints= --tags="),
		words("autoscale apps --off"),
		words("update odd --add-labels c=d --os-sku AzureLinux --enable-artifact-streaming"),
		words("add mixed --vm-sizes D2s_v5=1"),
		words("scale-profiles mixed --add-autoscaled-vm-sizes D4s_v5=1-2"),
		words("upgrade system --node-image-only --max-surge 2"), // az 2.45 crashes in every upgrade of a pool's version
		words("delete odd"),
	} {
		r.both(change)
	}

	// Kubernetes allows no such label, so it never gets as far as an export.
	refused := r.Try(binary, "update", theirs, "apps", "--labels", `a=it's "$x"`, "--export", "az")
	r.equal("the exit code for a label with quotes", refused.Code, 2)
}

func TestAnExportedRotationDrainsWithKubectl(t *testing.T) {
	r := start(t, manifest.Deployment("web", 4))
	r.SetUpAz()
	r.AzLogin()
	r.both(words("add apps --node-vm-size Standard_D2s_v5 --min-count 2 --max-count 4 --node-count 2 --labels tier=web", tagFlags(awkward)...))
	r.both(words("rotate apps --node-vm-size Standard_D4s_v5"))
	r.contains(r.Read("export.sh"), "kubectl drain")
	r.both(words("rotate apps --max-pods 60 --new-name next"))
	r.equal("the tags", r.pools(theirs)["next"]["tags"], awkward)
	r.equal("the harm done", r.Read("sim/harm.jsonl"), "")
}

const (
	network = "/subscriptions/" + subscription + "/resourceGroups/" + group + "/providers/Microsoft.Network"
	compute = "/subscriptions/" + subscription + "/resourceGroups/" + group + "/providers/Microsoft.Compute"
)

// settings give the optional fields of a new pool a value, by the name of the pool that tries them.
var settings = map[string]string{
	"basics": "--mode System --zones 1,2,3 --max-pods 40 --node-osdisk-size 64 --node-osdisk-type Managed --scale-down-mode Deallocate --max-surge 2",
	"spot":   "--priority Spot --eviction-policy Deallocate --spot-max-price 0.125",
	"secure": "--enable-encryption-at-host --enable-fips-image --enable-ultra-ssd --zones 1 --os-sku CBLMariner",
	"public": "--enable-node-public-ip --node-public-ip-prefix-id " + network + "/publicIPPrefixes/p",
	"placed": "--ppg " + compute + "/proximityPlacementGroups/p --host-group-id " + compute + "/hostGroups/h",
	"tuned": `--kubelet-config {"cpuManagerPolicy":"static","cpuCfsQuota":true,"podMaxPids":4096,"allowedUnsafeSysctls":["net.*"]} ` +
		`--linux-os-config {"transparentHugePageEnabled":"never","sysctls":{"vmMaxMapCount":262144,"netIpv4TcpkeepaliveIntvl":30}}`,
	"upgrade": "--upgrade-drain-timeout 20 --node-soak-duration 5 --undrainable-node-behavior Cordon --max-surge 1",
	"boot":    "--enable-secure-boot --enable-vtpm",
	"linux":   "--os-sku AzureLinux",
	"ports":   "--allowed-host-ports 443/tcp,4000-5000/udp --asg-ids " + network + "/applicationSecurityGroups/a",
	"nosurge": "--max-unavailable 1",
	"booked":  "--crg-id " + compute + "/capacityReservationGroups/c",
}

func TestAzTakesEveryExportedFlagThatIsNotMarked(t *testing.T) {
	r := start(t)
	r.SetUpAz()
	r.AzLogin()
	for _, pool := range slices.Sorted(maps.Keys(settings)) {
		change := words("add " + pool + " --node-count 1 " + settings[pool])
		script := r.export("az", theirs, change...)
		_, rest, marked := strings.Cut(script, "does not have it: ")
		if !marked {
			r.both(change)
			continue
		}
		// az is asked by trying, as its --help looks for updates.
		unchecked, _, _ := strings.Cut(rest, "\n")
		r.contains(r.Try("sh", "-c", script).Errors, strings.Fields(unchecked)...)
	}
}

func TestExportedCommandsTakeAndDeleteASnapshot(t *testing.T) {
	r := start(t)
	r.SetUpAz()
	r.AzLogin()
	run := func(change ...string) string {
		r.Run("sh", "-c", r.export("az", theirs, change...))
		return r.Run(binary, "snapshots", theirs, "-o", "json")
	}
	r.contains(run(words("create-snapshot system --name kept", tagFlags(misread)...)...), "agentPools/system", "@scenario/clusters.json")
	r.equal("the snapshots after a deletion", strings.TrimSpace(run(words("delete-snapshot kept")...)), "[]")
}
