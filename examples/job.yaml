# Applies one cluster's part of a reviewed rollout. docs/automation.md explains the identity.
#
#   kubectl apply -f job.yaml
#   kubectl -n akspool create configmap plan --from-file plan.json
#   kubectl -n akspool logs -f job/rollout
apiVersion: v1
kind: Namespace
metadata:
  name: akspool
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: akspool
  namespace: akspool
  annotations: {azure.workload.identity/client-id: 00000000-0000-0000-0000-000000000000}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: rollout
  namespace: akspool
spec:
  backoffLimit: 2 # after a crash, a new pod goes on where the last one stopped
  podFailurePolicy:
    rules:
      - action: Ignore # the pod was evicted
        onPodConditions: [{type: DisruptionTarget, status: "True"}]
      - action: FailJob # a failure, bad input, a refusal and a pause need a person
        onExitCodes: {operator: In, values: [1, 2, 3, 4]}
  template:
    metadata:
      labels: {azure.workload.identity/use: "true"}
      annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: "false"}
    spec:
      serviceAccountName: akspool
      restartPolicy: Never
      terminationGracePeriodSeconds: 120 # to pause at a safe step after SIGTERM
      # The Job must not run on a pool that the plan changes, or on a rotation's temporary pool. This suits a plan of User pools.
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: kubernetes.azure.com/mode, operator: In, values: [system]}]
      tolerations: [{key: CriticalAddonsOnly, operator: Exists}]
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: akspool
          image: example.azurecr.io/akspool:v1.0.0
          args: [apply, /plan/plan.json, --only, shop-staging, --yes]
          env: # with these, akspool refuses to change the pool that it runs on
            - {name: POD_UID, valueFrom: {fieldRef: {fieldPath: metadata.uid}}}
            - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: plan, mountPath: /plan}
            - {name: home, mountPath: /home/akspool}
      volumes:
        - {name: plan, configMap: {name: plan}}
        - {name: home, emptyDir: {}}
