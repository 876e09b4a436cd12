package rollout

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// Selection is the pools of a request, before they are planned.
type Selection struct {
	Request
	// Groups are in the order of their waves and names.
	Groups  []Group
	leftOut Targets
}

// Group is the pools of one cluster, in the order of their turns.
type Group struct {
	Cluster *ops.Cluster
	Wave    int
	Pools   []string
}

// Among selects pools from the clusters, and sorts them into waves. The request must be valid.
func (r Request) Among(clusters []*ops.Cluster) (Selection, error) {
	r.Strategy.MaxParallel = cmp.Or(r.Strategy.MaxParallel, DefaultParallel)
	filter := ops.ParsePoolFilter(r.Select)
	if err := filter.Check(clusters); err != nil {
		return Selection{}, err
	}
	s, matches := Selection{Request: r}, filter.Matcher()
	var selected Targets
	for _, c := range clusters {
		if pools := r.poolsOf(c, matches); len(pools) > 0 {
			s.Groups = append(s.Groups, Group{c, r.waveOf(c.ID), pools})
		}
	}
	slices.SortFunc(s.Groups, func(a, b Group) int {
		x, y := a.Cluster.ID, b.Cluster.ID
		return cmp.Or(a.Wave-b.Wave, cmp.Compare(strings.ToLower(x.Name), strings.ToLower(y.Name)), cmp.Compare(x.Key(), y.Key()))
	})
	for _, g := range s.Groups {
		selected = append(selected, seq.Map(g.Pools, g.target)...)
	}
	if len(selected) == 0 {
		return Selection{}, errs.Invalidf("`akspool pools --filter` shows what a filter selects.", "%.200q selects no pool in %s", r.Select, txt.Plural(len(clusters), "cluster"))
	}
	excluded, err := selected.Excluded(r.Exclude)
	if err = cmp.Or(err, s.checkWaves(clusters)); err != nil {
		return Selection{}, err
	}
	s.leftOut = seq.Filter(selected, excluded.Has)
	for i, g := range s.Groups {
		s.Groups[i].Pools = seq.Filter(g.Pools, func(pool string) bool { return !excluded.Has(g.target(pool)) })
	}
	s.Groups = seq.Filter(s.Groups, func(g Group) bool { return len(g.Pools) > 0 })
	return s, nil
}

func (g Group) target(pool string) Target { return Target{g.Cluster.ID, pool} }

// poolsOf names the selected pools of a cluster. The temporary pool of a rotation stands for the pool that is rotated, if it
// was named or that pool is gone. Otherwise the filter has to select that pool itself.
func (r Request) poolsOf(c *ops.Cluster, matches func(*ops.Cluster, *ops.Pool) bool) []string {
	names := seq.Map(seq.Filter(r.Pools, func(t Target) bool { return t.Cluster.Is(c.ID) }), func(t Target) string { return strings.ToLower(t.Pool) })
	if len(r.Pools) == 0 {
		names = seq.Map(seq.Filter(c.Pools, func(p ops.Pool) bool { return matches(c, &p) }), func(p ops.Pool) string { return p.Name })
	}
	pools := r.halfRotated(c)
	for _, name := range names {
		if rotation, found := c.RotationOf(name); !found || rotation.Pool == name {
			pools = append(pools, name)
		} else if _, exists := c.Pool(rotation.Pool); !exists || len(r.Pools) > 0 {
			pools = append(pools, rotation.Pool)
		}
	}
	return seq.Distinct(pools)
}

// halfRotated names the pools that the filter may have selected before their rotation deleted them. Without them, a later
// wave would start ahead of theirs.
func (r Request) halfRotated(c *ops.Cluster) (names []string) {
	for _, rotation := range c.Rotations() {
		if heir := cmp.Or(rotation.TemporaryPool, rotation.FinalPool); len(r.Pools) == 0 && rotation.OriginalPool == nil && heir != nil {
			standIn := *heir
			standIn.Name = rotation.Pool
			if ops.ParsePoolFilter(r.Select).Matcher()(c, &standIn) || r.filterOfChanged().Matcher()(c, &standIn) {
				names = append(names, rotation.Pool)
			}
		}
	}
	return names
}

func (r Request) waveOf(id ops.ClusterID) int {
	if at := slices.IndexFunc(r.Waves, func(pattern string) bool { return id.Matches([]string{pattern}) }); at >= 0 {
		return at + 1
	}
	return len(r.Waves) + 1
}

// checkWaves refuses a wave without clusters, because a mistyped canary would put production first.
func (s Selection) checkWaves(clusters []*ops.Cluster) error {
	changed := s.filterOfChanged().Matcher()
	for i, pattern := range s.Waves {
		// The pools of a wave that has had its turn may no longer be selected.
		done := slices.ContainsFunc(s.Groups, func(g Group) bool { return g.Wave == i+1 })
		for _, c := range seq.Filter(clusters, func(c *ops.Cluster) bool { return !done && s.waveOf(c.ID) == i+1 }) {
			for _, name := range s.poolsOf(c, changed) {
				if pool, _ := c.Pool(name); pool.State != ops.Succeeded {
					return errs.Invalidf("Let its change finish first: `akspool why` says where it stands.", "--wave %.60q has no selected pool, and the change of %s is unfinished", pattern, Target{c.ID, name})
				}
				done = true
			}
		}
		if done {
			continue
		}
		if slices.ContainsFunc(s.Groups, func(g Group) bool { return g.Cluster.ID.Matches([]string{pattern}) }) {
			return errs.Invalidf("A cluster is in the first wave that matches it, so put the narrower pattern first.", "--wave %.60q matches only clusters of earlier waves", pattern)
		}
		names := seq.Distinct(seq.Map(s.Groups, func(g Group) string { return g.Cluster.ID.Name }))
		return errs.Invalidf(txt.Suggest(pattern, names), "--wave %.60q matches no cluster with a selected pool", pattern)
	}
	return nil
}

// sizeWord is free text that stands for a size, such as D8s_v3 or v3.
var sizeWord = regexp.MustCompile(`(?i)^standard_|(^|_)v\d$`)

// filterOfChanged selects the pools that the request's filter no longer selects once they have been changed.
func (r Request) filterOfChanged() ops.PoolFilter {
	filter, asked := ops.ParsePoolFilter(r.Select), r.Change.Edits.Spec()
	for member, value := range map[*[]string]string{
		&filter.Size: cmp.Or(r.ToSeries, asked.Text(props.VMSize)), &filter.Version: asked.Text(props.Version),
		&filter.OS: asked.Text(props.OSSKU), &filter.Mode: asked.Text(props.Mode),
	} {
		if len(*member) > 0 && value != "" {
			*member = []string{value}
		}
	}
	if size := cmp.Or(r.ToSeries, asked.Text(props.VMSize)); size != "" && slices.ContainsFunc(filter.Text, sizeWord.MatchString) {
		filter.Size, filter.Text = []string{size}, slices.DeleteFunc(filter.Text, sizeWord.MatchString)
	}
	return filter
}
