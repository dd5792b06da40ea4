# The base with one PostgreSQL pod, for trying it out: nothing is backed up.
# The pods wait for the Secret `postgres-password`, which docs/operations.md shows how to make.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: linewatch
resources:
  - ../../base
  - postgres.yaml
patches:
  - path: database-url.yaml
