apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: linewatch
resources:
  - namespace.yaml
  - deployment.yaml
  - service.yaml
  - disruption-budget.yaml
  - network-policy.yaml
# Generated names end in a hash of the content, so a change starts a rollout.
configMapGenerator:
  - name: linewatch
    files: [linewatch.toml]
secretGenerator:
  # An overlay merges in DATABASE_URL, operators' keys, proxy settings, and whatever its linewatch.toml names.
  - name: linewatch
