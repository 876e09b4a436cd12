package props_test

import (
	"slices"
	"strings"
	"testing"

	"akspool/ops/errs"
	"akspool/ops/props"
)

const resources = "/subscriptions/1/resourceGroups/rg/providers/"

// samples has, for each field that is not a choice or a toggle, what is typed and the JSON that Azure is sent.
var samples = map[*props.Field][2]string{
	props.VMSize: {"D4s_v5", `"Standard_D4s_v5"`}, props.Count: {" 0 ", `0`}, props.MinCount: {"2", `2`}, props.MaxCount: {"1000", `1000`},
	props.Zones: {"3, 1 1", `["1","3"]`}, props.SpotPrice: {".50", `0.5`}, props.Version: {"v1.33", `"1.33"`},
	props.MaxPods: {"250", `250`}, props.DiskSize: {"30", `30`},
	props.Labels:   {"example.com/b=,a=1", `{"a":"1","example.com/b":""}`},
	props.Taints:   {"sku=gpu:noschedule,idle:NoExecute", `["sku=gpu:NoSchedule","idle:NoExecute"]`},
	props.Tags:     {`"teams=red,""blue""",cost centre=a=$b`, `{"cost centre":"a=$b","teams":"red,\"blue\""}`},
	props.MaxSurge: {"33 %", `"33%"`}, props.MaxUnavailable: {"1", `"1"`}, props.UpgradeDrainTimeout: {"45", `45`}, props.UpgradeSoak: {"0", `0`},
	props.KubeletConfig: {`{ "podMaxPids": 9 }`, `{"podMaxPids":9}`}, props.LinuxConfig: {`{"sysctls": {}}`, `{"sysctls":{}}`},
	props.LocalDNSConfig: {`{"mode": "Required"}`, `{"mode":"Required"}`}, props.Gateway: {"28", `28`}, props.Greeting: {"Hello\n", `"SGVsbG8K"`},
	props.HostPorts:      {"443/TCP 4000-5000/udp", `[{"portStart":443,"portEnd":443,"protocol":"TCP"},{"portStart":4000,"portEnd":5000,"protocol":"UDP"}]`},
	props.SecurityGroups: {resources + "Microsoft.Network/applicationSecurityGroups/x", `["` + resources + `Microsoft.Network/applicationSecurityGroups/x"]`},
	props.PublicIPTags:   {"RoutingPreference=Internet", `[{"ipTagType":"RoutingPreference","tag":"Internet"}]`},
	props.VMScale:        {"D2s_v5=03,D4s_v5=0", `[{"size":"Standard_D2s_v5","count":3},{"size":"Standard_D4s_v5","count":0}]`},
	props.VMAutoscale:    {"D4s_v5=1-5", `[{"size":"Standard_D4s_v5","minCount":1,"maxCount":5}]`},
}

var resourceTypes = map[*props.Field]string{
	props.Subnet: "Microsoft.Network/virtualNetworks/v/subnets", props.PodSubnet: "Microsoft.Network/virtualNetworks/v/subnets",
	props.PublicIPPrefix: "Microsoft.Network/publicIPPrefixes", props.PlacementGroup: "Microsoft.Compute/proximityPlacementGroups",
	props.HostGroup: "Microsoft.Compute/hostGroups", props.Reservation: "Microsoft.Compute/capacityReservationGroups",
	props.SourceSnapshot: "Microsoft.ContainerService/snapshots",
}

func sampleOf(f *props.Field) (typed, sent string) {
	switch id := resources + resourceTypes[f] + "/x"; {
	case f.Kind == props.ToggleField:
		return "Yes", "true"
	case f.Kind == props.ChoiceField:
		return strings.ToUpper(f.Choices[1]), `"` + f.Choices[1] + `"`
	case resourceTypes[f] != "":
		return id + "/", `"` + id + `"`
	}
	return samples[f][0], samples[f][1]
}

func TestEverySettableFieldReadsBackWhatItShows(t *testing.T) {
	for _, f := range props.Fields {
		if f.Flag == "" {
			continue
		}
		typed, sent := sampleOf(f)
		edit, err := f.Parse(typed)
		if sent == "" || err != nil || edit.JSON != sent {
			t.Errorf("--%s %q gives %s, %v; want %s", f.Flag, typed, edit.JSON, err, sent)
			continue
		}
		shown := f.Format(props.Edits{edit}.Spec())
		if again, err := f.Parse(shown); err != nil || again != edit {
			t.Errorf("--%s is shown as %q, which gives %s, %v", f.Flag, shown, again.JSON, err)
		}
	}
}

