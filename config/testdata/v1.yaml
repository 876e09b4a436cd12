version: 1
subscriptions:
  - 00000000-0000-0000-0000-000000000001
cloud: public
refresh: 10s
theme: auto
clusters:
  readOnly: ["rg-finance/*"]
  protected: ["*-prod", "*-prod-*"]
drain:
  batch: 2
  soak: 5m
  timeout: 1h
keys:
  page-down: [pgdown, ctrl+v]
presets:
  gpu:
    node-vm-size: Standard_NC24ads_A100_v4
    min-count: 0
    max-count: 4
    zones: [1, 2]
    labels: {workload: training}
    node-taints: ["sku=gpu:NoSchedule"]
