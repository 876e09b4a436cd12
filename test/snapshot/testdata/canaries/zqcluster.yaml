apiVersion: v1
kind: Namespace
metadata: {name: zqspace1, labels: {zqteam: zqvalue, kubernetes.io/metadata.name: zqspace1}, annotations: {contact: SECRET}}
---
apiVersion: v1
kind: Node
metadata: {name: zqapps/0, labels: {node-role.kubernetes.io/zqrole: "", kubernetes.io/role: zqrole, storagetier: zqtier, kubernetes.azure.com/kubelet-identity-client-id: 5ec2e700-1111-4222-8333-444444444444}, annotations: {csi.volume.kubernetes.io/nodeid: SECRET}}
spec: {taints: [{key: zqrepair, value: zqvalue, effect: PreferNoSchedule}]}
status:
  allocatable: {zqvendor.io/zqdevice: "1", nvidia.com/zqshared: "2"}
  conditions: [{type: ZQproblem, status: "True", reason: ZQreason, message: SECRET}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: SECRET, namespace: zqspace1}
data: {password: SECRET}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: zqdb
  namespace: zqspace1
  annotations: {kubectl.kubernetes.io/last-applied-configuration: SECRET}
spec:
  replicas: 2
  serviceName: SECRET
  selector: {matchLabels: {zqapp: zqdb}}
  volumeClaimTemplates: [{metadata: {name: zqclaim, annotations: {note: SECRET}}, spec: {storageClassName: zqclass, dataSource: {kind: VolumeSnapshot, name: SECRET}}}]
  template:
    metadata:
      labels: {zqapp: zqdb, accelerator: zqcard, zqaddress: 10.20.30.40, zqhost: ip-10-20-30-40, zqversion: 7.8.9}
      annotations:
        vault.hashicorp.com/token: SECRET
        sim.akspool/unknown: SECRET
        karpenter.sh/do-not-disrupt: SECRET
        cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: zqvolume
        sim.akspool/crashes-on: zqkey=zqvalue
    spec:
      serviceAccountName: SECRET
      imagePullSecrets: [{name: SECRET}]
      hostAliases: [{ip: 10.0.0.1, hostnames: [SECRET]}]
      dnsConfig: {searches: [SECRET]}
      priorityClassName: SECRET
      schedulerName: zqscheduler
      nodeSelector: {agentpool: zqapps}
      tolerations: [{key: zqtaint, value: zqvalue}, {key: nvidia.com/gpu, value: zqvalue}]
      topologySpreadConstraints: [{maxSkew: 1, topologyKey: zqrack, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {zqapp: zqdb}}, matchLabelKeys: [zqapp]}]
      affinity:
        nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: zqkey, operator: In, values: [zqvalue]}, {key: topology.kubernetes.io/zone, operator: NotIn, values: [zqsite-1]}]}}]}
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, namespaces: [zqspace1], namespaceSelector: {matchLabels: {zqteam: zqvalue}}, labelSelector: {matchExpressions: [{key: zqapp, operator: In, values: [zqdb]}]}}
      initContainers: [{name: zqinit, image: SECRET, command: [SECRET]}]
      containers:
        - name: zqcontainer
          image: SECRET.azurecr.io/SECRET
          command: [SECRET]
          args: [--password=SECRET]
          workingDir: /SECRET
          env: [{name: SECRET, value: SECRET}, {name: B, valueFrom: {secretKeyRef: {name: SECRET, key: SECRET}}}]
          envFrom: [{secretRef: {name: SECRET}}]
          ports: [{name: SECRET, containerPort: 80, hostPort: 8080, hostIP: 172.29.1.2}]
          livenessProbe: {httpGet: {port: 80, path: /SECRET, httpHeaders: [{name: Authorization, value: SECRET}]}}
          lifecycle: {preStop: {exec: {command: [SECRET]}}}
          volumeMounts: [{name: zqvolume, mountPath: /zqpath, subPath: SECRET}, {name: SECRET1, mountPath: /SECRET}]
      volumes:
        - {name: zqvolume, emptyDir: {}}
        - {name: zqephemeral, ephemeral: {volumeClaimTemplate: {metadata: {annotations: {note: SECRET}}, spec: {}}}}
        - {name: zqdisk, azureDisk: {diskName: SECRET, diskURI: SECRET}}
        - {name: SECRET1, secret: {secretName: SECRET}}
        - {name: SECRET2, csi: {driver: SECRET, volumeAttributes: {key: SECRET}}}
        - {name: SECRET3, hostPath: {path: /SECRET}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: zqshare, namespace: zqspace1}
spec: {volumeName: zqpv}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: zqpv, labels: {topology.kubernetes.io/zone: zqsite-1__westeurope-1}, annotations: {note: SECRET}}
spec:
  mountOptions: [password=SECRET]
  csi: {driver: zqdriver.io, volumeHandle: SECRET, volumeAttributes: {key: SECRET}, nodeStageSecretRef: {name: SECRET, namespace: SECRET}}
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: zqrack, operator: In, values: [zqvalue]}]}]}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: zqcron, namespace: zqspace1}
spec:
  schedule: "0 1 * * *"
  jobTemplate: {spec: {template: {spec: {schedulingGates: [{name: zqgate}], resourceClaims: [{name: zqgpu, resourceClaimName: SECRET}], containers: [{name: zqjob, image: SECRET, args: [SECRET]}]}}}}
---
apiVersion: v1
kind: Pod
metadata:
  name: zqpod
  namespace: zqspace1
  finalizers: [SECRET]
  annotations: {sim.akspool/waits: ImagePullBackOff}
  ownerReferences: [{apiVersion: zqgroup.io/v1, kind: ZQkind, name: zqowner, uid: SECRET, controller: true}]
spec: {nodeName: zqapps/1, containers: [{name: zqcontainer, image: SECRET}]}
---
apiVersion: v1
kind: Pod
metadata: {name: zqbare, namespace: zqspace1}
spec: {nodeName: zqapps/2, containers: [{name: zqcontainer, image: SECRET}]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: zqbudget, namespace: zqspace1, labels: {application: SECRET}, annotations: {note: SECRET}}
spec: {maxUnavailable: 1, selector: {matchLabels: {zqapp: zqdb}}}
---
apiVersion: v1
kind: Service
metadata: {name: zqservice, namespace: zqspace1, annotations: {service.beta.kubernetes.io/azure-dns-label-name: SECRET}}
spec: {type: LoadBalancer, selector: {zqapp: zqdb}, loadBalancerIP: SECRET, externalName: SECRET, ports: [{name: SECRET, port: 443}]}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: zqnodepool}
spec: {template: {metadata: {labels: {zqkey: zqvalue}, annotations: {note: SECRET}}, spec: {nodeClassRef: {name: SECRET}, taints: [{key: zqtaint, effect: NoSchedule}]}}}
