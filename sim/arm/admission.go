package arm

import (
	"encoding/json"
	"strings"

	"akspool/sim/link"
)

// safeguarded reports whether Deployment Safeguards is at the level Enforce, as it always is on AKS Automatic.
// https://learn.microsoft.com/azure/aks/deployment-safeguards
func (c *cluster) safeguarded() bool {
	var sku struct{ Name string }
	var profile struct{ Level string }
	_, _ = json.Unmarshal(c.body["sku"], &sku), json.Unmarshal(c.properties["safeguardsProfile"], &profile) // either may be missing
	return strings.EqualFold(sku.Name, "Automatic") || strings.HasPrefix(profile.Level, "Enforce")
}

// showPolicyAddon adds the add-on that Deployment Safeguards cannot be without.
func (c *cluster) showPolicyAddon() {
	if c.safeguarded() {
		setDefault(c.properties, "addonProfiles", json.RawMessage(`{"azurepolicy":{"enabled":true}}`))
	}
}

func (c *cluster) admission() link.Admission {
	var hosted struct{ Enabled bool }
	_ = json.Unmarshal(c.properties["hostedSystemProfile"], &hosted) // it may be missing
	return link.Admission{
		NodeEdits: c.safeguarded(), SystemWrites: hosted.Enabled,
		SystemEvictions: hosted.Enabled && !c.azure.settings.Readings.SystemEvictionsAllowed,
	}
}
