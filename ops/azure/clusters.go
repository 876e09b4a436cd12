package azure

import (
	"context"
	"encoding/base64"
	"net/http"
	"strconv"
	"strings"
	"time"

	aks "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/containerservice/armcontainerservice/v9"
	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/txt"
)

// Clusters passes a subscription's clusters, with their pools, to page, one page at a time.
func (c *Client) Clusters(ctx context.Context, subscription string, page func([]ops.Cluster)) error {
	first, err := c.read(ctx, subscription, func(ctx context.Context, f *aks.ClientFactory) (any, error) {
		return f.NewManagedClustersClient().NewListPager(nil).NextPage(ctx)
	})
	if err != nil {
		return err
	}
	return c.pages(ctx, first, func(items []gjson.Result) { c.decodePage(ctx, items, false, page) })
}

func (c *Client) decodePage(ctx context.Context, items []gjson.Result, lagging bool, page func([]ops.Cluster)) {
	clusters := make([]ops.Cluster, 0, len(items))
	for _, item := range items {
		if cluster := decodeCluster(item); !cluster.ID.IsZero() {
			cluster.Lagging = lagging
			clusters = append(clusters, cluster)
		}
	}
	if len(clusters) > 0 {
		c.rereadPartial(ctx, clusters)
		page(clusters)
	}
}

// rereadPartial reads each cluster that a list returned only in part. If that is slow or fails, it stays Partial.
func (c *Client) rereadPartial(ctx context.Context, clusters []ops.Cluster) {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	var reads errgroup.Group
	reads.SetLimit(8)
	for i, listed := range clusters {
		if listed.Partial {
			reads.Go(func() error {
				if cluster, err := c.Cluster(ctx, listed.ID); err == nil {
					clusters[i] = cluster
				}
				return nil
			})
		}
	}
	_ = reads.Wait()
}

// graphQuery is a request to Resource Graph.
// https://learn.microsoft.com/rest/api/azureresourcegraph/resourcegraph/resources/resources
type graphQuery struct {
	Subscriptions []string `json:"subscriptions,omitempty"`
	Query         string   `json:"query"`
	Options       struct {
		Top       int    `json:"$top"`
		SkipToken string `json:"$skipToken,omitempty"`
	} `json:"options"`
}

const (
	// firstGraphPage fills a screen, and is quick to send and to read.
	firstGraphPage = 50
	// graphPage is below the limit of 1,000 rows, as clusters are large and a reply is capped at 16 MB.
	graphPage = 350
)

// GraphClusters is Clusters for many subscriptions of one tenant. A name that is not empty keeps only those clusters.
func (c *Client) GraphClusters(ctx context.Context, subscriptions []string, name string, page func([]ops.Cluster)) error {
	if len(subscriptions) > 0 {
		ctx = inTenant(ctx, c.tenants.of(subscriptions[0]))
	}
	q := graphQuery{Subscriptions: subscriptions, Query: "resources | where type =~ 'microsoft.containerservice/managedclusters'"}
	if name != "" {
		q.Query += " | where name =~ " + strconv.Quote(txt.Clean(name)) // Kusto escapes quotes and backslashes as Go does
	}
	// Pages can overlap unless the rows are ordered.
	q.Query += " | project id, name, location, tags, sku, properties | order by id asc"
	q.Options.Top = firstGraphPage
	for seen := map[string]bool{}; !seen[q.Options.SkipToken]; q.Options.Top = graphPage {
		seen[q.Options.SkipToken] = true
		doc, err := object(c.send(ctx, http.MethodPost, c.address("/providers/Microsoft.ResourceGraph/resources", "2022-10-01", ""), q))
		if err != nil {
			return err
		}
		c.decodePage(ctx, doc.Get("data").Array(), true, page)
		// https://learn.microsoft.com/azure/governance/resource-graph/concepts/paging-results
		if doc.Get("resultTruncated").Bool() && doc.Get("$skipToken").Str == "" {
			return errs.Errorf(errs.Remote, "Resource Graph returned an incomplete list of clusters")
		}
		if q.Options.SkipToken = doc.Get("$skipToken").Str; q.Options.SkipToken == "" {
			return nil
		}
	}
	return errPageLoop
}

// Cluster reads a cluster, with its pools, in one request.
func (c *Client) Cluster(ctx context.Context, id ops.ClusterID) (ops.Cluster, error) {
	doc, err := c.read(ctx, id.Subscription, func(ctx context.Context, f *aks.ClientFactory) (any, error) {
		return f.NewManagedClustersClient().Get(ctx, id.Group, id.Name, nil)
	})
	if err != nil {
		return ops.Cluster{}, err
	}
	cluster := decodeCluster(doc)
	if !cluster.ID.Is(id) {
		return ops.Cluster{}, errs.Errorf(errs.Remote, "Azure's reply is not about cluster %s", txt.Clean(id.Short()))
	}
	if cluster.Partial && cluster.State == "" && len(cluster.Pools) == 0 {
		return ops.Cluster{}, missingProperties("cluster " + id.Name)
	}
	return cluster, nil
}

func missingProperties(what string) *errs.Error {
	return errs.Errorf(errs.Transient, "Azure's reply lacks the properties of %s", txt.Clean(what)).WithFix("The fault is on Azure's side. Try again.")
}

// Kubeconfig is the cluster's user credential. On a cluster without Entra ID it holds a secret.
func (c *Client) Kubeconfig(ctx context.Context, id ops.ClusterID) ([]byte, error) {
	doc, err := c.read(ctx, id.Subscription, func(ctx context.Context, f *aks.ClientFactory) (any, error) {
		return f.NewManagedClustersClient().ListClusterUserCredentials(ctx, id.Group, id.Name, nil)
	})
	if err != nil {
		return nil, c.nameLocks(ctx, id, "", err)
	}
	config, err := base64.StdEncoding.DecodeString(strings.TrimSpace(doc.Get("kubeconfigs.0.value").Str))
	if err != nil || len(config) == 0 {
		return nil, errs.Errorf(errs.Remote, "Azure gave no kubeconfig for cluster %s", id.Name).WithFix("Pass your own kubeconfig with --kubeconfig.")
	}
	return config, nil
}
