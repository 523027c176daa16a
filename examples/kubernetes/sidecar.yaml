# An unchanged Java image with Dunlin beside it, for Kubernetes 1.29 or later. Keep either sidecar,
# or both. They stop after the application, so push still sends its last seconds. First:
#   kubectl create secret generic dunlin --from-file=token
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  selector:
    matchLabels: {app: shop}
  template:
    metadata:
      labels: {app: shop}
    spec:
      securityContext: {fsGroup: 2000}
      initContainers:
        - name: dunlin-agent
          image: dunlin
          command: [cp, -R, /usr/lib/dunlin/lib, /dunlin]
          volumeMounts:
            - {name: agent, mountPath: /dunlin}
        - name: dunlin-serve
          image: dunlin
          restartPolicy: Always
          command: [dunlin, serve, /recording, --listen, "0.0.0.0:3865", --token-file, /secret/token]
          ports:
            - {name: dunlin, containerPort: 3865}
          # No readiness probe: the application must not leave its Service over its profiler.
          resources:
            requests: {cpu: 10m, memory: 32Mi}
            limits: {memory: 512Mi}
          securityContext: {readOnlyRootFilesystem: true, allowPrivilegeEscalation: false}
          volumeMounts:
            - {name: recording, mountPath: /recording, readOnly: true}
            - {name: secret, mountPath: /secret, readOnly: true}
        - name: dunlin-push
          image: dunlin
          restartPolicy: Always
          command: [dunlin, push, /recording, --to, "http://pyroscope:4040", --state, /state]
          resources:
            requests: {cpu: 10m, memory: 32Mi}
            limits: {memory: 256Mi}
          securityContext: {readOnlyRootFilesystem: true, allowPrivilegeEscalation: false}
          volumeMounts:
            - {name: recording, mountPath: /recording, readOnly: true}
            - {name: state, mountPath: /state}
      containers:
        - name: shop
          image: shop
          env:
            - name: JAVA_TOOL_OPTIONS
              value: -agentpath:/dunlin/lib/libdunlin.so=out=/recording,share=group,service=shop,disk=500m,onerror=continue
          volumeMounts:
            - {name: agent, mountPath: /dunlin, readOnly: true}
            - {name: recording, mountPath: /recording}
      volumes:
        - {name: agent, emptyDir: {}}
        - {name: recording, emptyDir: {sizeLimit: 1Gi}}
        - {name: state, emptyDir: {}}
        - {name: secret, secret: {secretName: dunlin}}
