apiVersion: apps/v1
kind: Deployment
metadata:
  name: checkrein-web
spec:
  replicas: 2
  selector:
    matchLabels: {app: checkrein-web}
  template:
    metadata:
      labels: {app: checkrein-web}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: checkrein-web}
      containers:
        - name: web
          image: checkrein:local
          command: [checkrein-server, serve, --host, 0.0.0.0, --port, "8000", --workers, "2", --no-setup-link]
          envFrom:
            - secretRef: {name: checkrein}
          # By name too, so that a pod never starts on a key or a database of its own making.
          env:
            - name: DATABASE_URL
              valueFrom: {secretKeyRef: {name: checkrein, key: DATABASE_URL}}
            - name: CHECKREIN_SECRET_KEY
              valueFrom: {secretKeyRef: {name: checkrein, key: CHECKREIN_SECRET_KEY}}
            - name: CHECKREIN_KEY_ENCRYPTION_KEY
              valueFrom: {secretKeyRef: {name: checkrein, key: CHECKREIN_KEY_ENCRYPTION_KEY}}
            - {name: CHECKREIN_DATA, value: /var/lib/checkrein/data}
          ports:
            - {name: http, containerPort: 8000}
          # It migrates before it answers, which after an upgrade may take long.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
            failureThreshold: 720
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 8
          # Time for the ingress to stop sending, before SIGTERM closes the port.
          lifecycle:
            preStop:
              exec: {command: [sleep, "5"]}
          resources:
            requests: {cpu: "1", memory: 512Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: scratch, mountPath: /var/lib/checkrein}
      volumes:
        - {name: tmp, emptyDir: {}}
        - {name: scratch, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: checkrein
spec:
  selector: {app: checkrein-web}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: checkrein-web
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: checkrein-web}
