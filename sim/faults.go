package sim

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"akspool/config/yamlfile"
	"akspool/sim/arm"
	"akspool/sim/login"
	"akspool/sim/prices"
)

// Fault spoils the requests that it matches. Its times are real time.
type Fault struct {
	API     API    `yaml:"api"`     // default ARM, or Prices if the path names them
	Method  string `yaml:"method"`  // default any
	Path    string `yaml:"path"`    // a part of it, in any letter case
	PathEnd string `yaml:"pathEnd"` // likewise, its end
	Skip    int    `yaml:"skip"`    // matches to let pass first
	Times   int    `yaml:"times"`   // default always

	Delay      time.Duration `yaml:"delay"`
	Status     int           `yaml:"status"`
	Code       string        `yaml:"code"`
	Message    string        `yaml:"message"`
	RetryAfter int           `yaml:"retryAfter"` // seconds
	Drop       bool          `yaml:"drop"`       // close the connection without an answer
	CarriedOut bool          `yaml:"carriedOut"` // the request takes effect, and only its answer is lost
}

func (f *Fault) check() error {
	apis := []API{ARM, Kube, Login, Prices}
	switch {
	case f.API != "" && !slices.Contains(apis, API(strings.ToLower(string(f.API)))):
		return fmt.Errorf("a fault's api must be one of %v, not %q", apis, f.API)
	case f.Status != 0 && (f.Status < 400 || f.Status > 599):
		return fmt.Errorf("a fault's status must be from 400 to 599, not %d", f.Status)
	case f.Status == 0 && f.Delay == 0 && !f.Drop:
		return errors.New("a fault needs a status, a delay or drop: true")
	case min(f.Skip, f.Times, f.RetryAfter) < 0:
		return errors.New("a fault's skip, times and retryAfter cannot be negative")
	}
	return nil
}

func (f *Fault) api() API {
	if path := strings.ToLower(f.Path); strings.Contains(path, "retail") && strings.Contains(prices.Path, path) || strings.Trim(path, "/") == "prices" {
		return cmp.Or(f.API, Prices)
	}
	return cmp.Or(f.API, ARM)
}

type faults struct {
	mu     sync.Mutex
	active []*Fault
}

// Inject adds a fault, until it is used up or lifted.
func (w *World) Inject(f Fault) (lift func()) {
	w.faults.edit(func(active []*Fault) []*Fault { return append(active, &f) })
	return func() {
		w.faults.edit(func(active []*Fault) []*Fault {
			return slices.DeleteFunc(active, func(other *Fault) bool { return other == &f })
		})
	}
}

func (fs *faults) edit(change func([]*Fault) []*Fault) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	fs.active = change(fs.active)
}

// take finds the fault that a request meets. It is zero for none.
func (fs *faults) take(api API, r *http.Request) Fault {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	for i, f := range fs.active {
		switch {
		case !strings.EqualFold(string(f.api()), string(api)), !strings.EqualFold(cmp.Or(f.Method, r.Method), r.Method):
		case !strings.Contains(strings.ToLower(r.URL.Path), strings.ToLower(f.Path)):
		case !strings.HasSuffix(strings.ToLower(r.URL.Path), strings.ToLower(f.PathEnd)):
		case f.Skip > 0:
			f.Skip--
		default:
			if f.Times--; f.Times == 0 {
				fs.active = slices.Delete(fs.active, i, i+1)
			}
			return *f
		}
	}
	return Fault{}
}

var usualCodes = map[int]string{
	http.StatusForbidden: "AuthorizationFailed", http.StatusConflict: "OperationNotAllowed",
	http.StatusTooManyRequests: "Throttled", http.StatusBadGateway: "BadGatewayConnection",
}

func (f Fault) answer(api API, w http.ResponseWriter) {
	if f.Drop {
		panic(http.ErrAbortHandler)
	}
	if f.RetryAfter > 0 && api == Prices {
		w.Header().Set(prices.RetryHeader, strconv.Itoa(f.RetryAfter))
	} else if f.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(f.RetryAfter))
	}
	plain, message := strings.ReplaceAll(http.StatusText(f.Status), " ", ""), cmp.Or(f.Message, http.StatusText(f.Status))
	switch api {
	case Kube:
		writeKubeError(w, f.Status, cmp.Or(f.Code, plain), message)
	case Prices:
		prices.WriteError(w, f.Status, cmp.Or(f.Code, plain), message)
	case Login:
		login.WriteError(w, f.Status, cmp.Or(f.Code, "invalid_grant"), message)
	default:
		w.Header().Set("x-ms-request-id", "00000000-0000-4000-8000-000000000"+strconv.Itoa(f.Status))
		arm.WriteError(w, f.Status, cmp.Or(f.Code, usualCodes[f.Status], plain), message)
	}
}

func writeKubeError(w http.ResponseWriter, status int, reason, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(metav1.Status{ // the caller may have gone
		TypeMeta: metav1.TypeMeta{Kind: "Status", APIVersion: "v1"},
		Status:   metav1.StatusFailure, Reason: metav1.StatusReason(reason), Message: message, Code: int32(status),
	})
}

// faultsPath takes a fault by POST, in YAML or JSON, and lifts them all on DELETE.
const faultsPath = "/sim/faults"

func (w *World) serveFaults(out http.ResponseWriter, r *http.Request, body []byte) {
	switch r.Method {
	case http.MethodDelete:
		w.faults.edit(func([]*Fault) []*Fault { return nil })
	case http.MethodPost:
		var f Fault
		if err := cmp.Or(yamlfile.Decode("the fault", body, &f), f.check()); err != nil {
			http.Error(out, err.Error(), http.StatusBadRequest)
			return
		}
		w.Inject(f)
	default:
		http.Error(out, "POST a fault, or DELETE them all", http.StatusMethodNotAllowed)
		return
	}
	out.WriteHeader(http.StatusNoContent)
}
