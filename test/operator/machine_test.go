package operator

import (
	"io"
	"net/http"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"akspool/sim/inmemory"
)

func TestASuspendedMachineHoldsAllItsTraffic(t *testing.T) {
	for arrives, early := range map[bool]int32{false: 1, true: 2} {
		synctest.Test(t, func(t *testing.T) {
			var arrived, answered atomic.Int32
			m := &Machine{network: inmemory.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if arrived.Add(1); r.URL.Path == "/watch" {
					w.(http.Flusher).Flush()
					time.Sleep(time.Minute)
					_, _ = io.WriteString(w, "an event")
				}
			}))}
			ask := func(method, path string) {
				request, _ := http.NewRequest(method, "https://127.0.0.1:0"+path, nil)
				if answer, err := m.RoundTrip(request); err == nil {
					_, _ = io.ReadAll(answer.Body)
					answered.Add(1)
				}
			}
			m.SuspendAt(1, arrives, time.Hour)
			for _, call := range [][2]string{{http.MethodGet, "/watch"}, {http.MethodPut, "/pool"}, {http.MethodGet, "/pool"}} {
				go ask(call[0], call[1])
				synctest.Wait()
			}
			time.Sleep(59 * time.Minute)
			if !m.Suspended() || arrived.Load() != early || answered.Load() != 0 {
				t.Errorf("while suspended, %d requests arrived and %d were answered", arrived.Load(), answered.Load())
			}
			time.Sleep(2 * time.Minute)
			if m.Suspended() || answered.Load() != 3 {
				t.Errorf("after waking, %d requests were answered", answered.Load())
			}
		})
	}
}
