"""Settings under `operator`. The chart sets them."""

from pydantic import Field

from ptolemy.settings.section import Section


class OperatorSettings(Section):
    namespace: str | None = Field(None, description="The one namespace whose Brains are run.")
    cpu_image: str = Field("ghcr.io/ggml-org/llama.cpp:server", description="The image of a Brain without GPUs.")
    cuda_image: str = Field("ghcr.io/ggml-org/llama.cpp:server-cuda", description="The image of a Brain with GPUs.")
    models_claim: str | None = Field(None, description="The PersistentVolumeClaim that holds the GGUF files.")
    key_secret: str | None = Field(None, description="The Secret whose `brain-api-key` llama-server demands.")
    port: int = Field(8080, description="Where /livez is served.")
