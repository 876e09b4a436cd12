//go:build conformance && unix

package peers

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
)

var managedPool = fmt.Sprintf(`resource "azurerm_kubernetes_cluster_node_pool" "apps" {
  name                        = "apps"
  kubernetes_cluster_id       = %q
  vm_size                     = "Standard_D2s_v5"
  node_count                  = 2
  node_labels                 = { tier = "web" }
  tags                        = { team = "a" }
  temporary_name_for_rotation = "appstmp"
  upgrade_settings {
    max_surge = "10%%"
  }
}
`, clusterID(theirs))

// drift is what Terraform would add, change or destroy. An import alone is none.
func (r *rig) drift() string {
	r.Helper()
	plan := r.Run("tofu", "plan")
	if strings.Contains(plan, "No changes.") || strings.Contains(plan, "0 to add, 0 to change, 0 to destroy") {
		return ""
	}
	return plan
}

func (r *rig) parse(config string) *hclwrite.File {
	r.Helper()
	file, problems := hclwrite.ParseConfig([]byte(config), "main.tf", hcl.InitialPos)
	if problems.HasErrors() {
		r.Fatalf("%v in:\n%s", problems, config)
	}
	return file
}

// edit does what an export tells the operator: it sets the arguments given, in the resources that main.tf has.
func (r *rig) edit(export string) {
	r.Helper()
	config := r.parse(r.Read("main.tf"))
	for _, block := range r.parse(export).Body().Blocks() {
		if target := config.Body().FirstMatchingBlock(block.Type(), block.Labels()); target != nil {
			merge(target.Body(), block.Body())
			for _, share := range []string{"max_surge", "max_unavailable"} {
				if strings.Contains(export, "remove "+share) {
					target.Body().FirstMatchingBlock("upgrade_settings", nil).Body().RemoveAttribute(share)
				}
			}
			if strings.Contains(export, "sets the count: remove it") {
				target.Body().RemoveAttribute("node_count")
			}
		}
	}
	r.Write("main.tf", string(config.Bytes()))
}

func merge(into, from *hclwrite.Body) {
	for name, argument := range from.Attributes() {
		into.SetAttributeRaw(name, argument.Expr().BuildTokens(nil))
	}
	for _, block := range from.Blocks() {
		target := into.FirstMatchingBlock(block.Type(), nil)
		if target == nil {
			target = into.AppendNewBlock(block.Type(), nil)
		}
		merge(target.Body(), block.Body())
	}
}

// follow changes a managed pool with akspool, and wants the exported HCL to be all that Terraform needs.
func (r *rig) follow(change []string) {
	r.Helper()
	export := r.export("terraform", theirs, change...)
	r.apply(theirs, change...)
	r.edit(export)
	if drift := r.drift(); drift != "" {
		r.Fatalf("after %q and this edit:\n%s\nTerraform plans:\n%s", change, export, drift)
	}
}

func TestTerraformAndAkspoolRotateToTheSamePool(t *testing.T) {
	r := start(t)
	r.SetUpTofu(subscription, managedPool)
	r.Run("tofu", "apply", "-auto-approve")
	r.apply(ours, words("add apps --node-vm-size Standard_D2s_v5 --node-count 2 --labels tier=web --tags team=a")...)
	r.alike("the create")

	r.Write("main.tf", strings.Replace(managedPool, "D2s", "D4s", 1))
	r.Run("tofu", "apply", "-auto-approve")
	r.contains(r.Read("sim/requests.jsonl"), "/agentPools/appstmp")
	r.apply(ours, words("rotate apps --node-vm-size Standard_D4s_v5")...)
	r.alike("the rotation")
	r.equal("akspool's view of Terraform's work", r.list(binary, "pools", theirs, "-o", "json")[0],
		listed{Name: "apps", VMSize: "Standard_D4s_v5", Mode: "User", ProvisioningState: "Succeeded", Count: 2})
}

