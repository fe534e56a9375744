# Merges feature/retry into main once its merge passes both stages. docs/worker-git.md shows how to make the Secret.
apiVersion: ptolemy.dev/v1alpha1
kind: Worker
metadata:
  name: add-retry
  namespace: ptolemy-workers
spec:
  repository:
    url: https://git.example.com/shop.git
    base: main
    secretRef: {name: shop-git}
  image: python:3.12
  task: {branch: feature/retry}
  stage1:
    command: [python, -m, unittest]
  stage2:
    command: [make, e2e]
