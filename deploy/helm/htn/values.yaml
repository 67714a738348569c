# Quote text such as 0123 or 1.0, which YAML turns into another number before the chart sees it.
image:
  repository: htn  # Build the Dockerfile and push it to your own registry.
  tag: ""          # The chart's appVersion if empty.
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The PostgreSQL database in which the replicas share their domains. The chart does not run one.
store:
  url: postgresql://htn@postgresql/htn  # Without the password.
  password: ""
  # A Secret of your own that holds the password, in place of the above.
  existingSecret: ""
  passwordKey: password
  # A Secret with the authority that signed the database's certificate. With one, htnd connects only
  # over TLS, and checks the certificate and its host name.
  caSecret: ""
  caKey: ca.crt

# Bearer tokens: 16 or more letters, digits and -._~+/=.
# For an empty list, one is made at install and then kept.
auth:
  planTokens: []
  manageTokens: []
  # A Secret of your own with the keys plan-tokens and manage-tokens, in place of the above.
  existingSecret: ""

tls:
  existingSecret: ""  # A Secret with tls.crt and tls.key. Without one there is no TLS.
  requireClientCertificate: false  # Signed by that Secret's ca.crt.

# Host names under which the HTTP port is reached, besides the Services' own.
allowHosts: []
clusterDomain: cluster.local

# Any other flag of htnd, such as {HTND_MAX_QUEUE: 512}. These also replace the chart's own values.
env: {}

# htnd runs a thread for each CPU requested, and keeps within the memory limit.
resources:
  requests: {cpu: "2", memory: 2Gi}
  limits: {memory: 2Gi}

replicas: 2  # Without autoscaling.
autoscaling:
  enabled: true
  minReplicas: 2
  maxReplicas: 10
  cpuPercent: 60
maxUnavailable: 1  # The disruption budget.
terminationGracePeriodSeconds: 30  # Above HTND_DRAIN_DELAY plus HTND_SHUTDOWN_GRACE.

monitoring:
  serviceMonitor: false  # Needs the Prometheus operator.
  alerts: false          # Likewise.
  dashboard: false       # A ConfigMap for Grafana's sidecar.
  labels: {}             # Those by which your Prometheus selects monitors and rules.

podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
