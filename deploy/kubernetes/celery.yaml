apiVersion: apps/v1
kind: Deployment
metadata:
  name: checkrein-worker
spec:
  replicas: 2
  selector:
    matchLabels: {app: checkrein-worker}
  template:
    metadata:
      labels: {app: checkrein-worker}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: checkrein:local
          command: [celery, -A, controlplane, worker, --concurrency, "2"]
          envFrom:
            - secretRef: {name: checkrein}
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: checkrein-beat
spec:
  strategy: {type: Recreate}
  replicas: 1
  selector:
    matchLabels: {app: checkrein-beat}
  template:
    metadata:
      labels: {app: checkrein-beat}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: beat
          image: checkrein:local
          command: [celery, -A, controlplane, beat, --schedule, /tmp/beat]
          envFrom:
            - secretRef: {name: checkrein}
          resources:
            requests: {cpu: 10m, memory: 192Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
