package ops

import (
	"fmt"
	"path"
	"strings"

	"akspool/ops/errs"
)

// Lock is a management lock. Everything below its scope inherits it.
// https://learn.microsoft.com/azure/azure-resource-manager/management/lock-resources
type Lock struct {
	ID, Name string
	Scope    Scope
	ReadOnly bool // otherwise CanNotDelete
}

func (l Lock) String() string {
	level := "CanNotDelete"
	if l.ReadOnly {
		level = "ReadOnly"
	}
	return fmt.Sprintf("the %s lock %s on %s", level, l.Name, l.Scope.Phrase())
}

// Fix says how to remove the lock.
func (l Lock) Fix() string {
	return fmt.Sprintf("Ask the lock's owner to lift it for this change, with `az lock delete --ids '%s'`.", strings.ReplaceAll(l.ID, "'", `'\''`))
}

// Locks are those that could be read.
type Locks struct {
	Found  []Lock
	Unread *errs.Error // set if there may be others
}

// Scope is the ID of a subscription, a resource group or a resource.
type Scope string

func (id ClusterID) SubscriptionScope() Scope { return Scope("/subscriptions/" + id.Subscription) }

// GroupScope is a resource group in the cluster's subscription.
func (id ClusterID) GroupScope(group string) Scope {
	return id.SubscriptionScope() + "/resourceGroups/" + Scope(group)
}

// Contains reports whether the other scope is this one or lies below it, in any letter case.
func (s Scope) Contains(other Scope) bool {
	return strings.HasPrefix(strings.ToLower(string(other))+"/", strings.ToLower(string(s))+"/")
}

// Group is the resource group that a resource is in.
func (s Scope) Group() Scope {
	parts := strings.Split(string(s), "/")
	return Scope(strings.Join(parts[:min(len(parts), 5)], "/"))
}

// Phrase names the scope in a sentence, such as "resource group rg-shop".
func (s Scope) Phrase() string {
	kind, name := path.Base(path.Dir(string(s))), path.Base(string(s))
	nouns := map[string]string{
		"subscriptions": "subscription", "resourcegroups": "resource group", "managedclusters": "cluster", "agentpools": "pool",
		"virtualmachinescalesets": "scale set", "subnets": "subnet", "snapshots": "snapshot",
	}
	if noun, known := nouns[strings.ToLower(kind)]; known {
		return noun + " " + name
	}
	return kind + "/" + name
}
