package azure

import (
	"os"
	"strings"
	"testing"
	"testing/synctest"

	"akspool/ops"
	"akspool/ops/facts"
)

func TestRecordedLocksAreRead(t *testing.T) {
	for name, want := range map[string]string{
		"locks-group":        "the ReadOnly lock cli-test-lock000002 on resource group cli_test_readonly_resource_group_lock000001",
		"locks-subscription": "the CanNotDelete lock cli-test-lock000003 on virtualNetworks/cli.lock.rsrc000002",
	} {
		body, err := os.ReadFile("../../../shared/recorded/more/" + name + ".json")
		if err != nil {
			t.Skip("the recordings of Azure are not beside the repository")
		}
		synctest.Test(t, func(t *testing.T) {
			client, _ := play(t, ok(string(body)))
			locks, err := client.Locks(t.Context(), facts.Request{Cluster: ops.Cluster{ID: testCluster}})
			must(t, err)
			if len(locks.Found) != 1 || locks.Found[0].String() != want || locks.Unread != nil {
				t.Errorf("%s reads as %+v", name, locks)
			}
		})
	}
}

func TestARefusalNamesOnlyTheLocksThatCauseIt(t *testing.T) {
	const locks = `{"value":[
		{"id":"/subscriptions/s/resourcegroups/G/providers/Microsoft.Authorization/locks/frozen","properties":{"level":"ReadOnly"}},
		{"id":"/subscriptions/s/resourcegroups/G/providers/Microsoft.Authorization/locks/kept","properties":{"level":"CanNotDelete"}},
		{"id":"/subscriptions/s/resourcegroups/g2/providers/Microsoft.Authorization/locks/other","properties":{"level":"ReadOnly"}}]}`
	for message, want := range map[string]string{
		"The scope 'x' cannot perform write operation because following scope(s) are locked: '/subscriptions/s/resourceGroups/g'. Please remove the lock.": "frozen",
		"The scope 'x' cannot perform delete operation because following scope(s) are locked: '/subscriptions/s,/subscriptions/s/resourceGroups/g'.":       "frozen kept",
		"Locked.": "frozen kept",
	} {
		synctest.Test(t, func(t *testing.T) {
			client, _ := play(t, reply{status: 409, body: `{"error":{"code":"ScopeLocked","message":"` + message + `"}}`}, ok(locks))
			_, err := client.DeletePool(t.Context(), testPool)
			for _, name := range []string{"frozen", "kept", "other"} {
				if strings.Contains(err.Error(), "lock "+name) != strings.Contains(want, name) {
					t.Errorf("%q became %v", message, err)
				}
			}
		})
	}
}
