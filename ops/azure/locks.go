package azure

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

const locksPath = "/providers/Microsoft.Authorization/locks"

func init() { provide(facts.Locks, (*Client).Locks) }

// Locks asks at several scopes, because a login may be allowed to read only some of them. It fails only if no list answers.
// https://learn.microsoft.com/rest/api/resources/management-locks/list-at-subscription-level
func (c *Client) Locks(ctx context.Context, r facts.Request) (ops.Locks, error) {
	id := r.Cluster.ID
	scopes := []ops.Scope{id.SubscriptionScope(), id.GroupScope(id.Group), ops.Scope(id.String())}
	if r.Cluster.NodeGroup != "" {
		scopes = append(scopes, id.GroupScope(r.Cluster.NodeGroup))
	}
	if r.Key != "" {
		scopes = []ops.Scope{ops.Scope(r.Key)}
	}
	lists, failures := make([][]gjson.Result, len(scopes)), make([]error, len(scopes))
	var reading sync.WaitGroup
	for i, scope := range scopes {
		reading.Go(func() { lists[i], failures[i] = c.list(ctx, string(scope)+locksPath, "2020-05-01", "") })
	}
	reading.Wait()
	if !slices.Contains(failures, nil) {
		return ops.Locks{}, failures[0]
	}
	locks := ops.Locks{Unread: errs.From(cmp.Or(failures...))}
	for _, item := range slices.Concat(lists...) {
		lock, valid := decodeLock(item)
		if valid && !slices.ContainsFunc(locks.Found, func(l ops.Lock) bool { return strings.EqualFold(l.ID, lock.ID) }) {
			locks.Found = append(locks.Found, lock)
		}
	}
	return locks, nil
}

var lockID = regexp.MustCompile(`(?i)^(/.+)` + regexp.QuoteMeta(locksPath) + `/([^/]+)$`)

// decodeLock takes the scope from the lock's own ID, because a list also has the locks above and below its scope.
func decodeLock(item gjson.Result) (lock ops.Lock, valid bool) {
	parts, level := lockID.FindStringSubmatch(text(item.Get("id"))), item.Get("properties.level").Str
	if parts == nil {
		return lock, false
	}
	lock = ops.Lock{ID: parts[0], Scope: ops.Scope(parts[1]), Name: parts[2], ReadOnly: strings.EqualFold(level, "ReadOnly")}
	return lock, lock.ReadOnly || strings.EqualFold(level, "CanNotDelete")
}

// ARM and AKS word a refusal by a lock differently. Both name the scope, and neither names the lock.
// https://github.com/Azure/AKS/issues/3291
var (
	lockRefusal  = regexp.MustCompile(`(?i)ScopeLocked|ResourceGroupLocked|is locked, please remove lock`)
	lockedScopes = regexp.MustCompile(`(?i)are locked: '(.*)`)
	lockedGroup  = regexp.MustCompile(`(?i)resource group '([^'/]+)'[^.]* is locked`)
)

// nameLocks adds the locks' names to a refusal by a lock. Any other error stays as it is. pool may be empty.
func (c *Client) nameLocks(ctx context.Context, id ops.ClusterID, pool string, err error) error {
	refusal := errs.From(err)
	if refusal == nil || !lockRefusal.MatchString(refusal.Code+" "+refusal.Message) {
		return err
	}
	cluster, target := ops.Cluster{ID: id}, ops.Scope(ops.Pool{Cluster: id, Name: pool}.ID())
	deletes := strings.Contains(refusal.Message, "delete operation")
	causes := func(l ops.Lock) bool { return l.Scope.Contains(target) && (l.ReadOnly || pool != "") }
	if group := lockedGroup.FindStringSubmatch(refusal.Message); group != nil {
		cluster.NodeGroup = group[1]
		scope := id.GroupScope(group[1])
		causes = func(l ops.Lock) bool { return scope.Contains(l.Scope) || l.Scope.Contains(scope) }
	} else if named := lockedScopes.FindStringSubmatch(strings.ToLower(refusal.Message)); named != nil {
		scopes := strings.FieldsFunc(named[1], func(r rune) bool { return strings.ContainsRune("', ", r) })
		causes = func(l ops.Lock) bool {
			return slices.Contains(scopes, strings.ToLower(string(l.Scope))) && (l.ReadOnly || deletes)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	locks, _ := c.Locks(ctx, facts.Request{Cluster: cluster}) // without them, the refusal still names the scope
	found := seq.Filter(locks.Found, causes)
	if len(found) == 0 {
		return err
	}
	named := refusal.WithFix("%s", found[0].Fix())
	named.Message = "Azure refuses the request because of " + txt.Enumerate(seq.Map(found, ops.Lock.String), 3)
	return named
}
