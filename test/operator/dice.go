package operator

import (
	"cmp"
	"math/rand/v2"
	"net/http"
	"os"
	"strconv"
	"testing"

	"akspool/sim"
)

// SoakRuns is what make proof and make soak ask for, or zero.
func SoakRuns(t *testing.T) int {
	runs, err := strconv.Atoi(cmp.Or(os.Getenv("AKSPOOL_SOAK_RUNS"), "0"))
	if err != nil {
		t.Fatalf("AKSPOOL_SOAK_RUNS: %v", err)
	}
	return runs
}

// Dice make the choices of a seeded test.
type Dice struct{ *rand.Rand }

// NewDice gives each test a stream of its own.
func NewDice(seed int, stream uint64) Dice { return Dice{rand.New(rand.NewPCG(uint64(seed), stream))} }

func (d Dice) OneIn(n int) bool { return d.IntN(n) == 0 }

func Pick[T any](d interface{ IntN(int) int }, choices ...T) T { return choices[d.IntN(len(choices))] }

// Fault spoils a few requests.
func (d Dice) Fault() sim.Fault {
	f := Pick(d,
		sim.Fault{Status: http.StatusTooManyRequests, RetryAfter: Pick(d, 5, 120)},
		sim.Fault{Status: http.StatusBadGateway, Path: "/operations/"},
		sim.Fault{Status: http.StatusNotFound, Path: "/operations/"},
		sim.Fault{Status: http.StatusConflict, Method: http.MethodPut, Code: "EtagMismatch"},
		sim.Fault{Status: http.StatusGatewayTimeout, Method: Pick(d, http.MethodPut, http.MethodDelete), CarriedOut: true},
		sim.Fault{Drop: true},
		sim.Fault{API: sim.Login, Status: http.StatusBadRequest, Path: "/token"},
		sim.Fault{API: sim.Kube, Status: http.StatusServiceUnavailable},
		sim.Fault{API: sim.Kube, Method: Pick(d, http.MethodPatch, http.MethodPost), Drop: true, CarriedOut: true},
	)
	f.Skip, f.Times = d.IntN(12), 1+d.IntN(8)
	return f
}
