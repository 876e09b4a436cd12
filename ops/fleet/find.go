package fleet

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ops/watch"
)

// How long the other subscriptions may take to show another cluster of the same name, once a cluster is found.
const (
	graceToWrite = 20 * time.Second
	graceToLook  = 2 * time.Second
)

// Find resolves a name, GROUP/NAME or resource ID to a cluster, read just now. It fails if a subscription that
// did not answer might hold another of that name.
func (f *Finder) Find(ctx context.Context, reference string) (ops.Cluster, error) {
	cluster, doubt, err := f.find(ctx, reference, graceToWrite)
	if err == nil && doubt != nil {
		return ops.Cluster{}, errs.Errorf(errs.Transient, "%q may be ambiguous, because %s", reference, doubt.Summary()).
			WithFix("Pass --subscription %s, or name the cluster as %s.", cluster.ID.Subscription, cluster.ID)
	}
	return cluster, err
}

// FindToLook is Find for commands that write nothing: a slow or failing subscription does not hold it up.
func (f *Finder) FindToLook(ctx context.Context, reference string) (ops.Cluster, error) {
	cluster, _, err := f.find(ctx, reference, graceToLook)
	return cluster, err
}

func (f *Finder) find(ctx context.Context, reference string, grace time.Duration) (cluster ops.Cluster, doubt *errs.Error, err error) {
	target, err := parseReference(reference)
	if err != nil {
		return cluster, nil, err
	}
	if target.Subscription != "" {
		if cluster, err = f.Read(ctx, target); errs.Is(err, errs.NotFound) {
			err = errs.Errorf(errs.Invalid, "there is no cluster %s", target).WithFix("`akspool clusters` lists those that you can see.")
		}
		return cluster, nil, err
	}
	subscriptions, err := f.Subscriptions(ctx)
	if err != nil {
		return cluster, nil, err
	}
	s := &search{Finder: f, target: target, subscriptions: watch.Enabled(subscriptions), grace: grace}
	if s.ask(ctx); len(s.found) == 0 {
		s.list(ctx)
	}
	switch {
	case ctx.Err() != nil:
		return cluster, nil, ctx.Err()
	case len(s.found) == 0:
		return cluster, nil, s.missing(reference)
	case len(s.found) > 1:
		return cluster, nil, s.ambiguous(ctx, reference)
	}
	if cluster = s.found[0]; cluster.Partial {
		cluster, err = f.Read(ctx, cluster.ID)
		return cluster, s.unanswered, err
	}
	cluster.SubscriptionName = f.subscriptionName(ctx, cluster.ID.Subscription)
	return cluster, s.unanswered, nil
}

// parseReference leaves empty the parts that the reference does not give.
func parseReference(reference string) (ops.ClusterID, error) {
	reference = strings.TrimSpace(reference)
	parts := strings.Split(reference, "/")
	switch {
	case len(parts) > 3:
		return ops.ParseClusterID(reference)
	case len(parts) == 3 || slices.Contains(parts, ""):
		return ops.ClusterID{}, errs.Errorf(errs.Invalid, "%q does not name a cluster", reference).
			WithFix("Give its name, GROUP/NAME or resource ID.")
	case len(parts) == 2:
		return ops.ClusterID{Group: parts[0], Name: parts[1]}, nil
	}
	return ops.ClusterID{Name: reference}, nil
}

// search looks for a name in several subscriptions.
type search struct {
	*Finder
	target        ops.ClusterID
	subscriptions []string
	grace         time.Duration

	mu         sync.Mutex
	found      []ops.Cluster // never Lagging
	others     []string      // the names of other clusters, for suggestions
	unanswered *errs.Error   // why a subscription could not be searched
	denied     *errs.Error
}

func (s *search) wants(id ops.ClusterID) bool {
	return strings.EqualFold(id.Name, s.target.Name) && (s.target.Group == "" || strings.EqualFold(id.Group, s.target.Group))
}

