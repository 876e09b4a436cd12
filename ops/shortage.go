package ops

import "regexp"

// These match the code or the message of an error that a pool of another VM size may avoid.
// https://learn.microsoft.com/troubleshoot/azure/azure-kubernetes/error-codes/
var (
	CapacityError = regexp.MustCompile(`(?i)Allocation ?Failed|Overconstrained\w*AllocationRequest|SkuNotAvailable`)
	QuotaError    = regexp.MustCompile(`(?i)QuotaExceeded|InsufficientVCPUQuota|(cores|vcpu) quota`)
)
