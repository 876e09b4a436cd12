package rotate

import (
	"time"

	"akspool/ops"
	"akspool/ops/props"
)

// Memory is what a runner carries from one decision to the next: its counts of the cluster, and the answers to its
// evictions. A runner that starts without it takes the same steps, and asks again what it has forgotten.
type Memory struct {
	clusterIndex
	refusals map[string]refusal // by the pod's UID
	// spent counts the evictions that a budget's status does not show yet. A new status is a new key.
	spent map[*ops.Budget]int

	fingerprinted props.Spec
	fingerprint   string // of printed
}

// refusal is the API server's last answer to the eviction of a pod.
type refusal struct {
	reason      string
	since, next time.Time   // the first refusal, and when to ask again
	budget      *ops.Budget // as it was then, if the pod has one
}

// retriesPerPoll limits how many refused evictions are asked for again in one poll interval.
const retriesPerPoll = 8

// maxRetryPause is what the pause between two requests grows to, however short the poll interval.
// It is that of kubectl drain.
const maxRetryPause = 5 * time.Second

// Changed records that a node change of the last decision has been written.
func (m *Memory) Changed(change ops.NodeChange) {
	if m.annotated[idOf(change.Node)] = change.Node.ResourceVersion; change.DrainAnnotation == nil {
		delete(m.annotated, idOf(change.Node))
	}
}

// Watch records a view between two decisions, so that pods which end with their machine are not missed.
func (m *Memory) Watch(k *ops.Kube, now time.Time) { m.update(k, m.scope, now) }

// Evicted records that an eviction of the last decision was accepted.
func (m *Memory) Evicted(evicted *ops.Pod) {
	delete(m.refusals, evicted.UID)
	w := m.workload(evicted.Workload())
	w.noteMove(evicted, m.baseline(w).Available)
	if !evicted.Ready {
		return
	}
	// A pod that restarts quickly may be back before the next view.
	w.taken++
	w.observe(w.ready - w.taken)
	if b := m.budgetOf(evicted); b != nil {
		if m.spent == nil {
			m.spent = map[*ops.Budget]int{}
		}
		m.spent[b]++
	}
}

// Refused records that a budget or a webhook refused an eviction of the last decision.
func (m *Memory) Refused(refused *ops.Pod, reason string, now time.Time, poll time.Duration) {
	if m.refusals == nil {
		m.refusals = map[string]refusal{}
	}
	r, before := m.refusals[refused.UID]
	if !before {
		r.since = now
	}
	pause := max(poll*time.Duration(1+len(m.refusals)/retriesPerPoll), min(now.Sub(r.since)/4, maxRetryPause))
	r.reason, r.budget, r.next = reason, m.budgetOf(refused), now.Add(pause)
	m.refusals[refused.UID] = r
}

func (m *Memory) budgetOf(p *ops.Pod) *ops.Budget {
	if at := m.budgetsOf(&pod{Pod: p, workload: m.workload(p.Workload())}); len(at) == 1 {
		return m.budgets[at[0]]
	}
	return nil
}

func (m *Memory) fingerprintOf(p ops.Pool) string {
	if m == nil {
		return settingsOf(p).fingerprint()
	}
	if m.fingerprinted != p.Spec {
		m.fingerprinted, m.fingerprint = p.Spec, settingsOf(p).fingerprint()
	}
	return m.fingerprint
}

// counted updates the memory from the observation. It creates a memory if the caller has none.
func (seen Observed) counted(s scope) Observed {
	if seen.Kube == nil {
		return seen
	}
	if seen.Memory == nil {
		seen.Memory = &Memory{}
	}
	seen.Memory.update(seen.Kube, s, seen.Now)
	return seen
}
