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
var drainRights = []right{
	{Verb: "patch", Resource: nodes.name},
	{Verb: "create", Resource: pods.name, Subresource: "eviction"},
	leaseRight("create"), leaseRight("get"), leaseRight("update"), leaseRight("delete"),
}

func leaseRight(verb string) right {
	return right{Verb: verb, Group: coordination.Group, Resource: leases.name, Namespace: systemNamespace}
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
	rights := slices.Concat(drainRights, viewRights())
	answers := make([]authorizationv1.SelfSubjectAccessReview, len(rights))
	group, ctx := errgroup.WithContext(ctx)
	for i := range rights {
		group.Go(func() (err error) {
			defer errs.Recover(c.api.opts.Log, &err)
			question := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &rights[i]}}
			return c.api.call(ctx, "check the login's rights", func(ctx context.Context, s *session) error {
				return s.request(http.MethodPost, reviews).Body(question).Do(ctx).Into(&answers[i])
			})
		})
	}
	if err := group.Wait(); err != nil {
		return nil, nil, err
	}
	for i, r := range rights {
		switch name := strings.TrimSuffix(r.Verb+" "+r.Resource+"/"+r.Subresource, "/"); {
		case answers[i].Status.Allowed:
		case i < len(drainRights):
			drain = append(drain, name)
		default:
			look = append(look, name)
		}
	}
	return look, drain, nil
}
