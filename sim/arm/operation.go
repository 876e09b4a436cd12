package arm

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"akspool/sim/link"
)

// operation is a long-running operation on a pool.
type operation struct {
	id           string
	pool         *pool
	work         Work
	began, ended time.Time
	status       string // free text until it ends
	failure      *link.Error
	call         call // as the activity log has it

	ctx    context.Context
	cancel context.CancelFunc
}

// errInterrupted ends the work of an operation that something else has already concluded.
var errInterrupted = &link.Error{Code: canceled}

// start puts the pool in a busy state and does the work in the background.
func (p *pool) start(work Work, state string, do func(*operation) *link.Error) *operation {
	a := p.cluster.azure
	op := &operation{id: uuid.NewString(), pool: p, work: work, began: time.Now(), status: "InProgress"}
	op.ctx, op.cancel = context.WithCancel(a.lifetime)
	a.operations[op.id], p.operation = op, op
	delete(p.properties, "status")
	p.setState(state)
	if op.ctx.Err() != nil {
		return op
	}
	a.working.Go(func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		if op.ctx.Err() != nil {
			return
		}
		failure := op.plannedFailure()
		if failure == nil {
			failure = do(op)
		} else {
			_ = op.wait(time.Minute) // an interruption is seen below
		}
		if op.ctx.Err() == nil {
			op.conclude(failure)
		}
	})
	return op
}

func (op *operation) plannedFailure() *link.Error {
	c := op.pool.cluster
	settings := &c.azure.settings
	at := slices.IndexFunc(settings.Failures, func(f Failure) bool {
		return c.named(f.Cluster) && matches(f.Pool, op.pool.name) && matches(string(f.Work), string(op.work))
	})
	if at < 0 || op.work == abortWork {
		return nil
	}
	f := settings.Failures[at]
	if settings.Failures[at].Times--; f.Times == 1 {
		settings.Failures = slices.Delete(settings.Failures, at, at+1)
	}
	return &link.Error{Code: cmp.Or(f.Code, "InternalOperationError"), Message: cmp.Or(f.Message, "The operation failed.")}
}

func (op *operation) conclude(failure *link.Error) {
	p, a := op.pool, op.pool.cluster.azure
	op.end(either(failure == nil, succeeded, failed), failure)
	state := either(op.work == abortWork, canceled, op.status)
	if failure != nil {
		p.properties["status"] = object{"provisioningError": errorJSON(failure)}.json()
	}
	if state != succeeded && a.settings.Readings.CountIsReached {
		p.recount()
	}
	p.setState(state)
}

func (op *operation) end(status string, failure *link.Error) {
	op.cancel()
	op.ended, op.status, op.failure, op.pool.operation = time.Now(), status, failure, nil
	op.pool.cluster.azure.log(entry{call: op.call, status: status, failure: failure})
}

// wait lets go of the lock for a simulated duration.
func (op *operation) wait(d time.Duration) *link.Error {
	_, interrupted := await(op, time.After(op.pool.cluster.azure.realTime(d)))
	return interrupted
}

// after waits for a simulated duration and then acts, unless the operation was interrupted.
func (op *operation) after(d time.Duration, act func()) *link.Error {
	err := op.wait(d)
	if err == nil {
		act()
	}
	return err
}

func await[T any](op *operation, event <-chan T) (value T, interrupted *link.Error) {
	mu := &op.pool.cluster.azure.mu
	mu.Unlock()
	select {
	case value = <-event:
	case <-op.ctx.Done():
	}
	mu.Lock()
	if op.ctx.Err() != nil {
		return value, errInterrupted
	}
	return value, nil
}

// accepted has the headers that AKS sends: no Retry-After, and Location only where the reply is not the resource.
func (op *operation) accepted(r *request, status int, body []byte) reply {
	r.logged = true
	op.logStart(r.call())
	c := op.pool.cluster
	url := func(kind string) string {
		return fmt.Sprintf("%s/subscriptions/%s/providers/Microsoft.ContainerService/locations/%s/%s/%s?api-version=2025-03-01&s=%s",
			c.azure.cfg.URL, c.subscription, c.region, kind, op.id, op.signature())
	}
	answer := reply{status: status, body: body, headers: c.azure.pollHint(r)}
	answer.headers["Azure-AsyncOperation"] = url("operations")
	if status == http.StatusAccepted {
		answer.headers["Location"] = url("operationresults")
	}
	return answer
}

// signature stands for the 3,000 characters without which a status URL is of no use.
func (op *operation) signature() string { return strings.Repeat(op.id[:8], 8) }

// pollHint makes az and Terraform poll faster when the clock is sped up, since neither has an option for that.
func (a *Azure) pollHint(r *request) map[string]string {
	agent := strings.ToLower(r.UserAgent())
	if a.cfg.Speed > 1 && (strings.Contains(agent, "azurecli") || strings.Contains(agent, "terraform")) {
		return map[string]string{"Retry-After": "1"}
	}
	return map[string]string{}
}

func (a *Azure) findOperation(r *request) (*operation, *refusal) {
	op := a.operations[r.PathValue("operation")]
	if op == nil || r.URL.Query().Get("s") != op.signature() {
		return nil, refuse(http.StatusNotFound, "NotFound", "The operation %s was not found.", r.PathValue("operation"))
	}
	return op, nil
}

func (a *Azure) getOperation(r *request) (reply, *refusal) {
	op, refused := a.findOperation(r)
	if refused != nil {
		return reply{}, refused
	}
	body := object{"name": encode(op.id), "status": encode(op.status), "startTime": encode(op.began.UTC())}
	if !op.ended.IsZero() {
		set(body, "endTime", op.ended.UTC())
	}
	switch {
	case op.failure != nil:
		body["error"] = errorJSON(op.failure)
	case op.work == Upgrade: // recordings show an error on running and on successful upgrades
		body["error"] = errorJSON(&link.Error{Code: "NotLatestOperation", Message: "Cannot proceed with the operation, as another has taken its place."})
	}
	return reply{body: body.json(), headers: a.pollHint(r)}, nil
}

func (a *Azure) getResult(r *request) (reply, *refusal) {
	op, refused := a.findOperation(r)
	switch {
	case refused != nil:
		return reply{}, refused
	case op.ended.IsZero():
		return op.accepted(r, http.StatusAccepted, nil), nil
	case op.failure != nil:
		return reply{}, badRequest(op.failure.Code, "%s", op.failure.Message)
	}
	return reply{status: http.StatusNoContent}, nil
}
