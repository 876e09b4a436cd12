package ops

import "time"

// LoggedOperation is one operation in Azure's activity log, which has several entries for it.
type LoggedOperation struct {
	Activity               // its latest entry
	Began, Ended time.Time // Ended is zero if the log has no end
	Caller       string    // a user's name, or the ID of an application or a managed identity
	Correlation  string
}
