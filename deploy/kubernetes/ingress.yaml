# Put CHECKREIN_URL's host in both places. docs/operations.md says what a proxy must do.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: checkrein
spec:
  tls:
    - hosts: [checkrein.example.com]
      secretName: checkrein-tls
  rules:
    - host: checkrein.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: checkrein
                port: {name: http}
