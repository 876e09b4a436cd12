package export

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/tidwall/gjson"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/seq"
)

// The arguments are those of azurerm 4.
// https://registry.terraform.io/providers/hashicorp/azurerm/latest/docs/resources/kubernetes_cluster_node_pool
const (
	poolResource    = "azurerm_kubernetes_cluster_node_pool"
	clusterResource = "azurerm_kubernetes_cluster"
)

// notInDefaultPool are the fields that default_node_pool has no argument for.
var notInDefaultPool = []*props.Field{props.Mode, props.OSType, props.Priority, props.EvictionPolicy, props.SpotPrice, props.Taints, props.MaxUnavailable}

// unknownSKUs are refused by azurerm 4.74.
var unknownSKUs = []string{"CBLMariner", "Mariner", "Windows2025", "AzureContainerLinux"}

// Terraform is the change to the azurerm configuration that keeps Terraform from undoing the plan.
func Terraform(p ops.Plan) string {
	file := hclwrite.NewEmptyFile()
	body := file.Body()
	for _, line := range heading(p) {
		body.AppendUnstructuredTokens(hclwrite.Tokens{{Bytes: []byte(line + "\n")}})
	}
	name := p.Change.Pool
	switch {
	case len(p.Steps) == 0 && len(p.Diffs) == 0:
		remark(body, "There is no change to make.")
	case p.To == nil && p.Intent != nil:
		remark(body, "Remove the %s whose name is %q, or the next apply creates the pool again.", poolResource, name)
	case p.To == nil:
		remark(body, "Terraform does not manage what this changes.")
	case p.To.Type == ops.VirtualMachines || p.To.Gateway():
		remark(body, "%s cannot describe a pool of type VirtualMachines or of mode Gateway. Manage it with az, or with the azapi provider.", poolResource)
	case p.From == nil || p.To.Name != name:
		newPool(body, p)
	default:
		changedPool(body, p)
	}
	return string(hclwrite.Format(file.Bytes()))
}

func remark(body *hclwrite.Body, format string, args ...any) {
	body.AppendUnstructuredTokens(hclwrite.Tokens{{Bytes: []byte(comment(format, args...) + "\n")}})
}

// managed are the pool's fields that Terraform has an argument for. An autoscaled pool's count is not its to set.
func managed(pool ops.Pool, wanted func(*props.Field) bool) []*props.Field {
	return slices.DeleteFunc(slices.Clone(props.Fields), func(f *props.Field) bool {
		return f.Terraform == "" || f == props.Count && pool.Autoscaler.On || !wanted(f)
	})
}

func newPool(body *hclwrite.Body, p ops.Plan) {
	pool := *p.To
	if p.From != nil {
		remark(body, "Replace the resource of pool %q with this one.", p.Change.Pool)
	}
	remark(body, "After the import, add any Azure defaults that `terraform plan` shows.")
	imported := body.AppendNewBlock("import", nil).Body()
	imported.SetAttributeTraversal("to", hcl.Traversal{hcl.TraverseRoot{Name: poolResource}, hcl.TraverseAttr{Name: label(pool.Name)}})
	imported.SetAttributeValue("id", cty.StringVal(pool.ID()))
	body.AppendNewline()
	resource := body.AppendNewBlock("resource", []string{poolResource, label(pool.Name)}).Body()
	resource.SetAttributeValue("name", cty.StringVal(pool.Name))
	resource.SetAttributeValue("kubernetes_cluster_id", cty.StringVal(pool.Cluster.String()))
	// The surge is always written, because Azure gives it a default that Terraform would try to remove.
	setFields(resource, pool, managed(pool, func(f *props.Field) bool { return !isDefault(f, pool.Spec) || f == props.MaxSurge }))
	remarkUnmanaged(body, pool, func(f *props.Field) bool { return !isDefault(f, pool.Spec) })
	if pool.Spec.Bool(props.NoOutboundNAT) {
		resource.AppendNewBlock("windows_profile", nil).Body().SetAttributeValue("outbound_nat_enabled", cty.False)
	}
	if p.From != nil && p.From.System() {
		defaultPool(body, pool, changes(p))
	}
}

