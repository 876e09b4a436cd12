---
{"apiVersion": "v1", "kind": "Node", "metadata": {"name": "apps/0", "annotations": {"akspool/drain": "{\"v\":1,\"owner\":\"4495fe3645fe\",\"cordoned\":true,\"excluded\":true,\"began\":\"2026-12-26T20:08:50Z\",\"workloads\":[{\"kind\":\"Deployment\",\"namespace\":\"default\",\"name\":\"web\",\"available\":3}]}"}, "labels": {"node.kubernetes.io/exclude-from-external-load-balancers": "true"}}, "spec": {"unschedulable": true}}
---
{"apiVersion": "v1", "kind": "Node", "metadata": {"name": "apps/1", "annotations": {"akspool/drain": "{\"v\":1,\"owner\":\"4495fe3645fe\",\"cordoned\":true,\"excluded\":true,\"began\":\"2026-12-26T20:08:50Z\",\"workloads\":[{\"kind\":\"Deployment\",\"namespace\":\"default\",\"name\":\"web\",\"available\":3}]}"}, "labels": {"node.kubernetes.io/exclude-from-external-load-balancers": "true"}}, "spec": {"unschedulable": true}}
---
{"apiVersion": "v1", "kind": "Node", "metadata": {"name": "apps/2", "annotations": {"akspool/drain": "{\"v\":1,\"owner\":\"4495fe3645fe\",\"cordoned\":true}"}}, "spec": {"unschedulable": true}}
