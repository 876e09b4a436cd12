package props

import "cmp"

// String is the change in one line, such as "Node count: 3 → 5".
func (d Diff) String() string {
	d, name := d.InWords(), d.Field
	if f := FieldAt(d.Field); f != nil {
		name = f.Label
	}
	return name + ": " + cmp.Or(d.From, "none") + " → " + cmp.Or(d.To, "none")
}
