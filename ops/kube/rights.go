package kube

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"

	"akspool/ops/errs"
)

type right = authorizationv1.ResourceAttributes

// drainRights leave out the deletion of pods, which only the consent to bypass a budget needs.
func drainRights(leaseNamespace string) []right {
	rights := []right{{Verb: "patch", Resource: nodes.name}, {Verb: "create", Resource: pods.name, Subresource: "eviction"}}
	for _, verb := range []string{"create", "get", "update", "delete"} {
		rights = append(rights, right{Verb: verb, Group: coordination.Group, Resource: leases.name, Namespace: leaseNamespace})
	}
	return rights
}

// viewRights are those without which a view is never complete.
func viewRights() (rights []right) {
	for _, k := range kinds {
		if !k.optional {
			rights = append(rights, right{Verb: "list", Group: k.group.Group, Resource: k.name}, right{Verb: "watch", Group: k.group.Group, Resource: k.name})
		}
	}
	return rights
}

// MissingRights lists what the login may not do, as "verb resource": to look, and to drain.
func (c *Conn) MissingRights(ctx context.Context) (look, drain []string, err error) {
	toDrain := drainRights(c.leaseNamespace())
	rights := slices.Concat(toDrain, viewRights())
	allowed := make([]bool, len(rights))
	group, ctx := errgroup.WithContext(ctx)
	for i := range rights {
		group.Go(func() (err error) {
			defer errs.Recover(c.api.opts.Log, &err)
			allowed[i], err = c.allows(ctx, rights[i])
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, nil, err
	}
	for i, r := range rights {
		switch name := strings.TrimSuffix(r.Verb+" "+r.Resource+"/"+r.Subresource, "/"); {
		case allowed[i]:
		case i < len(toDrain):
			drain = append(drain, name)
		default:
			look = append(look, name)
		}
	}
	return look, drain, nil
}

func (c *Conn) MayDeletePods(ctx context.Context, namespace string) (bool, error) {
	return c.allows(ctx, right{Verb: "delete", Resource: pods.name, Namespace: namespace})
}

func (c *Conn) allows(ctx context.Context, r right) (bool, error) {
	var answer authorizationv1.SelfSubjectAccessReview
	question := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &r}}
	err := c.api.call(ctx, "check the login's rights", func(ctx context.Context, s *session) error {
		return s.request(http.MethodPost, reviews).Body(question).Do(ctx).Into(&answer)
	})
	return answer.Status.Allowed, err
}
