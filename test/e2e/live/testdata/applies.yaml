# Each case is a file that is applied twice. <<a|b>> is a the first time and b the second.
# Between the two, another manager sends the patch in "edit", or applies the object in "other".
- name: labels and annotations
  file: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: NAME, labels: {app: web<<, old: x|, new: z>>}
      <<, annotations: {note: x}|>>}, data: {a: "1"<<, b: "2"|>>}}
  edit: {metadata: {labels: {claim: p}, annotations: {claim: p}}, data: {c: "3"}}
- name: the whole labels block
  file: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: NAME<<, labels: {app: web}|>>}, data: {a: "1"}}
  edit: {metadata: {labels: {claim: p}}}
- name: an empty labels block
  file: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: NAME, labels: <<{app: web}|{}>>}}
  edit: {metadata: {labels: {claim: p}}}
- name: a null labels block
  file: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: NAME, labels: <<{app: web}|null>>, annotations: <<{a: b}|null>>}}
  edit: {metadata: {labels: {claim: p}, annotations: {claim: p}}}
- name: finalizers
  file: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: NAME, finalizers: [<<a.io/a, a.io/b|a.io/b, a.io/c>>]}}
  edit: {metadata: {finalizers: [a.io/other]}}
- name: replicas are dropped
  file: &replicas |
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: NAME}, spec: {<<replicas: 120,|>>
      selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: i}]}}}}
- name: replicas that an autoscaler took
  file: *replicas
  edit: {spec: {replicas: 7}}
- name: replicas that another manager also owns
  file: *replicas
  other: {apiVersion: apps/v1, kind: Deployment, metadata: {name: NAME}, spec: {replicas: 120}}
- name: a pod template
  file: |
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: NAME, creationTimestamp: null}, status: {},
     spec: {strategy: {}, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {
      <<serviceAccountName: robot, nodeSelector: {disk: ssd},|>> hostNetwork: false,
      tolerations: [{key: <<a|b>>, operator: Exists}],
      volumes: [{name: v, <<configMap: {name: m}|secret: {secretName: s}>>}],
      containers: [
        {name: c, image: "i:<<1|latest>>", args: [], resources: {limits: {cpu: 2}<<, requests: {cpu: 0.5}|>>},
         env: [<<{name: A, value: a}, {name: B, value: b}|{name: C, value: c}, {name: A, value: ""}>>],
         ports: [{containerPort: 53}, {containerPort: 80<<, name: http|>>}]},
        <<{name: old, image: i}|{name: new, image: i, readinessProbe: {httpGet: {port: 80}}}>>]}}}}
  edit: {spec: {replicas: 3, template: {spec: {containers: [{name: sidecar, image: s}, {name: c, workingDir: /w}]}}}}
- name: the order of containers
  file: |
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: NAME}, spec: {selector: {matchLabels: {a: b}},
      template: {metadata: {labels: {a: b}}, spec: {serviceAccountName: <<one|two>>, containers: [
      <<{name: a, image: i}, {name: b, image: i}|{name: c, image: i}, {name: b, image: i}, {name: a, image: i}>>]}}}}
  other: {apiVersion: apps/v1, kind: Deployment, metadata: {name: NAME},
    spec: {template: {spec: {containers: [{name: a}, {name: sidecar, image: s}, {name: b}]}}}}
- name: claim templates
  file: |
    {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: NAME}, spec: {replicas: <<1|2>>,
      selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: i}]}},
      volumeClaimTemplates: [{metadata: {name: d},
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}}]}}
- name: a Job
  file: |
    {apiVersion: batch/v1, kind: Job, metadata: {name: NAME}, spec: {<<backoffLimit: 2,|>>
      template: {spec: {restartPolicy: Never, containers: [{name: c, image: i}]}}}}
- name: a Service
  file: |
    {apiVersion: v1, kind: Service, metadata: {name: NAME}, spec: {type: NodePort, selector: {a: b<<, c: d|>>},
      ports: [{name: a, port: 80, targetPort: <<8080|9090>>}<<, {name: b, port: 81}|>>]}}
  edit: {spec: {selector: {a: b, e: f}}}
- name: a Secret
  file: |
    {apiVersion: v1, kind: Secret, metadata: {name: NAME}, stringData: {a: <<one, b: two|three>>}<<, data: {c: eA==}|>>}
- name: defaults in an atomic list
  file: |
    {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: NAME},
      spec: {podSelector: {<<matchLabels: {a: b}|>>}, ingress: [{ports: [{port: 80}<<|, {port: 443}>>]}]}}
- name: a list that was edited by hand
  file: |
    {apiVersion: example.com/v1, kind: Gadget, metadata: {name: NAME}, spec: {charts: [{chart: a}]}}
  edit: {spec: {charts: [{chart: a, version: "2"}]}}
  reverts: true
- name: a custom resource
  file: |
    {apiVersion: example.com/v1, kind: Gadget, metadata: {name: NAME, labels: {app: web}}, spec: {
      <<mode: Always, placement: {region: eu},|>> selector: {a: b<<, c: d|>>},
      charts: [{chart: a<<, version: "1"|>>}, {chart: b}<<|, {chart: c}>>],
      routes: [{name: a<<, note: x|>>}, <<{name: b}|{name: c, weight: 2}>>]}}
  edit: {metadata: {labels: {claim: p}}, spec: {size: 3, placement: {zone: a}}}
