package azure

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"akspool/ops/props"

	aks "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/containerservice/armcontainerservice/v9"
	"github.com/tidwall/gjson"
)

// fill gives every member of a model a value, so that all of them are in its JSON.
func fill(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case reflect.Struct:
		for _, member := range v.Fields() {
			if member.CanSet() {
				fill(member)
			}
		}
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 0, 0))
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
	default:
	}
}

// undeclared lists the properties below a path that no field covers.
func undeclared(path string, value gjson.Result) (missing []string) {
	if props.FieldAt(path) != nil {
		return nil
	}
	if !value.IsObject() || len(value.Map()) == 0 {
		return []string{path}
	}
	for key, member := range value.ForEach {
		missing = append(missing, undeclared(strings.TrimPrefix(path+"."+key.Str, "."), member)...)
	}
	return missing
}

func TestTheFieldTableHasEveryPropertyOfTheSDKsModel(t *testing.T) {
	var model aks.ManagedClusterAgentPoolProfileProperties
	fill(reflect.ValueOf(&model).Elem())
	body, err := json.Marshal(model)
	must(t, err)
	if missing := undeclared("", gjson.Parse(string(props.Spec(body).Writable()))); len(missing) > 0 {
		t.Errorf("add these to ops/props/fields.go or, if only Azure sets them, to serviceOwned: %v", missing)
	}

	// The other way round finds a misspelt path.
	newerThanTheSDK := []*props.Field{props.VMAutoscale, props.DRANET, props.Nvidia}
	for _, f := range props.Fields {
		if gjson.GetBytes(body, f.Path).Exists() == slices.Contains(newerThanTheSDK, f) {
			t.Errorf("%s is not in the SDK's model, or is no longer newer than it", f.Path)
		}
	}
}

func hasChoices[T ~string](t *testing.T, f *props.Field, values []T, except ...T) {
	t.Helper()
	for _, value := range values {
		if !slices.Contains(f.Choices, string(value)) && !slices.Contains(except, value) {
			t.Errorf("%s lacks the choice %s", f.Path, value)
		}
	}
}

func TestTheFieldTableHasEveryChoiceOfTheSDK(t *testing.T) {
	hasChoices(t, props.Mode, aks.PossibleAgentPoolModeValues())
	hasChoices(t, props.OSType, aks.PossibleOSTypeValues())
	hasChoices(t, props.OSSKU, aks.PossibleOSSKUValues())
	hasChoices(t, props.Priority, aks.PossibleScaleSetPriorityValues())
	hasChoices(t, props.EvictionPolicy, aks.PossibleScaleSetEvictionPolicyValues())
	hasChoices(t, props.DiskType, aks.PossibleOSDiskTypeValues())
	hasChoices(t, props.Undrainable, aks.PossibleUndrainableNodeBehaviorValues())
	hasChoices(t, props.ScaleDownMode, aks.PossibleScaleDownModeValues())
	hasChoices(t, props.GPUInstance, aks.PossibleGPUInstanceProfileValues())
	hasChoices(t, props.GPUDriver, aks.PossibleGPUDriverValues())
	hasChoices(t, props.PodIPMode, aks.PossiblePodIPAllocationModeValues())
	hasChoices(t, props.Runtime, aks.PossibleWorkloadRuntimeValues())
	hasChoices(t, props.SSHAccess, aks.PossibleAgentPoolSSHAccessValues())
	hasChoices(t, props.Backing, aks.PossibleAgentPoolTypeValues(), aks.AgentPoolTypeAvailabilitySet) // Azure creates no more of these
}
