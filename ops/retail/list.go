// Package retail reads list prices from the Azure Retail Prices API, and keeps them for a day.
// https://learn.microsoft.com/rest/api/cost-management/retail-prices/azure-retail-prices
package retail

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

const (
	PublicEndpoint  = "https://prices.azure.com"
	DefaultCurrency = "USD"

	fetchTimeout = 2 * time.Minute
	// grudge is how long callers in a hurry do not wait for an endpoint that has let one down.
	grudge = 5 * time.Minute
)

type Options struct {
	Endpoint string
	// Off says why there are no prices. If it is set, nothing is requested.
	Off      *errs.Error
	Currency string
	Discount float64 // a share of 1

	CacheDir  string            // empty keeps the prices in memory only
	Transport http.RoundTripper // nil for the system's
	UserAgent string
	Log       *slog.Logger
}

// List is safe for concurrent use. A fetch belongs to the list, not to the caller who started it, so it fills the cache
// even if that caller has stopped waiting.
type List struct {
	opts Options
	api  api

	lifetime context.Context
	stop     context.CancelFunc
	fetching sync.WaitGroup

	mu      sync.Mutex
	sheets  map[string]sheet  // by region
	fetches map[string]*fetch // those under way, by region and sizes
	// letDown is the last failure or delay, until a fetch succeeds.
	letDown ops.Reading[struct{}]
}

type fetch struct {
	done chan struct{}
	err  error
}

