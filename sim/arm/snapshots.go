package arm

import (
	"cmp"
	"encoding/json"
	"net/http"
	"path"
	"slices"
	"strings"
)

// Pool snapshots follow https://learn.microsoft.com/rest/api/aks/snapshots and https://learn.microsoft.com/azure/aks/node-pool-snapshot
const (
	atSnapshot  = atGroup + aks + "/snapshots/{snapshot}"
	onSnapshots = "Microsoft.ContainerService/snapshots/"
)

func init() {
	serveRoutes(
		route{"GET " + atGroup, "", limit{}, (*Azure).getGroup},
		route{"GET " + atSubscription + aks + "/snapshots", onSnapshots + "read", otherCalls, (*Azure).listSnapshots},
		route{"GET " + atGroup + aks + "/snapshots", onSnapshots + "read", otherCalls, (*Azure).listSnapshots},
		route{"GET " + atSnapshot, onSnapshots + "read", otherCalls, (*Azure).getSnapshot},
		route{"PUT " + atSnapshot, onSnapshots + "write", otherCalls, (*Azure).putSnapshot},
		route{"PATCH " + atSnapshot, onSnapshots + "write", otherCalls, (*Azure).tagSnapshot},
		route{"DELETE " + atSnapshot, onSnapshots + "delete", otherCalls, (*Azure).deleteSnapshot},
	)
}

// Snapshot is a record of a pool's version and node image.
type Snapshot struct {
	ID      string            `yaml:"id"`
	Pool    string            `yaml:"pool"` // the resource ID of the pool that it was taken of
	Region  string            `yaml:"region"`
	Version string            `yaml:"version"`
	Image   string            `yaml:"image"`
	OSSKU   string            `yaml:"osSKU"`
	Size    string            `yaml:"size"`
	FIPS    bool              `yaml:"fips"`
	Tags    map[string]string `yaml:"tags"`
}

func (p *pool) snapshot(id string) Snapshot {
	s := p.spec
	return Snapshot{ID: id, Pool: p.id(), Region: p.cluster.region, Version: s.CurrentOrchestratorVersion, Image: s.NodeImageVersion, OSSKU: s.OSSKU, Size: s.VMSize, FIPS: s.EnableFIPS}
}

func (s Snapshot) json() json.RawMessage {
	return object{
		"id": encode(s.ID), "name": encode(path.Base(s.ID)), "type": encode("Microsoft.ContainerService/Snapshots"), "location": encode(s.Region), "tags": encode(s.Tags),
		"properties": object{
			"creationData": object{"sourceResourceId": encode(s.Pool)}.json(), "snapshotType": encode("NodePool"),
			"kubernetesVersion": encode(s.Version), "nodeImageVersion": encode(s.Image), "vmSize": encode(s.Size), "enableFIPS": encode(s.FIPS),
			"osType": encode(either(strings.HasPrefix(s.OSSKU, "Windows"), "Windows", "Linux")), "osSku": encode(s.OSSKU),
		}.json(),
	}.json()
}

func (a *Azure) snapshot(id string) (Snapshot, *refusal) {
	at := slices.IndexFunc(a.settings.Snapshots, func(s Snapshot) bool { return strings.EqualFold(s.ID, id) })
	if at < 0 {
		return Snapshot{}, refuse(http.StatusNotFound, "ResourceNotFound", "The Resource '%s%s' was not found.", onSnapshots, path.Base(id)).byARM()
	}
	return a.settings.Snapshots[at], nil
}

// replaceSnapshot makes a new list, because the old one may be the scenario's.
func (a *Azure) replaceSnapshot(id string, with ...Snapshot) {
	others := slices.DeleteFunc(slices.Clone(a.settings.Snapshots), func(s Snapshot) bool { return strings.EqualFold(s.ID, id) })
	a.settings.Snapshots = append(others, with...)
}

// assumeSnapshot creates the snapshot that a pool of the scenario was made from.
func (a *Azure) assumeSnapshot(p *pool) {
	if id := p.spec.CreationData.SourceResourceID; id != "" {
		if _, missing := a.snapshot(id); missing != nil {
			a.replaceSnapshot(id, p.snapshot(id))
		}
	}
}

