package azure

import (
	"strings"
	"testing"
	"testing/synctest"
)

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
