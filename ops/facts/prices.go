package facts

import "akspool/ops"

// Prices are the list prices of the cluster's region. With the empty key they cover every VM size.
var Prices = declare(Source[ops.Prices]{Name: "prices", Lost: "every cost, and right-sizing"})
