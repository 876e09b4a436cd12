package arm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"akspool/sim/link"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/util/intstr"
)

func init() {
	serveRoutes(route{"GET " + atCluster + "/availableagentpoolversions", onClusters + "availableAgentPoolVersions/read", otherCalls, onCluster(listPoolVersions)})
}

// usedVersion is an entry of recentlyUsedVersions.
type usedVersion struct {
	Version string    `json:"orchestratorVersion"`
	Image   string    `json:"nodeImageVersion"`
	Until   time.Time `json:"timestamp"`
}

// https://learn.microsoft.com/rest/api/aks/agent-pools/get-upgrade-profile
func getUpgradeProfile(p *pool, _ *request) (reply, *refusal) {
	var upgrades []json.RawMessage
	for _, v := range p.offeredUpgrades() {
		if newer(v, p.spec.CurrentOrchestratorVersion) {
			upgrades = append(upgrades, object{"kubernetesVersion": encode(v)}.json())
		}
	}
	return reply{body: object{
		"id": encode(p.id() + "/upgradeProfiles/default"), "name": encode("default"), "type": encode(onPools + "upgradeProfiles"),
		"properties": object{
			"kubernetesVersion": encode(p.spec.CurrentOrchestratorVersion), "osType": encode(p.spec.OSType),
			"latestNodeImageVersion": encode(p.cluster.azure.latestImage(p.spec)), "upgrades": array(upgrades),
			"recentlyUsedVersions": encode(p.recentlyUsed()),
		}.json(),
	}.json()}, nil
}

// https://learn.microsoft.com/rest/api/aks/agent-pools/get-available-agent-pool-versions
func listPoolVersions(c *cluster, _ *request) (reply, *refusal) {
	var versions []json.RawMessage
	exact, _ := c.exact()
	for _, v := range either(len(exact.Versions) > 0, exact.Versions, c.offeredVersions(c.runningVersions()...)) {
		versions = append(versions, object{"kubernetesVersion": encode(v)}.json())
	}
	return reply{body: object{
		"id": encode(c.id + "/availableagentpoolversions"), "name": encode("default"), "properties": object{"agentPoolVersions": array(versions)}.json(),
	}.json()}, nil
}

// recentlyUsed is kept for seven days: https://learn.microsoft.com/azure/aks/roll-back-node-pool-version
func (p *pool) recentlyUsed() []usedVersion {
	if p.earlier == nil || time.Since(p.earlier.Until) > p.cluster.azure.realTime(7*24*time.Hour) {
		return []usedVersion{}
	}
	return []usedVersion{*p.earlier}
}

// rollsBack reports whether a request that names an image asks for another than the pool has, or for an older version.
func (p *pool) rollsBack(s poolSpec, image string) bool {
	return image != "" && (image != p.spec.NodeImageVersion || newer(p.spec.CurrentOrchestratorVersion, s.CurrentOrchestratorVersion))
}

func (p *pool) checkRollback(s poolSpec, image string) *refusal {
	used := p.recentlyUsed()
	switch channel := gjson.GetBytes(p.cluster.properties["autoUpgradeProfile"], "upgradeChannel").Str; {
	case channel != "" && channel != "none":
		return badRequest("OperationNotAllowed", "A rollback is not allowed while the cluster has an automatic upgrade channel.")
	case len(used) == 0 || used[0].Image != image || used[0].Version != s.CurrentOrchestratorVersion:
		return invalid("nodeImageVersion", "Only a recently used version and image can be rolled back to.")
	case strings.Split(image, "-")[0] != strings.Split(s.nodeImage(p.cluster.azure.images.latest), "-")[0]:
		return invalid("nodeImageVersion", "The image %s is of another OS SKU.", image)
	}
	return nil
}

// reimages reports whether a change puts the pool in the state Upgrading. An OS SKU that means the same release does not:
// https://learn.microsoft.com/azure/aks/upgrade-os-version, https://learn.microsoft.com/azure/aks/localdns-custom
func (p *pool) reimages(next object, s poolSpec) bool {
	before, after := p.properties.json(), next.json()
	changed := func(path string) bool {
		a, b := []byte(gjson.GetBytes(before, path).Raw), []byte(gjson.GetBytes(after, path).Raw)
		return canonical(a) != canonical(b) && (!blank(a) || !blank(b))
	}
	leavesOldFIPS := s.OSSKU != p.spec.OSSKU && strings.HasPrefix(p.spec.NodeImageVersion, "AKSUbuntu-2004")
	return s.CurrentOrchestratorVersion != p.spec.CurrentOrchestratorVersion || s.osRelease() != p.spec.osRelease() || leavesOldFIPS || slices.ContainsFunc([]string{
		"enableFIPS", "securityProfile.enableVTPM", "securityProfile.enableSecureBoot", "artifactStreamingProfile.enabled",
		"localDNSProfile.mode", "localDNSProfile.vnetDNSOverrides", "localDNSProfile.kubeDNSOverrides",
	}, changed)
}

// beginUpgrade notes what the pool ran, and that every machine is yet to be reimaged.
func (p *pool) beginUpgrade(next object, image string) {
	if !p.outdated() { // after a failure, the way back is still to the version from before it
		p.earlier = &usedVersion{p.spec.CurrentOrchestratorVersion, p.spec.NodeImageVersion, time.Now().UTC()}
	}
	p.toReimage = p.machineNames()
	set(next, "nodeImageVersion", image)
}

// outdated reports whether an upgrade stopped short.
func (p *pool) outdated() bool { return slices.ContainsFunc(p.machines, p.awaitsReimage) }

