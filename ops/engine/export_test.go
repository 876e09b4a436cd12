package engine

import "akspool/ops/gather"

func (e *Engine) Gatherer() *gather.Gatherer { return e.facts }
