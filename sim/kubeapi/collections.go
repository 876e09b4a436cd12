package kubeapi

import "time"

type set[T comparable] map[T]struct{}

// join adds a member to the set under key.
func join[K, T comparable](sets map[K]set[T], key K, member T) {
	if sets[key] == nil {
		sets[key] = set[T]{}
	}
	sets[key][member] = struct{}{}
}

// leave undoes join, and forgets a set that became empty.
func leave[K, T comparable](sets map[K]set[T], key K, member T) {
	delete(sets[key], member)
	if len(sets[key]) == 0 {
		delete(sets, key)
	}
}

// queue holds each item once, in order of arrival, so that runs are repeatable.
type queue[T comparable] struct {
	items  []T
	queued set[T]
}

func (q *queue[T]) add(item T) {
	if _, ok := q.queued[item]; ok {
		return
	}
	if q.queued == nil {
		q.queued = set[T]{}
	}
	q.queued[item] = struct{}{}
	q.items = append(q.items, item)
}

func (q *queue[T]) pending() bool { return len(q.items) > 0 }

func (q *queue[T]) drain(handle func(T)) {
	items := q.items
	q.items, q.queued = nil, nil
	for _, item := range items {
		handle(item)
	}
}

// journal lists what something has happened to, so that a reader need not look at the rest.
type journal[T any] struct {
	start int
	items []T
}

func (j *journal[T]) add(item T) {
	if len(j.items) == historyLimit {
		j.reset()
	}
	j.items = append(j.items, item)
}

// reset makes every reader start afresh.
func (j *journal[T]) reset() { j.start, j.items = j.end()+1, nil }

func (j *journal[T]) end() int { return j.start + len(j.items) }

func (j *journal[T]) since(position int) (_ []T, ok bool) {
	if position < j.start {
		return nil, false
	}
	return j.items[position-j.start:], true
}

// adjust adds to a key's count, and forgets one that became zero.
func adjust[K comparable](counts map[K]int, key K, delta int) {
	if counts[key] += delta; counts[key] == 0 {
		delete(counts, key)
	}
}

type task struct {
	at    time.Time
	order uint64
	run   func()
}

// taskHeap is a heap of tasks, the earliest first.
type taskHeap []task

func (a taskHeap) Len() int      { return len(a) }
func (a taskHeap) Swap(i, j int) { a[i], a[j] = a[j], a[i] }
func (a *taskHeap) Push(t any)   { *a = append(*a, t.(task)) }

func (a taskHeap) Less(i, j int) bool {
	if a[i].at.Equal(a[j].at) {
		return a[i].order < a[j].order
	}
	return a[i].at.Before(a[j].at)
}

func (a *taskHeap) Pop() any {
	last := len(*a) - 1
	t := (*a)[last]
	(*a)[last] = task{}
	*a = (*a)[:last]
	return t
}
