package ui_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"charm.land/bubbles/v2/table"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"akspool/ops"
	"akspool/ops/azure"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/retail"
	"akspool/ui"
	"akspool/ui/theme"
	"akspool/ui/uitest"
	"akspool/ui/widget"
)

const benchRows = 10_000

func bigFleet(clusters, poolsEach int) *ops.Fleet {
	fleet := &ops.Fleet{Listed: true}
	sizes := []string{"Standard_D4s_v5", "Standard_D8s_v3", "Standard_E16ds_v5", "Standard_NC24ads_A100_v4"}
	for i := range clusters {
		c := &ops.Cluster{
			ID:               ops.ClusterID{Subscription: "s", Group: fmt.Sprint("rg-", i%97), Name: fmt.Sprintf("cluster-%05d", i)},
			SubscriptionName: "Production", Location: "westeurope", Version: "1.33.5", State: ops.Succeeded, ReadAt: time.Now(),
		}
		for p := range poolsEach {
			c.Pools = append(c.Pools, ops.NewPool(c.ID, fmt.Sprint("pool", p), props.Spec(fmt.Sprintf(
				`{"vmSize":%q,"count":%d,"enableAutoScaling":true,"minCount":1,"maxCount":40,"mode":"User","osType":"Linux",`+
					`"osDiskType":"Managed","osDiskSizeGB":128,`+
					`"currentOrchestratorVersion":"1.33.5","provisioningState":"Succeeded","availabilityZones":["1","2","3"]}`,
				sizes[(i+p)%len(sizes)], 1+(i*7+p)%30))))
		}
		fleet.Clusters = append(fleet.Clusters, c)
	}
	return fleet
}

var benchPrices = &ops.FleetPrices{ByRegion: map[string]ops.Reading[ops.Prices]{"westeurope": ops.ReadingOf(ops.Prices{
	PriceTerms: ops.PriceTerms{Currency: "USD"}, Disks: map[string]float64{"P10": 21.68},
	VMs: map[string]ops.Rates{"standard_d4s_v5": {Linux: 0.23}, "standard_d8s_v3": {Linux: 0.48}, "standard_e16ds_v5": {Linux: 1.38}},
}, nil)}}

// showing is the UI on a fleet, at 160x50 in full colour.
func showing(b *testing.B, fleet *ops.Fleet) *ui.Model {
	e := engine.New(engine.Options{Azure: &azure.Client{}, Prices: retail.New(retail.Options{Off: errs.Errorf(errs.Refused, "prices are switched off")})})
	b.Cleanup(e.Close)
	m, err := ui.New(b.Context(), e, ui.Options{})
	if err != nil {
		b.Fatal(err)
	}
	m.Update(tea.WindowSizeMsg{Width: 160, Height: 50})
	m.Update(tea.ColorProfileMsg{Profile: colorprofile.TrueColor})
	m.Update(&ops.Snapshot{Fleet: fleet, Prices: benchPrices})
	return m
}

// benchmarkKeys times one key of a cycle, from the press to the finished frame.
func benchmarkKeys(b *testing.B, fleet *ops.Fleet, setup []string, cycle ...string) {
	m := showing(b, fleet)
	for _, key := range setup {
		m.Update(uitest.Key(key))
	}
	var keys []tea.Msg
	for _, key := range cycle {
		keys = append(keys, uitest.Key(key))
	}
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		m.Update(keys[i%len(keys)])
		m.View()
	}
	if m.Err() != nil {
		b.Fatal(m.Err())
	}
}

func BenchmarkKeyMoveInClusters(b *testing.B) {
	benchmarkKeys(b, bigFleet(benchRows, 3), []string{"pgdown"}, "down", "up")
}

func BenchmarkKeyMoveInPools(b *testing.B) {
	benchmarkKeys(b, bigFleet(benchRows/10, 10), []string{"p", "pgdown"}, "down", "up")
}

func BenchmarkKeyFilterClusters(b *testing.B) {
	benchmarkKeys(b, bigFleet(benchRows, 3), []string{"/", "r"}, "g", "-", "4", "backspace", "backspace", "backspace")
}

func BenchmarkKeyOpenPalette(b *testing.B) {
	benchmarkKeys(b, bigFleet(benchRows/10, 10), nil, ":", "esc")
}

func BenchmarkKeySearchPalette(b *testing.B) {
	benchmarkKeys(b, bigFleet(benchRows/10, 10), []string{":", "p"}, "o", "space", "4", "backspace", "backspace", "backspace")
}

func BenchmarkKeyFilterPools(b *testing.B) {
	benchmarkKeys(b, bigFleet(benchRows/10, 10), []string{"p", "/", "e"}, "1", "6", "d", "backspace", "backspace", "backspace")
}

func BenchmarkKeySortPools(b *testing.B) {
	benchmarkKeys(b, bigFleet(benchRows/10, 10), []string{"p"}, ">")
}

func BenchmarkKeyOpenCosts(b *testing.B) {
	benchmarkKeys(b, bigFleet(benchRows/10, 10), nil, "$", "esc")
}

func BenchmarkKeyMoveInCosts(b *testing.B) {
	benchmarkKeys(b, bigFleet(benchRows/10, 10), []string{"$", "pgdown"}, "down", "up")
}

// BenchmarkKeyMoveInBubblesTable is the same movement over the same pools in the framework's own table, without
// header, detail pane or footer.
func BenchmarkKeyMoveInBubblesTable(b *testing.B) {
	var columns []table.Column
	for _, title := range []string{"CLUSTER", "POOL", "MODE", "OS", "VM SIZE", "VERSION", "NODES", "STATE"} {
		columns = append(columns, table.Column{Title: title, Width: 18})
	}
	var rows []table.Row
	for _, c := range bigFleet(benchRows/10, 10).Clusters {
		for _, p := range c.Pools {
			rows = append(rows, table.Row{c.ID.Name, p.Name, p.Mode, p.OS, p.Size, p.Version, fmt.Sprint(p.Count), string(p.State)})
		}
	}
	t := table.New(table.WithColumns(columns), table.WithRows(rows), table.WithHeight(32), table.WithWidth(160), table.WithFocused(true))
	t.MoveDown(31)
	keys := []tea.Msg{uitest.Key("down"), uitest.Key("up")}
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		t, _ = t.Update(keys[i%2])
		_ = t.View()
	}
}

// BenchmarkSnapshotOfClusters is how long a key may have to wait while a large fleet is loading.
func BenchmarkSnapshotOfClusters(b *testing.B) {
	fleet := bigFleet(benchRows, 10)
	m := showing(b, fleet)
	for b.Loop() {
		m.Update(&ops.Snapshot{Fleet: new(*fleet), Prices: benchPrices})
	}
}

func BenchmarkSignsInTheListOfAllPools(b *testing.B) {
	fleet := bigFleet(benchRows, 10)
	m := showing(b, fleet)
	m.Update(uitest.Key("p"))
	for b.Loop() {
		m.Update(&ops.Snapshot{Fleet: fleet, Signs: &ops.FleetSigns{}, Prices: benchPrices})
	}
}

// BenchmarkScrollALongLog is the viewport's share of a key on the progress screen, when the log is full.
func BenchmarkScrollALongLog(b *testing.B) {
	line := widget.Line{widget.S(theme.Muted, "03:58:03"), widget.S(theme.Muted, "   evicted pod shop/checkout-6d5445946d-phhvx from vmss000000")}
	lines, scroll := slices.Repeat([]widget.Line{line}, 500), widget.Scroll{Follow: true}
	for b.Loop() {
		scroll.View(lines, 160, 40)
	}
}