// New does no I/O.
func New(opts Options) *List {
	opts.Endpoint = strings.TrimSuffix(strings.TrimRight(opts.Endpoint, "/"), Path)
	opts.Currency, opts.Log = cmp.Or(opts.Currency, DefaultCurrency), cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	l := &List{opts: opts, sheets: map[string]sheet{}, fetches: map[string]*fetch{}}
	l.api.endpoint, l.api.currency, l.api.userAgent = opts.Endpoint, opts.Currency, opts.UserAgent
	// A redirect could lead to a host that the operator has not allowed.
	l.api.client = &http.Client{Transport: opts.Transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	l.lifetime, l.stop = context.WithCancel(context.Background())
	return l
}

// Close abandons the fetches.
func (l *List) Close() {
	l.mu.Lock()
	l.stop()
	l.mu.Unlock()
	l.fetching.Wait()
}

// Terms are known without a request, except for Illustrative.
func (l *List) Terms() ops.PriceTerms {
	return ops.PriceTerms{Currency: l.opts.Currency, Discount: l.opts.Discount}
}

// Read gives a region's prices: those of its disks, and of at least these sizes, or of all if there are none. If by is not
// zero, it waits no longer than that, and not at all for an endpoint that has just been slow or down.
func (l *List) Read(ctx context.Context, region string, sizes []string, by time.Time) (ops.Prices, error) {
	if l.opts.Off != nil {
		return ops.Prices{}, l.opts.Off
	}
	region, sizes = strings.ToLower(strings.ReplaceAll(region, " ", "")), seq.Distinct(seq.Map(sizes, strings.ToLower))
	var err error
	if !l.known(region).covers(sizes) {
		err = l.await(ctx, region, sizes, by)
	}
	// Some of the sizes are better than none, but a part of a region must not pass for the whole.
	s := l.known(region)
	if err != nil && len(s.lacks(sizes)) == len(sizes) {
		return ops.Prices{}, err
	}
	prices := ops.Prices{PriceTerms: l.Terms(), VMs: s.VMs, Disks: s.Disks, Gap: errs.From(err)}
	prices.Illustrative = s.Illustrative
	return prices, nil
}

// known also looks on the disk, where another process may have put more.
func (l *List) known(region string) sheet {
	l.mu.Lock()
	s := l.sheets[region].current()
	l.mu.Unlock()
	if s.Whole {
		return s
	}
	return l.add(region, l.load(region))
}

func (l *List) add(region string, newer sheet) sheet {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sheets[region] = l.sheets[region].current().with(newer)
	return l.sheets[region]
}

var errLate = errs.Errorf(errs.Transient, "the prices did not arrive within a second").WithFix("`akspool cost` waits for them, and keeps them for a day.")

func (l *List) await(ctx context.Context, region string, sizes []string, by time.Time) error {
	var late <-chan time.Time
	if !by.IsZero() {
		if time.Until(by) <= 0 {
			return errLate
		}
		late = time.After(time.Until(by))
	}
	f, letDown := l.start(region, sizes)
	if late != nil && letDown != nil {
		return letDown
	}
	select {
	case <-f.done:
		return f.err
	case <-late:
		l.mu.Lock()
		defer l.mu.Unlock()
		l.letDown.At, l.letDown.Err = time.Now(), errLate
		return errLate
	case <-ctx.Done():
		return ctx.Err()
	}
}

// start joins a fetch of the same prices, or begins one. It also says how the endpoint has failed lately, if it has.
func (l *List) start(region string, sizes []string) (_ *fetch, letDown *errs.Error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.lifetime.Err(); err != nil {
		closed := &fetch{make(chan struct{}), err}
		close(closed.done)
		return closed, nil
	}
	if time.Since(l.letDown.At) < grudge {
		letDown = l.letDown.Err
	}
	key := region + " " + strings.Join(sizes, " ")
	if l.fetches[key] == nil {
		f := &fetch{done: make(chan struct{})}
		l.fetches[key] = f
		l.fetching.Go(func() {
			defer close(f.done)
			f.err = l.fill(region, sizes)
			l.mu.Lock()
			defer l.mu.Unlock()
			delete(l.fetches, key)
			if l.letDown.Err = nil; errs.Is(f.err, errs.Transient) {
				l.letDown.At, l.letDown.Err = time.Now(), errs.From(f.err)
			}
		})
	}
	return l.fetches[key], letDown
}

// fill asks for single sizes first, which takes one page each. If one has no price it reads the whole region, where
// letter case does not matter.
func (l *List) fill(region string, sizes []string) (err error) {
	defer errs.Recover(l.opts.Log, &err)
	ctx, cancel := context.WithTimeout(l.lifetime, fetchTimeout)
	defer cancel()
	has := l.known(region)
	if missing := has.lacks(sizes); len(missing) > 0 {
		if err := l.download(ctx, region, missing, len(has.Disks) == 0); err != nil && !errs.Is(err, errs.NotFound) {
			return err
		}
	}
	if l.known(region).covers(sizes) {
		return nil
	}
	return l.download(ctx, region, nil, true)
}

// download stores what it finds, unless that is nothing.
func (l *List) download(ctx context.Context, region string, sizes []string, disks bool) error {
	vms, disk, err := l.ask(ctx, region, sizes, disks)
	if err != nil {
		return err
	}
	s := sheet{Version: sheetVersion, Expires: time.Now().Add(life), Whole: len(sizes) == 0, Illustrative: vms.illustrative}
	s.VMs, s.Disks = pick(slices.Concat(vms.rows, disk.rows), region, l.opts.Currency, time.Now())
	if other, found := seq.Find(vms.rows, func(r row) bool { return !r.pricedIn(l.opts.Currency) }); found && len(s.VMs) == 0 {
		return errs.Errorf(errs.Remote, "the price list is in %.10s, not in %s", txt.Clean(other.Currency), l.opts.Currency).WithFix("Set another currency.")
	}
	if len(s.VMs) == 0 {
		return errs.Errorf(errs.NotFound, "the price list has no VM in region %q", region).WithFix("It also answers so when it is busy. Try again later.")
	}
	if s.Whole && vms.gaps || disks && (disk.gaps || len(s.Disks) == 0) {
		s.Expires = time.Now().Add(doubtfulLife)
	}
	l.save(region, l.add(region, s))
	return nil
}

// ask sends the queries together. VM prices are worth having without those of the disks, whose failure is only a gap.
func (l *List) ask(ctx context.Context, region string, sizes []string, disks bool) (vms, disk answer, _ error) {
	queries, ctx := errgroup.WithContext(ctx)
	var joining sync.Mutex
	send := func(into *answer, service string, more ...string) {
		queries.Go(func() error {
			got, err := l.api.query(ctx, append([]string{equals("serviceName", service), equals("armRegionName", region), equals("priceType", payAsYouGo)}, more...)...)
			joining.Lock()
			defer joining.Unlock()
			if into.add(got); err != nil && service == diskService {
				into.gaps = true
				return nil
			}
			return err
		})
	}
	if len(sizes) == 0 {
		send(&vms, vmService)
	}
	for _, size := range sizes {
		send(&vms, vmService, equals("armSkuName", spell(size)))
	}
	if disks {
		send(&disk, diskService, equals("productName", premiumDisks))
		send(&disk, diskService, equals("productName", normalDisks))
	}
	err := queries.Wait()
	return vms, disk, err
}
