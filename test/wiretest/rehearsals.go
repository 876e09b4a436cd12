package wiretest

import (
	"time"

	"akspool/ops/rehearsal"
	"akspool/ui/simulator/stage"
)

// Rehearsals can be played from a synctest bubble. A bubble cannot hold another, so each starts from a goroutine outside it.
var Rehearsals = rehearsal.Simulator{Open: stage.Open, Clock: func(start time.Time, play func(func(rehearsal.Frame)), watch func(rehearsal.Frame)) (err error) {
	h := <-helpers
	h.work <- func() { err = rehearsal.VirtualTime(start, play, func(f rehearsal.Frame) { h.frames <- f }) }
	for f := range h.frames {
		watch(f)
	}
	return err
}}

// helper is a goroutine that belongs to no bubble, and neither do its channels.
type helper struct {
	work   chan func()
	frames chan rehearsal.Frame
}

var helpers = make(chan helper)

func init() {
	go func() {
		for {
			h := helper{make(chan func()), make(chan rehearsal.Frame)}
			helpers <- h
			go func() {
				defer close(h.frames)
				(<-h.work)()
			}()
		}
	}()
}