// ask reads only the likely clusters: those that Resource Graph names, or GROUP/NAME in each subscription.
func (s *search) ask(ctx context.Context) {
	var likely []ops.ClusterID
	if len(s.subscriptions) >= watch.GraphFrom {
		_, err := watch.Query(ctx, s.azure, s.subscriptions, s.target.Name, func(rows []ops.Cluster) {
			for _, row := range rows {
				if s.wants(row.ID) {
					likely = append(likely, row.ID)
				}
			}
		})
		if err != nil {
			return
		}
	} else if s.target.Group != "" {
		for _, subscription := range s.subscriptions {
			likely = append(likely, ops.ClusterID{Subscription: subscription, Group: s.target.Group, Name: s.target.Name})
		}
	}
	s.each(ctx, likely, func(ctx context.Context, id ops.ClusterID, page func([]ops.Cluster)) error {
		cluster, err := s.azure.Cluster(ctx, id)
		if err == nil {
			page([]ops.Cluster{cluster})
		}
		return err
	})
}

func (s *search) list(ctx context.Context) {
	places := seq.Map(s.subscriptions, func(subscription string) ops.ClusterID { return ops.ClusterID{Subscription: subscription} })
	s.unanswered, s.denied = nil, nil
	s.each(ctx, places, func(ctx context.Context, id ops.ClusterID, page func([]ops.Cluster)) error {
		return s.azure.Clusters(ctx, id.Subscription, page)
	})
}

// each searches all places concurrently. The first match shortens the time that the others have left.
func (s *search) each(ctx context.Context, places []ops.ClusterID, look func(context.Context, ops.ClusterID, func([]ops.Cluster)) error) {
	limited, cancel := context.WithCancel(ctx)
	defer cancel()
	timer := time.AfterFunc(watch.Timeout, cancel)
	defer timer.Stop()
	var looks sync.WaitGroup
	for _, place := range places {
		looks.Go(func() {
			err := look(limited, place, func(clusters []ops.Cluster) {
				if s.take(clusters) {
					timer.Reset(s.grace)
				}
			})
			if err != nil && limited.Err() != nil {
				err = errs.Errorf(errs.Transient, "it did not answer in time")
			}
			if err != nil {
				s.fail(s.subscriptionName(ctx, place.Subscription), *errs.From(err))
			}
		})
	}
	looks.Wait()
}

// take records the matches in a page, and reports whether anything has been found so far.
func (s *search) take(clusters []ops.Cluster) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range clusters {
		switch {
		case s.wants(c.ID):
			if !slices.ContainsFunc(s.found, func(f ops.Cluster) bool { return f.ID.Is(c.ID) }) {
				s.found = append(s.found, c)
			}
		case s.target.Group != "":
			s.others = append(s.others, c.ID.Short())
		default:
			s.others = append(s.others, c.ID.Name)
		}
	}
	return len(s.found) > 0
}

// fail records a subscription's error. A subscription that denies access cannot make the name ambiguous.
func (s *search) fail(subscription string, err errs.Error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	err.Message = "subscription " + subscription + " could not be searched: " + err.Message
	switch err.Kind {
	case errs.Transient, errs.SignIn:
		s.unanswered = cmp.Or(s.unanswered, &err)
	case errs.NotFound:
	default:
		s.denied = cmp.Or(s.denied, &err)
	}
}

func (s *search) missing(reference string) error {
	switch {
	case s.unanswered != nil && txt.Nearest(reference, s.others) == "":
		return s.unanswered
	case s.denied != nil && len(s.others) == 0:
		return s.denied
	}
	slices.Sort(s.others)
	fix := txt.Suggest(reference, slices.Compact(s.others))
	return errs.Errorf(errs.Invalid, "there is no cluster %q in %s", reference, txt.Plural(len(s.subscriptions), "subscription")).
		WithFix("%s", cmp.Or(fix, "This login sees no cluster at all; `akspool doctor` may say why."))
}

func (s *search) ambiguous(ctx context.Context, reference string) error {
	shorts := map[string]int{}
	for _, c := range s.found {
		shorts[strings.ToLower(c.ID.Short())]++
	}
	var candidates []string
	for _, c := range s.found {
		name := c.ID.Short()
		if shorts[strings.ToLower(name)] > 1 {
			name = c.ID.String()
		}
		candidates = append(candidates, name+" (in "+s.subscriptionName(ctx, c.ID.Subscription)+")")
	}
	slices.Sort(candidates)
	return errs.Errorf(errs.Invalid, "%q is ambiguous: it names %d clusters", reference, len(s.found)).
		WithFix("Choose from %s.", txt.Enumerate(candidates, 20))
}
