apiVersion: v1
kind: Service
metadata: {{- include "kubesweep.metadata" (list . "api") | nindent 2 }}
spec:
  selector: {{- include "kubesweep.selector" (list . "api") | nindent 4 }}
  ports:
    - {name: http, port: 8080, targetPort: http}
