# One address, for HTTP and for gRPC clients that do not balance by themselves.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "htn.name" . }}
  labels: {{- include "htn.labels" . | nindent 4 }}
spec:
  selector: {{- include "htn.selector" . | nindent 4 }}
  ports:
    - {name: grpc, port: 7420, targetPort: grpc}
    - {name: http, port: 7422, targetPort: http}
---
# The address of every ready replica, for round-robin in the client.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "htn.name" . }}-headless
  labels: {{- include "htn.labels" . | nindent 4 }}
spec:
  clusterIP: None
  selector: {{- include "htn.selector" . | nindent 4 }}
  ports:
    - {name: grpc, port: 7420, targetPort: grpc}
    - {name: metrics, port: 7421, targetPort: metrics}
