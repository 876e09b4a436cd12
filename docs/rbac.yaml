# These are the minimum rights that akspool needs in Kubernetes. Apply this file. Then let a group view the cluster:
#
#   kubectl create clusterrolebinding akspool-look --clusterrole akspool-look --group GROUP
#
# If the group may also drain nodes and rotate or delete pools, add these two bindings:
#
#   kubectl create clusterrolebinding akspool-drain --clusterrole akspool-drain --group GROUP
#   kubectl create rolebinding akspool-lease -n kube-system --role akspool-lease --group GROUP
#
# On AKS Automatic, and wherever AKS hosts the system pool, use `-n default` in the last command. If such a cluster denies
# the Role in kube-system when you apply this file, ignore that error.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: akspool-look
rules:
  - apiGroups: [""]
    resources: [nodes, pods]
    verbs: [list, watch]
  - apiGroups: [apps]
    resources: [deployments, replicasets, statefulsets, daemonsets]
    verbs: [list, watch]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list, watch]
  # The next two rules are optional. They make a plan's checks more precise.
  - apiGroups: [""]
    resources: [namespaces, persistentvolumeclaims, persistentvolumes, services]
    verbs: [list, watch]
  - apiGroups: [batch]
    resources: [cronjobs]
    verbs: [list, watch]
  # This rule is optional too. With it, right-sizing shows what nodes and pods use now.
  - apiGroups: [metrics.k8s.io]
    resources: [nodes, pods]
    verbs: [list]
  # The last three rules serve the diagnosis and the views of events. NodePools exist only with node auto-provisioning.
  - apiGroups: [karpenter.sh]
    resources: [nodepools]
    verbs: [list]
  - apiGroups: [""]
    resources: [events]
    verbs: [list]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [cluster-autoscaler-status]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: akspool-drain
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [patch]
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
  # akspool deletes pods only if you pass `--accept bypass-budget`. To allow that, add this rule:
  # - apiGroups: [""]
  #   resources: [pods]
  #   verbs: [delete]
---
# akspool holds the Lease akspool-POOL so that only one process at a time works on a rotation. RBAC cannot match names
# by pattern, so this role also gives access to the Leases of Kubernetes' own controllers.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: akspool-lease
  namespace: kube-system
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create, get, update, delete]
---
# AKS Automatic denies writes in kube-system, so the Lease is in the default namespace there.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: akspool-lease
  namespace: default
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create, get, update, delete]