func (p *pool) awaitsReimage(m link.Machine) bool {
	return !m.Deallocated && (slices.Contains(p.toReimage, m.Name) || m.Version != p.spec.CurrentOrchestratorVersion || m.Image != p.spec.NodeImageVersion)
}

func upgradeImage(p *pool, r *request) (reply, *refusal) {
	if refused := cmp.Or(p.cluster.admit(p), p.checkSurge(p.spec)); refused != nil {
		return reply{}, refused
	}
	spec := p.spec
	spec.CreationData.SourceResourceID = r.Header.Get("AKSSnapshotId")
	image, refused := p.cluster.azure.imageFor(spec, false)
	if refused != nil {
		return reply{}, refused
	}
	p.beginUpgrade(p.properties, image)
	if delete(p.properties, "creationData"); spec.CreationData.SourceResourceID != "" {
		p.properties["creationData"] = object{"sourceResourceId": encode(spec.CreationData.SourceResourceID)}.json()
	}
	op := p.start(Upgrade, "UpgradingNodeImageVersion", (*operation).reimage)
	return op.accepted(r, http.StatusAccepted, p.json()), nil
}

// share reads a number of nodes, or a percentage of them, which is rounded up.
func share(text string, nodes int) int {
	amount := intstr.Parse(text)
	n, _ := intstr.GetScaledValueFromIntOrPercent(&amount, nodes, true) // what is not a number counts as 0
	return min(n, nodes)
}

// surge follows https://learn.microsoft.com/azure/aks/upgrade-aks-node-pools-rolling
func (s poolSpec) surge(nodes int) int {
	settings := s.UpgradeSettings
	if s.spot() || settings.MaxSurge == "" && share(settings.MaxUnavailable, 1) > 0 {
		return 0
	}
	return share(cmp.Or(settings.MaxSurge, "10%"), nodes)
}

func checkUpgradeSettings(s poolSpec) *refusal {
	switch unavailable := share(s.UpgradeSettings.MaxUnavailable, 1) > 0; {
	case unavailable && (s.system() || s.spot()):
		return invalid("upgradeSettings.maxUnavailable", "System and spot pools cannot set maxUnavailable.")
	case !unavailable && !s.spot() && s.surge(1) == 0:
		return invalid("upgradeSettings.maxSurge", "maxSurge and maxUnavailable cannot both be 0.")
	}
	return nil
}

func (p *pool) checkSurge(s poolSpec) *refusal {
	extra := s.surge(s.nodes())
	switch {
	case s.nodes()+extra > maxPoolNodes:
		return invalid("upgradeSettings.maxSurge", "The count and the surge cannot exceed %d nodes together.", maxPoolNodes)
	case s.Type == virtualMachinesType || len(p.machines) == 0:
		return nil
	}
	if refused := p.cluster.portShortage(p.cluster.total(p, s, poolSpec.nodesWithPorts)); refused != nil {
		return refused
	}
	s.Count += extra
	if short := p.cluster.quotaShortage(p, s); short != nil {
		return short.refusal(p.cluster.region)
	}
	return cmp.Or(p.cluster.checkAddresses(p, s), p.cluster.checkOverlay(p, s))
}

// reimage renews the machines a batch at a time, behind the surge nodes.
func (op *operation) reimage() *link.Error {
	p := op.pool
	var names []string
	for _, m := range p.machines {
		if p.awaitsReimage(m) {
			names = append(names, m.Name)
		}
	}
	if len(names) == 0 {
		return op.converge("UpgradingAgentPool", addTime)
	}
	first, surge := p.spec.groups()[0], min(p.spec.surge(p.spec.nodes()), len(names))
	if first.Count += surge; first.Count > p.live(first.Size) {
		if err := op.grow("CreatingSurgeNodes", addTime, []group{first}); err != nil {
			return err
		}
		if err := op.awaitReady(p.machineNames()); err != nil {
			return err
		}
	}
	done := 0
	for batch := range slices.Chunk(names, cmp.Or(surge, share(p.spec.UpgradeSettings.MaxUnavailable, p.spec.nodes()), 1)) {
		op.status = fmt.Sprintf("UpgradingAgentPool: %d/%d nodes completed", done, len(names))
		if err := op.drained(batch, op.drainTimeout(), "UpgradeFailed", func() *link.Error { return op.renew(batch) }); err != nil {
			return err
		}
		done += len(batch)
	}
	return op.converge("UpgradingAgentPool", addTime)
}

func (op *operation) renew(names []string) *link.Error {
	p := op.pool
	if soak := p.spec.UpgradeSettings.NodeSoakDurationInMinutes; soak > 0 {
		if err := op.wait(time.Duration(soak) * time.Minute); err != nil {
			return err
		}
	}
	for i := range p.machines {
		if m := &p.machines[i]; slices.Contains(names, m.Name) {
			m.Version, m.Image = p.spec.CurrentOrchestratorVersion, p.spec.NodeImageVersion
			p.boot(m, time.Now().Add(p.cluster.azure.realTime(reimageTime)))
		}
	}
	p.toReimage = slices.DeleteFunc(p.toReimage, func(name string) bool { return slices.Contains(names, name) })
	p.cluster.changed()
	return op.awaitReady(names)
}

func (op *operation) awaitReady(names []string) *link.Error {
	var last time.Time
	for _, m := range op.pool.machines {
		if slices.Contains(names, m.Name) && m.ReadyAt.After(last) {
			last = m.ReadyAt
		}
	}
	_, interrupted := await(op, time.After(time.Until(last)))
	return interrupted
}