// changes are the fields whose arguments have to be set.
func changes(p ops.Plan) []*props.Field {
	from, to := p.From.With(props.Set(props.Tags, p.From.OwnTags())), *p.To
	// Once a rotation's original pool is gone, nothing says what the configuration still has.
	forgotten := p.Intent != nil && p.Intent.Role != ops.Original
	return managed(to, func(f *props.Field) bool {
		return !f.Same(from.Spec, to.Spec) || f == props.Count && from.Autoscaler.On || forgotten && !isDefault(f, to.Spec)
	})
}

func changedPool(body *hclwrite.Body, p ops.Plan) {
	pool, fields := *p.To, changes(p)
	if len(fields) == 0 {
		remark(body, "Terraform does not manage what this changes.")
		return
	}
	remark(body, "Set these arguments, and leave the others as they are.")
	if pool.Autoscaler.On {
		remark(body, "The autoscaler sets the count: remove it from the configuration, or an apply resets it.")
	}
	setFields(body.AppendNewBlock("resource", []string{poolResource, label(pool.Name)}).Body(), pool, fields)
	remarkUnmanaged(body, pool, func(f *props.Field) bool { return !f.Same(p.From.Spec, pool.Spec) })
	if p.From.System() {
		defaultPool(body, pool, fields)
	}
}

// defaultPool is the other place where a System pool can be declared. Azure does not say which it is.
func defaultPool(body *hclwrite.Body, pool ops.Pool, fields []*props.Field) {
	body.AppendNewline()
	if !pool.System() {
		remark(body, "If it is the cluster's default_node_pool, declare another System pool there first.")
		return
	}
	remark(body, "Or, if it is the cluster's default_node_pool:")
	block := body.AppendNewBlock("resource", []string{clusterResource, label(pool.Cluster.Name)}).Body().AppendNewBlock("default_node_pool", nil).Body()
	block.SetAttributeValue("name", cty.StringVal(pool.Name))
	if slices.Contains(fields, props.Taints) {
		block.SetAttributeValue("only_critical_addons_enabled", cty.BoolVal(slices.Contains(pool.Spec.List(props.Taints), "CriticalAddonsOnly=true:NoSchedule")))
	}
	setFields(block, pool, slices.DeleteFunc(slices.Clone(fields), func(f *props.Field) bool { return slices.Contains(notInDefaultPool, f) }))
}

var notInLabel = regexp.MustCompile(`^[^A-Za-z_]|[^\w-]`)

func label(name string) string { return notInLabel.ReplaceAllString(name, "_") }

// remarkUnmanaged names the wanted settings that the provider has no argument for.
func remarkUnmanaged(body *hclwrite.Body, pool ops.Pool, wanted func(*props.Field) bool) {
	unmanaged := seq.Filter(props.Fields, func(f *props.Field) bool {
		return f.Terraform == "" && f.Effect != props.ReadOnly && !slices.Contains([]*props.Field{props.NoOutboundNAT, props.Power, props.LocalDNS}, f) &&
			pool.Spec.Has(f) && wanted(f)
	})
	if len(unmanaged) > 0 {
		remark(body, "The provider has no argument for these settings, so a pool that it creates lacks them: %s.", strings.Join(seq.Map(unmanaged, func(f *props.Field) string { return f.Label }), ", "))
	}
}

// withOneShare gives an upgrade_settings block exactly one of max_surge and max_unavailable, as the provider demands.
func withOneShare(body *hclwrite.Body, pool ops.Pool, fields []*props.Field) (props.Spec, []*props.Field) {
	isShare := func(f *props.Field) bool { return f == props.MaxSurge || f == props.MaxUnavailable }
	at := slices.IndexFunc(fields, func(f *props.Field) bool { return strings.HasPrefix(f.Terraform, "upgrade_settings.") })
	if at < 0 {
		return pool.Spec, fields
	}
	others := slices.DeleteFunc(slices.Clone(fields), isShare)
	switch {
	case pool.Spot:
		return pool.Spec, others
	case pool.SurgeAt(1) == 0:
		remark(body, "upgrade_settings takes max_unavailable or max_surge, not both: remove max_surge if it is there.")
		return pool.Spec, slices.Insert(others, at, props.MaxUnavailable)
	case slices.Contains(fields, props.MaxUnavailable):
		remark(body, "upgrade_settings takes max_surge or max_unavailable, not both: remove max_unavailable if it is there.")
	}
	return pool.Spec.With(props.Set(props.MaxSurge, cmp.Or(pool.Spec.Text(props.MaxSurge), "10%"))), slices.Insert(others, at, props.MaxSurge)
}

