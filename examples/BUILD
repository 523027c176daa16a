exports_files([
    "kubernetes/sidecar.yaml",
    "systemd/dunlin-push.service",
    "systemd/dunlin-serve.service",
])
