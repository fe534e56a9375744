# The Brain named `default` answers /chat. Apply it in the namespace of the Helm release.
apiVersion: ptolemy.dev/v1alpha1
kind: Brain
metadata:
  name: default
spec:
  model:
    path: smollm2-135m.gguf # on the models volume
  gpus: 1 # 0 runs on the CPU
  args: ["--ctx-size", "8192"]
  idleTTL: 5m
