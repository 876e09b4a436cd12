# The least that akspool needs in Kubernetes. Apply this file, then bind a group:
#
#   kubectl create clusterrolebinding akspool-look --clusterrole akspool-look --group GROUP
#
# and for those who may also drain, rotate and delete:
#
#   kubectl create clusterrolebinding akspool-drain --clusterrole akspool-drain --group GROUP
#   kubectl create rolebinding akspool-lease -n kube-system --role akspool-lease --group GROUP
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
  # The next two rules only sharpen the checks.
  - apiGroups: [""]
    resources: [namespaces, persistentvolumeclaims, persistentvolumes, services]
    verbs: [list, watch]
  - apiGroups: [batch]
    resources: [cronjobs]
    verbs: [list, watch]
  # The last two are for `akspool why`.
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
  # Only the consent bypass-budget deletes pods. To allow it, add:
  # - apiGroups: [""]
  #   resources: [pods]
  #   verbs: [delete]
---
# One runner at a time holds the Lease akspool-POOL. RBAC has no patterns for names, so this role also reaches the
# Leases of Kubernetes' own controllers.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: akspool-lease
  namespace: kube-system
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create, get, update, delete]