// imageFor is the image that new nodes of a pool get: that of its snapshot, or else the latest.
func (a *Azure) imageFor(s poolSpec, sameVersion bool) (string, *refusal) {
	if s.CreationData.SourceResourceID == "" {
		return a.latestImage(s), nil
	}
	snapshot, missing := a.snapshot(s.CreationData.SourceResourceID)
	switch {
	case missing != nil:
		return "", invalid("creationData", "The snapshot %s was not found.", s.CreationData.SourceResourceID)
	case family(snapshot.Size) != family(s.VMSize) || snapshot.OSSKU != s.OSSKU || snapshot.FIPS != s.EnableFIPS || sameVersion && snapshot.Version != s.CurrentOrchestratorVersion:
		return "", invalid("creationData", "The pool does not have the VM family, the OS, the FIPS setting and the version of snapshot %s.", path.Base(snapshot.ID))
	}
	return snapshot.Image, nil
}

func (a *Azure) listSnapshots(r *request) (reply, *refusal) {
	scope, _, _ := strings.Cut(r.URL.Path, aks)
	listed := slices.DeleteFunc(slices.Clone(a.settings.Snapshots), func(s Snapshot) bool { return !within(s.ID, scope) })
	return paged(a, r, listed, Snapshot.json), nil
}

func (a *Azure) getSnapshot(r *request) (reply, *refusal) {
	s, missing := a.snapshot(r.URL.Path)
	return reply{body: s.json()}, missing
}

type snapshotRequest struct {
	Tags       map[string]string
	Properties struct {
		CreationData struct{ SourceResourceID string }
	}
}

func (a *Azure) putSnapshot(r *request) (reply, *refusal) {
	var body snapshotRequest
	_ = json.Unmarshal(r.body, &body) // without a source, it is refused below
	source := body.Properties.CreationData.SourceResourceID
	c := a.byID[strings.ToLower(path.Dir(path.Dir(source)))]
	if c == nil || c.pool(path.Base(source)) == nil || c.pool(path.Base(source)).spec.Type != scaleSetType {
		return reply{}, invalid("creationData", "The source %q is not an agent pool of scale sets.", source)
	}
	s := c.pool(path.Base(source)).snapshot(r.spelled)
	s.Tags = body.Tags
	a.replaceSnapshot(s.ID, s)
	return reply{status: http.StatusCreated, body: s.json()}, nil
}

func (a *Azure) tagSnapshot(r *request) (reply, *refusal) {
	var body snapshotRequest
	s, refused := a.snapshot(r.URL.Path)
	if json.Unmarshal(r.body, &body) != nil {
		refused = cmp.Or(refused, badRequest("InvalidRequestContent", "The request content is not an object with tags.").byARM())
	}
	if refused != nil {
		return reply{}, refused
	}
	s.Tags = body.Tags
	a.replaceSnapshot(s.ID, s)
	return reply{body: s.json()}, nil
}

func (a *Azure) deleteSnapshot(r *request) (reply, *refusal) {
	_, missing := a.snapshot(r.URL.Path)
	a.replaceSnapshot(r.URL.Path)
	return reply{status: either(missing == nil, http.StatusOK, http.StatusNoContent)}, nil
}

// getGroup is served because az reads a snapshot's resource group before it creates the snapshot.
func (a *Azure) getGroup(r *request) (reply, *refusal) {
	group := r.PathValue("group")
	at := slices.IndexFunc(a.clusters, func(c *cluster) bool { return matches(r.subscription(), c.subscription) && matches(group, c.group) })
	if at < 0 {
		return reply{}, refuse(http.StatusNotFound, "ResourceGroupNotFound", "Resource group '%s' could not be found.", group).byARM()
	}
	return reply{body: object{"id": encode(r.spelled), "name": encode(a.clusters[at].group), "location": encode(a.clusters[at].region)}.json()}, nil
}
