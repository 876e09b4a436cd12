package cli

import (
	"time"

	"akspool/config"
	"akspool/ops"
	"akspool/ops/props"
)

// operation declares the command of a kind of change.
type operation struct {
	kind          ops.ChangeKind
	short, detail string
	examples      []string // what follows the command's name
	flags         func(*request)
}

var poolChanges = []operation{
	{
		kind: ops.Scale, short: "Set a pool's node count",
		detail: `An autoscaled pool needs a choice: --raise-min or --autoscaler-off.
In a scale-in Azure picks the nodes that go, unless --drain is given.`,
		examples: []string{
			"shop-prod-weu workers --node-count 5",
			"shop-prod-weu workers --node-count 1 --drain",
			"shop-prod-weu apps --node-count 8 --raise-min --yes",
		},
		flags: func(r *request) {
			r.fields(props.Count, props.VMSize)
			r.command.Flag(props.VMSize.Flag).Usage = "which size to scale, in a VirtualMachines pool that has several"
			r.toggle(string(ops.RaiseMinimum), "raise the autoscaler's minimum to the count", func() { r.change.Route = ops.RaiseMinimum })
			r.toggle(string(ops.AutoscalerOff), "switch the autoscaler off first", func() { r.change.Route = ops.AutoscalerOff })
			r.command.Flags().BoolVar(&r.change.DrainFirst, "drain", false, "in a scale-in, pick the nodes, drain them and delete those machines")
			r.drainFlags()
			r.onlyWith("drain", "batch", "drain-timeout")
			r.required(props.Count.Flag)
			r.exclusive(string(ops.RaiseMinimum), string(ops.AutoscalerOff))
		},
	},
	{
		kind: ops.SetAutoscaler, short: "Switch a pool's autoscaler on or off, or move its bounds",
		examples: []string{"shop-prod-weu apps --min-count 2 --max-count 10", "shop-prod-weu apps --off"},
		flags: func(r *request) {
			r.fields(props.MinCount, props.MaxCount)
			r.toggle("off", "switch the autoscaler off; the count stays", func() { r.change.Edits = ops.Autoscaler{}.Edits() })
			r.required(props.MinCount.Flag, props.MaxCount.Flag, "off")
			r.exclusive("off", props.MinCount.Flag)
			r.exclusive("off", props.MaxCount.Flag)
		},
	},
	{
		kind: ops.Add, short: "Add a pool",
		detail: "A list is comma-separated, or a repeated flag.",
		examples: []string{
			"shop-prod-weu memory --node-vm-size Standard_E4s_v5 --node-count 2 --zones 1,2",
			"shop-prod-weu apps2 --like apps --labels team=search",
		},
		flags: func(r *request) {
			nameFlag(r.command.Flags(), &r.change.Like, "like", "copy the settings of this `POOL`")
			nameFlag(r.command.Flags(), &r.preset, "preset", "start from the preset with this `NAME` in the configuration")
			r.fields(props.Fields...)
		},
	},
	{
		kind: ops.Update, short: "Change a pool in place",
		detail:   "A field that Azure cannot change in place is refused, with the command that rotates the pool instead.",
		examples: []string{"shop-prod-weu apps --labels team=shop,tier=web", "shop-prod-weu apps --node-taints ''", "shop-prod-weu apps --max-surge 33%"},
		flags: func(r *request) {
			r.fields(props.Fields...)
			for _, f := range props.Fields {
				if f.Flag != "" && f.Effect != props.InPlace {
					r.command.Flag(f.Flag).Hidden = true
				}
			}
			r.requiresAField()
		},
	},
	{
		kind: ops.Rotate, short: "Replace a pool, to change what Azure cannot change in place",
		detail: `Pods move to new nodes as their disruption budgets allow. The pool keeps its name by way of a
temporary pool, unless --new-name is given. Ctrl+C pauses at a safe step.`,
		examples: []string{
			"shop-prod-weu apps --node-vm-size Standard_D8s_v5",
			"shop-prod-weu apps --os-sku AzureLinux --new-name apps2 --surge 2 --soak 10m",
			"shop-prod-weu apps --max-pods 50 --batch auto --hold-before-delete",
			"shop-prod-weu apps --max-pods 50 --export terraform",
		},
		flags: func(r *request) {
			flags := r.command.Flags()
			nameFlag(flags, &r.change.TempName, "temp-name", "the `NAME` of the temporary pool")
			nameFlag(flags, &r.change.NewName, "new-name", "move once, to a pool with this `NAME`")
			flags.BoolVar(&r.change.KeepTemp, "keep-temp", false, "end on the temporary pool")
			parsedFlag(flags, &r.change.Drain.Surge, config.Nodes, "surge", "use only `N` spare nodes, not a whole second pool")
			r.drainFlags()
			parsedFlag(flags, (*time.Duration)(&r.change.Drain.Soak), config.Wait, "soak", "keep the drained pool for this `DURATION` before deleting it")
			r.holdFlag()
			r.noDrainFlag()
			r.fields(props.Fields...)
			r.exclusive("temp-name", "new-name")
		},
	},
	{
		kind: ops.Delete, short: "Drain a pool, then delete it",
		examples: []string{"shop-prod-weu workers", "shop-prod-weu workers --batch 25% --hold-before-delete", "shop-prod-weu workers --no-drain --yes"},
		flags: func(r *request) {
			optionalDrainFlags(r)
			r.holdFlag()
		},
	},
	{
		kind: ops.Upgrade, short: "Upgrade a pool's Kubernetes version or node image",
		examples: []string{"shop-prod-weu apps --kubernetes-version 1.33", "shop-prod-weu apps --node-image-only"},
		flags: func(r *request) {
			r.fields(props.Version)
			r.toggle("node-image-only", "take the latest node image, at the same version", func() {})
			r.required(props.Version.Flag, "node-image-only")
			r.exclusive(props.Version.Flag, "node-image-only")
		},
	},
	{kind: ops.Stop, short: "Stop a user pool's machines", examples: []string{"shop-prod-weu workers --no-drain"}, flags: (*request).noDrainFlag},
	{kind: ops.Start, short: "Start a stopped pool", examples: []string{"shop-prod-weu workers"}},
}

