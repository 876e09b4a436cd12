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
		advice := "Pass"
		if doubt.Kind == errs.SignIn {
			advice = doubt.Fix + " Or pass"
		}
		return ops.Cluster{}, errs.Errorf(errs.Transient, "%q may be ambiguous, because %s", reference, doubt.Summary()).
			WithFix("%s --subscription %s, or name the cluster as %s.", advice, cluster.ID.Subscription, cluster.ID)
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
	directory, err := f.Subscriptions(ctx, nil)
	if err != nil {
		return cluster, nil, err
	}
	s := &search{Finder: f, target: target, directory: directory, subscriptions: watch.Enabled(directory.Subscriptions), grace: grace,
		listed: map[string]bool{}, failures: map[string]*errs.Error{}}
	if s.ask(ctx); len(s.found) == 0 {
		s.list(ctx)
	}
	s.judgeFailures()
	switch {
	case ctx.Err() != nil:
		return cluster, nil, ctx.Err()
	case len(s.found) == 0:
		return cluster, nil, s.missing(reference)
	case len(s.found) > 1:
		return cluster, nil, s.ambiguous(ctx, reference)
	}
	for _, gap := range s.gaps {
		f.Warn(gap)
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
	directory     ops.Directory
	subscriptions []string
	grace         time.Duration
	listed        map[string]bool // the subscriptions whose whole list was asked for

	mu         sync.Mutex
	found      []ops.Cluster          // never Lagging
	others     []string               // the names of other clusters, for suggestions
	failures   map[string]*errs.Error // by lower-case subscription ID
	unanswered *errs.Error            // why a subscription could not be searched
	denied     *errs.Error
	gaps       []string // the tenants that were left out, each with its fix
}

func (s *search) wants(id ops.ClusterID) bool {
	return strings.EqualFold(id.Name, s.target.Name) && (s.target.Group == "" || strings.EqualFold(id.Group, s.target.Group))
}

// ask reads only the likely clusters: those that Resource Graph names, or GROUP/NAME in each subscription. It lists the
// subscriptions of a tenant for which it has neither.
func (s *search) ask(ctx context.Context) {
	tenants := watch.ByTenant(s.directory.Subscriptions)
	places := make([][]ops.ClusterID, len(tenants))
	var queries sync.WaitGroup
	for i, subscriptions := range tenants {
		queries.Go(func() { places[i] = s.likely(ctx, watch.Enabled(subscriptions)) })
	}
	queries.Wait()
	s.each(ctx, slices.Concat(places...))
}

// likely is where to look in one tenant. A place without a name stands for its whole subscription.
func (s *search) likely(ctx context.Context, subscriptions []string) (places []ops.ClusterID) {
	if len(subscriptions) >= watch.GraphFrom {
		_, err := watch.Query(ctx, s.azure, subscriptions, s.target.Name, func(rows []ops.Cluster) {
			for _, row := range rows {
				if s.wants(row.ID) {
					places = append(places, row.ID)
				}
			}
		})
		if err == nil {
			return places
		}
	} else if s.target.Group != "" {
		return seq.Map(subscriptions, func(id string) ops.ClusterID {
			return ops.ClusterID{Subscription: id, Group: s.target.Group, Name: s.target.Name}
		})
	}
	return seq.Map(subscriptions, func(id string) ops.ClusterID { return ops.ClusterID{Subscription: id} })
}

// list reads the subscriptions that ask has not listed.
func (s *search) list(ctx context.Context) {
	rest := seq.Filter(s.subscriptions, func(id string) bool { return !s.listed[id] })
	for _, id := range rest {
		delete(s.failures, strings.ToLower(id))
	}
	s.each(ctx, seq.Map(rest, func(id string) ops.ClusterID { return ops.ClusterID{Subscription: id} }))
}

func (s *search) look(ctx context.Context, place ops.ClusterID, page func([]ops.Cluster)) error {
	if place.Name == "" {
		return s.azure.Clusters(ctx, place.Subscription, page)
	}
	cluster, err := s.azure.Cluster(ctx, place)
	if err == nil {
		page([]ops.Cluster{cluster})
	}
	return err
}

// each searches all places concurrently. The first match shortens the time that the others have left.
func (s *search) each(ctx context.Context, places []ops.ClusterID) {
	limited, cancel := context.WithCancel(ctx)
	defer cancel()
	timer := time.AfterFunc(watch.Timeout, cancel)
	defer timer.Stop()
	var looks sync.WaitGroup
	for _, place := range places {
		s.listed[place.Subscription] = place.Name == ""
		looks.Go(func() {
			err := s.look(limited, place, func(clusters []ops.Cluster) {
				if s.take(clusters) {
					timer.Reset(s.grace)
				}
			})
			if err != nil && limited.Err() != nil {
				err = errs.Errorf(errs.Transient, "it did not answer in time")
			}
			if err != nil && !errs.Is(err, errs.NotFound) {
				s.mu.Lock()
				defer s.mu.Unlock()
				s.failures[strings.ToLower(place.Subscription)] = errs.From(err)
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

// judgeFailures sorts the subscriptions that could not be searched. One that denies access cannot make the name ambiguous.
// Neither can a tenant that the operator did not ask for and is not signed in to, but that is worth a warning.
func (s *search) judgeFailures() {
	var signedOut ops.Directory
	for _, subscription := range s.directory.Subscriptions {
		failure := s.failures[strings.ToLower(subscription.ID)]
		if failure == nil {
			continue
		}
		err := *failure
		err.Message = "subscription " + subscription.Name + " could not be searched: " + err.Message
		switch {
		case subscription.OutOfReach(failure):
			subscription.Clusters.Err = failure
			signedOut.Subscriptions = append(signedOut.Subscriptions, subscription)
		case err.Kind == errs.Transient, err.Kind == errs.SignIn:
			s.unanswered = cmp.Or(s.unanswered, &err)
		default:
			s.denied = cmp.Or(s.denied, &err)
		}
	}
	if gap := s.directory.Gap; gap != nil {
		s.gaps = append(s.gaps, gap.Error())
	}
	for _, failure := range signedOut.Failures() {
		s.gaps = append(s.gaps, failure.Subject()+" could not be searched: "+failure.Err.Error())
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
	if len(s.gaps) > 0 {
		return errs.Errorf(errs.Invalid, "cluster %q was not found", reference).WithFix("%s", txt.Sentences("It may be in another tenant:", strings.Join(s.gaps, " Also, "), fix))
	}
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
