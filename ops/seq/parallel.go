package seq

import (
	"fmt"
	"log/slog"
	"runtime/debug"

	"golang.org/x/sync/errgroup"
)

// Parallel is Map with up to limit conversions at a time. If one panics, so does Parallel once the others have ended,
// because only the caller's goroutine can turn a panic into an error.
func Parallel[T, U any](items []T, limit int, convert func(T) U) []U {
	converted := make([]U, len(items))
	var group errgroup.Group
	group.SetLimit(limit)
	for i, item := range items {
		group.Go(func() (err error) {
			defer func() {
				if cause := recover(); cause != nil {
					err = relayedPanic{fmt.Sprint(cause), string(debug.Stack())}
				}
			}()
			converted[i] = convert(item)
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		panic(err)
	}
	return converted
}

// relayedPanic prints as its cause, and gives a log the stack on which it happened.
type relayedPanic struct{ cause, stack string }

func (p relayedPanic) Error() string        { return p.cause }
func (p relayedPanic) LogValue() slog.Value { return slog.StringValue(p.cause + "\n" + p.stack) }
