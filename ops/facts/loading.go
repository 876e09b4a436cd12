package facts

import "akspool/ops/seq"

// Loading names the sources that have been asked for a fact and have not answered yet, such as "the quota".
func (s *Set) Loading() []string {
	var names []string
	for id, reading := range s.readings {
		if reading.Loading() {
			names = append(names, id.Source.phrase(id.Key))
		}
	}
	return seq.Distinct(names)
}

func (s *Source[V]) phrase(key string) string { return s.Phrase(key) }