func setFields(body *hclwrite.Body, pool ops.Pool, fields []*props.Field) {
	spec, fields := withOneShare(body, pool, fields)
	var nested []*props.Field
	for _, f := range fields {
		if strings.Contains(f.Terraform, ".") || f.Kind == props.ObjectField {
			nested = append(nested, f)
		} else {
			setField(body, f.Terraform, f, spec)
		}
	}
	for _, f := range nested {
		if name, argument, inBlock := strings.Cut(f.Terraform, "."); inBlock {
			block := body.FirstMatchingBlock(name, nil)
			if block == nil {
				block = body.AppendNewBlock(name, nil)
			}
			setField(block.Body(), argument, f, spec)
		} else {
			setField(body, name, f, spec)
		}
	}
}

func setField(body *hclwrite.Body, name string, f *props.Field, spec props.Spec) {
	switch {
	case (f.Kind == props.ObjectField || f == props.HostPorts) && f.Format(spec) == "":
		remark(body, "Remove %s.", name)
	case f == props.OSSKU && slices.Contains(unknownSKUs, spec.Text(f)):
		remark(body, "Omit %s: the provider does not accept %s.", name, spec.Text(f))
	case f == props.PublicIPTags:
		body.SetAttributeValue(name, ipTags(spec.Value(f).JSON))
	default:
		setJSON(body, name, cmp.Or(spec.Value(f).JSON, "null"), f.Kind == props.ObjectField || f == props.HostPorts)
	}
}

// irregular are the nested arguments whose name is not ARM's in snake case.
var irregular = map[string]string{
	"cpuCfsQuota": "cpu_cfs_quota_enabled", "podMaxPids": "pod_max_pid", "sysctls": "sysctl_config",
	"transparentHugePageEnabled": "transparent_huge_page", "netIpv4TcpkeepaliveIntvl": "net_ipv4_tcp_keepalive_intvl",
}

var wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)

// setJSON writes a JSON value as an argument or, with blocks, its objects as nested blocks.
func setJSON(body *hclwrite.Body, name, document string, blocks bool) {
	value := gjson.Parse(document)
	switch {
	case blocks && value.IsObject():
		block := body.AppendNewBlock(name, nil).Body()
		for key, member := range value.ForEach {
			setMember(block, key.Str, member)
		}
	case blocks && value.Get("0").IsObject():
		for _, item := range value.Array() {
			setJSON(body, name, item.Raw, true)
		}
	default:
		var decoded ctyjson.SimpleJSONValue
		if err := decoded.UnmarshalJSON([]byte(document)); err != nil {
			remark(body, "%s cannot be written: %v", name, err)
			return
		}
		body.SetAttributeValue(name, decoded.Value)
	}
}

func setMember(block *hclwrite.Body, key string, value gjson.Result) {
	name := cmp.Or(irregular[key], label(strings.ToLower(wordStart.ReplaceAllString(key, "${1}_$2"))))
	switch ports := strings.Fields(value.Str); {
	case key == "failSwapOn": // the provider derives it from the swap file
	case key == "netIpv4IpLocalPortRange" && len(ports) == 2:
		block.SetAttributeValue(name+"_min", cty.NumberIntVal(gjson.Parse(ports[0]).Int()))
		block.SetAttributeValue(name+"_max", cty.NumberIntVal(gjson.Parse(ports[1]).Int()))
	default:
		setJSON(block, name, value.Raw, true)
	}
}

func ipTags(document string) cty.Value {
	tags := map[string]cty.Value{}
	for _, tag := range gjson.Parse(document).Array() {
		tags[tag.Get("ipTagType").Str] = cty.StringVal(tag.Get("tag").Str)
	}
	return cty.ObjectVal(tags)
}
