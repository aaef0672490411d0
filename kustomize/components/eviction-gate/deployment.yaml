apiVersion: apps/v1
kind: Deployment
metadata:
  name: ifo-manager
spec:
  template:
    spec:
      containers:
      - name: manager
        ports:
        - name: eviction-gate
          containerPort: 9443
        # Keep answering until the Service has dropped this pod. A call that reached a closed port would let its eviction pass.
        lifecycle:
          preStop:
            sleep:
              seconds: 10
        env:
        # For a copy of the certificate, without its key. The root file system is read-only, and kubectl drain
        # refuses a node that has a pod with an emptyDir, unless it is told to delete every such pod's data.
        - name: TMPDIR
          value: /dev/shm
