// Package arm is Azure Resource Manager as far as node pools need it: AKS, with the quotas, sizes and networks
// behind it.
//
// One lock guards all state. An operation is a goroutine that holds the lock except while it waits.
package arm

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"akspool/sim/link"
)

// Config is what Azure is started with.
type Config struct {
	Clusters []byte            // ARM's reply to "list managed clusters"
	Objects  map[string]string // Kubernetes YAML, by cluster name or GROUP/NAME in lower case
	Settings Settings

	URL        string // where it is served
	CA         []byte // PEM, for kubeconfigs
	Tenant     string
	Speed      float64
	Kubernetes link.Factory
	Harm       func(link.Harm)
	Note       func(string)
}

// Azure serves ARM to callers whose token has already been checked.
type Azure struct {
	cfg    Config
	routes *http.ServeMux
	images releases

	lifetime context.Context
	stop     context.CancelFunc
	working  sync.WaitGroup

	mu          sync.Mutex
	settings    Settings
	clusters    []*cluster
	byID        map[string]*cluster // in lower case
	sizes       map[string]Size     // likewise
	givenImages map[string]string   // see latestImage
	operations  map[string]*operation
	buckets     map[string]*rate.Limiter
	activity    []entry
}

// New loads the clusters and starts those that have Kubernetes objects. The others start when first needed.
func New(cfg Config) (*Azure, error) {
	var list struct{ Value []json.RawMessage }
	if err := json.Unmarshal(cfg.Clusters, &list); err != nil {
		return nil, fmt.Errorf(`the clusters are not JSON of the form {"value": [...]}: %w`, err)
	}
	if cfg.Speed <= 0 {
		cfg.Speed = 1
	}
	a := &Azure{
		cfg: cfg, images: releasesAt(time.Now()), settings: cfg.Settings.clone(), byID: map[string]*cluster{}, sizes: cfg.Settings.offer(),
		givenImages: map[string]string{}, operations: map[string]*operation{}, buckets: map[string]*rate.Limiter{},
	}
	a.lifetime, a.stop = context.WithCancel(context.Background())
	a.routes = a.newRoutes()
	if err := a.load(list.Value); err != nil {
		a.Close()
		return nil, err
	}
	return a, nil
}

func (a *Azure) load(bodies []json.RawMessage) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	for i, body := range bodies {
		c, err := a.loadCluster(body)
		if err != nil {
			return fmt.Errorf("cluster %d of the list: %w", i+1, err)
		}
		if a.byID[strings.ToLower(c.id)] != nil {
			return fmt.Errorf("cluster %s is listed twice", c.id)
		}
		a.clusters, a.byID[strings.ToLower(c.id)] = append(a.clusters, c), c
		if _, known := a.subscription(c.subscription); !known {
			a.settings.Subscriptions = append(a.settings.Subscriptions, Subscription{ID: c.subscription})
		}
	}
	a.splitUse()
	a.logEarlierActivity()
	for _, c := range a.clusters {
		if c.objects() != "" && !c.stopped() {
			if _, err := c.kubernetes(); err != nil {
				return err
			}
		}
	}
	return nil
}

// Close ends the operations and the clusters.
func (a *Azure) Close() {
	a.mu.Lock()
	a.stop()
	a.mu.Unlock()
	a.working.Wait()
	for _, c := range a.clusters {
		if c.kube != nil {
			c.kube.Close()
		}
	}
}

func (a *Azure) subscription(id string) (Subscription, bool) {
	at := slices.IndexFunc(a.settings.Subscriptions, func(s Subscription) bool { return strings.EqualFold(s.ID, id) })
	if at < 0 {
		return Subscription{}, false
	}
	return a.settings.Subscriptions[at], true
}

// realTime turns a simulated duration into real time.
func (a *Azure) realTime(d time.Duration) time.Duration {
	return time.Duration(float64(d) / a.cfg.Speed)
}

// matches reports whether a setting's filter, which may be empty for all, names the value.
func matches(filter, value string) bool { return filter == "" || strings.EqualFold(filter, value) }
