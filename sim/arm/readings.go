package arm

// Readings choose between the readings of what Azure does not document.
type Readings struct {
	// DeleteDrains has AKS drain a pool that it deletes or stops. Its documentation says both:
	// https://learn.microsoft.com/azure/aks/resize-node-pool, https://learn.microsoft.com/azure/aks/delete-node-pool
	DeleteDrains bool `yaml:"deleteDrains"`
	// NoETags leaves them out, as replies at api-version 2025-08-01 did.
	NoETags bool `yaml:"noETags"`
	// AutoscalerChangesETag lets If-Match notice a count that the autoscaler has moved.
	AutoscalerChangesETag bool `yaml:"autoscalerChangesETag"`
	// ConflictFirst answers 409, not 412, when both apply.
	ConflictFirst bool `yaml:"conflictFirst"`
	// DisablingIgnoresCount keeps the count in a request that switches the autoscaler off from scaling the pool.
	DisablingIgnoresCount bool `yaml:"disablingIgnoresCount"`
	// OmittedAutoscalerStays keeps the autoscaler on when a request does not mention it.
	OmittedAutoscalerStays bool `yaml:"omittedAutoscalerStays"`
	// LowMaximumRefused refuses a maximum below the count.
	LowMaximumRefused bool `yaml:"lowMaximumRefused"`
	// CountIsReached has a failed or aborted scale read as the count it reached, not the one it aimed at.
	CountIsReached bool `yaml:"countIsReached"`
	// FailedClusterRefuses has a Failed cluster take no pool writes.
	FailedClusterRefuses bool `yaml:"failedClusterRefuses"`
	// SystemEvictionsAllowed lets clients evict the pods of kube-system where AKS hosts the system pool and denies other writes there.
	SystemEvictionsAllowed bool `yaml:"systemEvictionsAllowed"`
}