func TestFieldsAreDeclaredOnce(t *testing.T) {
	seen := map[string]bool{}
	for _, f := range props.Fields {
		for kind, name := range map[string]string{"path": f.Path, "label": f.Label, "flag": f.Flag, "argument": f.Terraform} {
			if name != "" && seen[kind+name] {
				t.Errorf("two fields have the %s %s", kind, name)
			}
			seen[kind+name] = true
		}
		if f.Help == "" || f.Effect == "" {
			t.Errorf("%s lacks its help or its effect", f.Path)
		}
	}
}

func TestABadValueIsRefusedWithItsRule(t *testing.T) {
	for _, c := range []struct {
		field       *props.Field
		typed, want string
	}{
		{props.Count, "-1", "from 0 to 1000"}, {props.Count, "1e3", "whole number"}, {props.MaxPods, "9", "from 10 to 250"},
		{props.VMSize, "big; rm", "such as Standard_D4s_v5"}, {props.Mode, "Sistem", "Did you mean System?"},
		{props.Zones, "1,west", "zone's number"}, {props.Version, "latest", "such as 1.33"},
		{props.SpotPrice, "0", "neither -1"}, {props.SpotPrice, "NaN", "neither -1"}, {props.SpotPrice, "0.123456", "five decimals"},
		{props.MaxSurge, "101%", "up to 100%"}, {props.Subnet, "snet-apps", "virtualNetworks/VNET/subnets/NAME"},
		{props.Labels, "tier", "key=value"}, {props.Labels, "a=b,a=c", "the same key"}, {props.Labels, "a=$b", "must be empty or"},
		{props.Taints, "a=b", "key=value:Effect"}, {props.Taints, "a=b:NoSchedul", "Did you mean NoSchedule?"},
		{props.Tags, "Team=a,team=b", "the same key"}, {props.Tags, "a/b=c", "none of"}, {props.Tags, "a=\x1b[2J", "control character"},
		{props.Tags, "a=" + strings.Repeat("é", 257), "longer than 256"}, {props.Tags, "a=\xff", "not UTF-8"},
		{props.HostPorts, "80", "such as 443/tcp"}, {props.HostPorts, "90-80/tcp", "from 1 to 65535"}, {props.HostPorts, "70000/udp", "from 1 to 65535"},
		{props.VMScale, "D2s_v5=1,d2s_v5=2", "the same key"}, {props.VMAutoscale, "D2s_v5=5-1", "SIZE=MINIMUM-MAXIMUM"}, {props.PublicIPTags, "Internet", "type=tag"},
		{props.KubeletConfig, "kubelet.json", "a file that holds it"}, {props.KubeletConfig, "[]", "not a JSON object"}, {props.Image, "x", "does not set it"},
	} {
		_, err := c.field.Parse(c.typed)
		if !errs.Is(err, errs.Invalid) || !strings.HasPrefix(err.Error(), c.field.Label) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %q: got %v, want %q", c.field.Label, c.typed, err, c.want)
		}
	}
}

func TestAnEmptyValueClearsAListAndUnsetsTheRest(t *testing.T) {
	for f, want := range map[*props.Field]string{props.Labels: "{}", props.Tags: "{}", props.Taints: "[]", props.Zones: "[]", props.MaxPods: "", props.Subnet: ""} {
		if edit, err := f.Parse(""); err != nil || edit.JSON != want {
			t.Errorf("%s: got %q, %v; want %q", f.Label, edit.JSON, err, want)
		}
	}
}

func TestDiffsShowOnlyWhatAzureWouldSee(t *testing.T) {
	from := props.Spec(`{"vmSize":"standard_d4s_v5","availabilityZones":["2","1"],"nodeLabels":{"a":"b"},"nodeImageVersion":"old"}`)
	to := props.Spec(`{"vmSize":"Standard_D4s_v5","availabilityZones":["1","2"],"nodeLabels":{"a":"B"},"nodeImageVersion":"new",
		"scaleSetPriority":"Regular","enableFIPS":false,"tags":{}}`)
	want := []props.Diff{{Field: "nodeLabels", Label: "Labels", From: "a=b", To: "a=B"}}
	if got := props.Diffs(from, to); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func FuzzTagsReadBackAsShown(f *testing.F) {
	f.Add(`"a=b,c", d = e ,"""q=1"`)
	f.Fuzz(func(t *testing.T, typed string) {
		edit, err := props.Tags.Parse(typed)
		if err != nil {
			return
		}
		shown := props.Tags.Format(props.Edits{edit}.Spec())
		if again, err := props.Tags.Parse(shown); err != nil || again != edit {
			t.Errorf("%q is shown as %q, which gives %s, %v; want %s", typed, shown, again.JSON, err, edit.JSON)
		}
	})
}

func TestAChoiceIsReadInAnyLetterCase(t *testing.T) {
	for given, want := range map[string]string{"ephemeral": "Ephemeral", "Unheard": "Unheard"} {
		if got := (props.Edits{props.Set(props.DiskType, given)}).Spec().Text(props.DiskType); got != want {
			t.Errorf("%s is read as %s", given, got)
		}
	}
}