var rotationChanges = []operation{
	{
		kind: ops.Resume, short: "Go on with an unfinished rotation",
		detail: "It also goes on from the pause of --hold-before-delete. Earlier consents still hold, and --accept adds to them.",
		examples: []string{
			"shop-prod-weu apps",
			"shop-prod-weu apps --node-count 6 --drain-timeout 1h",
			"shop-prod-weu apps --batch auto --accept local-data=shop/carts",
		},
		flags: rotationFlags,
	},
	{
		kind: ops.Rollback, short: "Return to the original pool, while it exists",
		examples: []string{"shop-prod-weu apps"}, flags: rotationFlags,
	},
	{
		kind: ops.Keep, short: "End a rotation on its temporary pool",
		examples: []string{"shop-prod-weu apps"}, flags: rotationFlags,
	},
}

func rotationFlags(r *request) {
	r.fields(props.Count)
	r.command.Flag(props.Count.Flag).Usage = "resize the pool that takes the pods"
	r.drainFlags()
	r.command.Flag("batch").Usage = "from now on drain `N` nodes at a time, a share such as 25%, or auto"
}

var recoveries = []operation{
	{kind: ops.Reconcile, short: "Retry the last change of a Failed or Canceled pool", examples: []string{"shop-prod-weu apps"}},
	{kind: ops.Settle, short: "Settle a Failed or Canceled pool at the count that it reached", examples: []string{"shop-prod-weu apps"}},
	{kind: ops.Abort, short: "Abort the operation that Azure is running on a pool", examples: []string{"shop-prod-weu apps"}},
	{
		kind: ops.ClearBackoff, short: "Make the autoscaler try a pool again now",
		detail:   "The autoscaler is switched off and on. If akspool dies between the two, the pool shows as unfinished.",
		examples: []string{"shop-prod-weu apps"},
	},
}

const exampleNode = "shop-prod-weu aks-apps-27942499-vmss000002"

var nodeChanges = []operation{
	{kind: ops.Cordon, short: "Keep new pods off nodes", examples: []string{exampleNode}},
	{kind: ops.Uncordon, short: "Let pods onto nodes again", examples: []string{exampleNode}},
	{
		kind: ops.DrainNodes, short: "Cordon nodes and evict their pods",
		examples: []string{exampleNode + " --drain-timeout 5m"}, flags: (*request).drainFlags,
	},
	{
		kind: ops.RemoveNodes, short: "Drain nodes, then delete their machines",
		detail: `Without --replace the pool's count falls for good: no new node comes, unless an autoscaler adds one.
NODE may also be a machine that never joined the cluster.`,
		examples: []string{exampleNode, exampleNode + " --replace"},
		flags: func(r *request) {
			r.command.Flags().BoolVar(&r.change.Replace, "replace", false, "end with the count that the pool had")
			optionalDrainFlags(r)
		},
	},
}
