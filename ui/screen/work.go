package screen

import (
	"context"
	"runtime/debug"
	"slices"

	tea "charm.land/bubbletea/v2"
)

// Posted is a message that carries a function for the root model to call.
type Posted func()

// Panic carries a panic in a screen's work to the UI's goroutine, which can restore the terminal.
type Panic struct {
	Cause any
	Stack []byte
}

type task struct {
	ctx    context.Context
	cancel context.CancelFunc
}

// Go does slow work on another goroutine, where it must not touch the screen. It hands results back through
// post, whose functions run in order on the UI's goroutine. Once the work is cancelled, by the returned
// function or by its owner being closed, nothing more that it posts is run: a stale reply never arrives.
func (c *Context) Go(owner Screen, work func(ctx context.Context, post func(func()))) context.CancelFunc {
	ctx, cancel := context.WithCancel(c.lifetime)
	ended := func(t task) bool { return t.ctx.Err() != nil }
	c.tasks[owner] = append(slices.DeleteFunc(c.tasks[owner], ended), task{ctx, cancel})
	mail := make(chan func())
	var receive tea.Cmd
	receive = func() tea.Msg {
		select {
		case apply := <-mail:
			return Posted(func() {
				if ctx.Err() == nil {
					c.Command(receive)
					apply()
				}
			})
		case <-ctx.Done():
			return nil
		}
	}
	post := func(apply func()) {
		select {
		case mail <- apply:
		case <-ctx.Done():
		}
	}
	c.Command(receive)
	c.Command(func() (msg tea.Msg) {
		defer func() {
			if cause := recover(); cause != nil {
				p := Panic{cause, debug.Stack()}
				msg = Posted(func() { panic(p) })
			}
		}()
		work(ctx, post)
		post(cancel)
		return nil
	})
	return cancel
}

// Batched hands what a search finds to the UI's goroutine. What arrives while a frame is drawn comes as one batch, so that
// a thousand results do not cost a thousand frames.
func Batched[T any](post func(func()), apply func([]T), search func(found func(T))) {
	results, delivered := make(chan T, 1024), make(chan struct{})
	go func() {
		defer close(delivered)
		for first := range results {
			batch := []T{first}
			for range len(results) {
				batch = append(batch, <-results)
			}
			post(func() { apply(batch) })
		}
	}()
	defer func() { close(results); <-delivered }()
	search(func(result T) { results <- result })
}
