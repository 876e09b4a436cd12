package ops

import "akspool/ops/txt"

// Cleaned is a pool from outside with the text that lists show made safe. The Spec stays as it came, to be written back.
func (p Pool) Cleaned() Pool {
	p.Name, p.Type, p.State = txt.Clean(p.Name), PoolType(txt.Clean(string(p.Type))), State(txt.Clean(string(p.State)))
	p.Mode, p.OS, p.Size, p.Version = txt.Clean(p.Mode), txt.Clean(p.OS), txt.Clean(p.Size), txt.Clean(p.Version)
	return p
}
