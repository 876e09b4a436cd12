package sim

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"al.essio.dev/pkg/shellescape"

	"akspool/sim/link"
)

// files are those in Options.Dir.
type files struct {
	requests, harm *os.File
	env            string
	exports        []byte // what this server wrote to env
}

// open gives options that also log to the files.
func (f *files) open(opts Options) (_ Options, err error) {
	if err := os.MkdirAll(opts.Dir, 0o700); err != nil {
		return opts, err
	}
	// Callers wait for env, so that of an earlier run must not be there meanwhile.
	if err := os.Remove(filepath.Join(opts.Dir, "env")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return opts, err
	}
	if f.requests, err = os.Create(filepath.Join(opts.Dir, "requests.jsonl")); err != nil {
		return opts, err
	}
	if f.harm, err = os.Create(filepath.Join(opts.Dir, "harm.jsonl")); err != nil {
		return opts, err
	}
	opts.OnRequest, opts.OnHarm = logTo(f.requests, opts.OnRequest), logTo(f.harm, opts.OnHarm)
	return opts, nil
}

// logTo needs no lock: a line is one write, and a file takes one write at a time.
func logTo[T Request | link.Harm](file *os.File, also func(T)) func(T) {
	return func(entry T) {
		_ = json.NewEncoder(file).Encode(entry) // a full disk does not stop the simulator
		if also != nil {
			also(entry)
		}
	}
}

// close takes env away, or a script that waits for the next run's would find this one first.
func (f *files) close() {
	_, _ = f.requests.Close(), f.harm.Close() // nothing is buffered
	// A later run may have taken the folder over.
	if now, err := os.ReadFile(f.env); err == nil && bytes.Equal(now, f.exports) {
		_ = os.Remove(f.env) // the next run tries again
	}
}

// Environment is the variables with which akspool talks to this server, given a file that holds its CA.
func (s *Server) Environment(caFile string) [][2]string {
	variables := [][2]string{
		{"AKSPOOL_ARM_ENDPOINT", s.URL}, {"AZURE_AUTHORITY_HOST", s.URL}, {"AZURE_TOKEN_CREDENTIALS", "EnvironmentCredential"},
		{"AZURE_TENANT_ID", Tenant}, {"AZURE_CLIENT_ID", ClientID}, {"AZURE_CLIENT_SECRET", Secret}, {"SSL_CERT_FILE", caFile},
		{"AKSPOOL_PRICES_ENDPOINT", s.URL},
	}
	if s.opts.Speed > 1 {
		poll := max(time.Duration(float64(5*time.Second)/s.opts.Speed), 20*time.Millisecond)
		variables = append(variables, [2]string{"AKSPOOL_POLL_INTERVAL", poll.Round(time.Millisecond).String()})
	}
	return variables
}

func (s *Server) writeEnvironment(dir string, ownHistory bool) error {
	caFile, err := filepath.Abs(filepath.Join(dir, "ca.pem"))
	if err != nil {
		return err
	}
	variables := s.Environment(caFile)
	if ownHistory { // or akspool undo would take a run on the copy for one on the real cluster
		folder := filepath.Dir(caFile)
		variables = append(variables, [2]string{"XDG_STATE_HOME", filepath.Join(folder, "state")})
	}
	var exports []byte
	for _, v := range variables {
		exports = fmt.Appendf(exports, "export %s=%s\n", v[0], shellescape.Quote(v[1]))
	}
	env := filepath.Join(dir, "env")
	if err := errors.Join(os.WriteFile(caFile, s.CA, 0o600), os.WriteFile(env+".new", exports, 0o600)); err != nil {
		return err
	}
	s.files.env, s.files.exports = env, exports
	return os.Rename(env+".new", env)
}
