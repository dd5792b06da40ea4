# The base with one PostgreSQL pod. For trying it out: the password is public, and nothing is backed up.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: linewatch
resources:
  - ../../base
  - postgres.yaml
secretGenerator:
  - name: linewatch
    behavior: merge
    literals: ["DATABASE_URL=postgres://linewatch:try-out@postgres/linewatch"]
  - name: postgres
    literals: [POSTGRES_USER=linewatch, POSTGRES_DB=linewatch, POSTGRES_PASSWORD=try-out]
