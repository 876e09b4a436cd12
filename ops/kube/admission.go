package kube

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/txt"
)

// A webhook or a policy chooses its own status, so only the API server's words tell its denial from a missing right.
var admissionDenial = regexp.MustCompile(`admission webhook .* denied the request|ValidatingAdmissionPolicy .* denied request|restrictednodeedits`)

// explainAdmission marks a denial by admission control, which no role would cure. Any other error stays as it is.
func explainAdmission(doing string, err error) error {
	refusal, answered := errors.AsType[*apierrors.StatusError](err)
	if !answered || !admissionDenial.MatchString(txt.Clean(refusal.Error())) {
		return err
	}
	return &errs.Error{
		Kind: errs.Remote, Message: fmt.Sprintf("cannot %s: %s", doing, txt.Readable(refusal.Error())),
		Fix: ops.AdmissionFix, Cause: ops.ErrAdmission,
	}
}

// TryDrain sends a drain's writes as dry runs, because an access review does not run admission control.
// https://kubernetes.io/docs/reference/using-api/api-concepts/#dry-run
func (c *Conn) TryDrain(ctx context.Context, node *ops.Node) (answers ops.Admission, err error) {
	pod := node.SystemPod()
	if answers.Cordon, err = c.tryPatch(ctx, ops.NodeChange{Node: node, Cordoned: true, DrainAnnotation: &ops.DrainAnnotation{}}.KeepingLabels()); err != nil || answers.Cordon != "" {
		return answers, err
	}
	if answers.Label, err = c.tryPatch(ctx, ops.NodeChange{Node: node, Cordoned: true, Excluded: !node.Excluded(), Avoided: node.Avoided()}); err != nil || pod == nil {
		return answers, err
	}
	answers.SystemPod = pod.String()
	answers.SystemEviction, err = c.try(ctx, func(ctx context.Context, s *session) error {
		err := evictionOf(s, pod).Param("dryRun", metav1.DryRunAll).Do(ctx).Error()
		if refusalReason(err) != "" || apierrors.IsConflict(err) {
			return nil // a drain waits for budgets and for operators' webhooks
		}
		return err
	})
	return answers, err
}

func (c *Conn) tryPatch(ctx context.Context, change ops.NodeChange) (denial string, err error) {
	anyVersion := *change.Node
	anyVersion.ResourceVersion, change.Node = "", &anyVersion
	patch, err := patchFor(change)
	if err != nil {
		return "", errs.From(err)
	}
	return c.try(ctx, func(ctx context.Context, s *session) error {
		return patchOf(s, change.Node.Name, patch).Param("dryRun", metav1.DryRunAll).Do(ctx).Error()
	})
}

func (c *Conn) try(ctx context.Context, send func(context.Context, *session) error) (denial string, err error) {
	err = c.api.call(ctx, "try a drain as a dry run", func(ctx context.Context, s *session) error {
		err := send(ctx, s)
		if errors.Is(explainAdmission("", err), ops.ErrAdmission) {
			denial, err = txt.Readable(err.Error()), nil
		}
		return err
	})
	return denial, err
}
