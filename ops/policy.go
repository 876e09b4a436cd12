package ops

// Policy is the Azure Policy behind a denial, by the names that the portal shows where Azure gives them.
type Policy struct{ Assignment, Definition string }

// PolicyFix is what to do about a denial.
const PolicyFix = "Change the request to meet the Azure policy, or ask its owner for an exemption."

func (p Policy) String() string {
	if p.Definition == "" {
		return `the policy assignment "` + p.Assignment + `"`
	}
	return `the policy assignment "` + p.Assignment + `" (definition "` + p.Definition + `")`
}