func TestTheExportedHCLLeavesTerraformNothingToDo(t *testing.T) {
	r := start(t)
	r.SetUpTofu(subscription, managedPool)
	r.Run("tofu", "apply", "-auto-approve")
	r.follow(words("rotate apps --node-vm-size standard_d4s_v5 --max-pods 60"))
	r.follow(words("update apps --labels tier=api --node-taints a=b:PreferNoSchedule --max-surge 33%", tagFlags(awkward)...))
	r.follow(words("update apps --max-unavailable 1 --os-sku AzureLinux"))
	r.follow(words("update apps --max-surge 1"))
	r.follow(words("scale apps --node-count 3"))
	r.follow(words("autoscale apps --min-count 4 --max-count 6")) // which moves the count
	r.follow(words("rotate apps --node-vm-size Standard_D2s_v5 --zones 1,2"))
	r.follow(words("autoscale apps --off"))
	r.follow(words("update apps --labels= --node-taints= --tags="))

	r.Write("main.tf", managedPool)
	r.contains(r.drift(), "1 to change") // without the edits, Terraform would undo it all
}

func TestExportedResourcesImportWithoutAChange(t *testing.T) {
	r := start(t)
	var config strings.Builder
	for _, pool := range slices.Sorted(maps.Keys(settings)) {
		change := words("add "+pool+" --node-count 1 "+settings[pool], tagFlags(awkward)...)
		config.WriteString(r.export("terraform", theirs, change...))
		r.apply(theirs, change...)
	}
	r.SetUpTofu(subscription, config.String())
	if drift := r.drift(); drift != "" {
		t.Errorf("Terraform plans:\n%s", drift)
	}
}

func TestTheDefaultNodePoolFollowsARotation(t *testing.T) {
	r := start(t)
	r.SetUpTofu(subscription, fmt.Sprintf("import {\n  to = azurerm_kubernetes_cluster.%s\n  id = %q\n}\n", theirs, clusterID(theirs))+managedCluster)
	if drift := r.drift(); drift != "" {
		t.Fatalf("the configuration does not describe the cluster:\n%s", drift)
	}
	r.Run("tofu", "apply", "-auto-approve")
	r.follow(words("rotate system --node-vm-size Standard_D8s_v5", tagFlags(awkward)...))
	r.follow(words("autoscale system --min-count 2 --max-count 4"))
}

const managedCluster = `resource "azurerm_kubernetes_cluster" "theirs" {
  name                = "theirs"
  resource_group_name = "conformance"
  location            = "westeurope"
  dns_prefix          = "theirs"
  identity {
    type = "SystemAssigned"
  }
  default_node_pool {
    name       = "system"
    vm_size    = "Standard_D4s_v5"
    node_count = 2

    only_critical_addons_enabled = true
    upgrade_settings {
      max_surge = "10%"
    }
  }
}
`

func TestWhatAKilledTerraformRotationLeavesIsNotAkspools(t *testing.T) {
	r := start(t)
	r.SetUpTofu(subscription, managedPool)
	r.Run("tofu", "apply", "-auto-approve")
	r.Write("main.tf", strings.Replace(managedPool, "D2s", "D4s", 1))
	kill := r.Background("tofu", "apply", "-auto-approve")
	r.Await("the old pool is being deleted", func() bool { return strings.Contains(r.Read("sim/requests.jsonl"), `"DELETE"`) })
	kill()
	r.Await("the old pool is gone", func() bool { return r.pools(theirs)["apps"] == nil })
	// Terraform creates the pool again, and forgets the temporary one.
	r.Run("tofu", "apply", "-auto-approve")
	left := r.pools(theirs)
	r.equal("the pools", slices.Sorted(maps.Keys(left)), []string{"apps", "appstmp", "system"})

	r.equal("akspool's rotations", strings.TrimSpace(r.Run(binary, "rotation", "list", theirs, "-o", "json")), "[]")
	r.contains(r.Run(binary, words("rotation resume theirs apps --yes")...), "no unfinished rotation", "akspool did not create it")
	r.equal("the exit code for the taken name", r.Try(binary, words("rotate theirs apps --max-pods 60 --temp-name appstmp --yes")...).Code, 3)
	r.contains(r.Try(binary, words("rotate theirs apps --max-pods 60 --dry-run")...).Out, "appstmp", "Terraform")
	r.equal("the pools after akspool's refusals", r.pools(theirs), left)
}
