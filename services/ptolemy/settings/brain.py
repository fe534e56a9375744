"""Settings under `brain`."""

from pathlib import Path

from pydantic import Field, SecretStr

from ptolemy.settings.duration import Seconds
from ptolemy.settings.section import Section


class BrainSettings(Section):
    name: str = Field("default", description="The Brain that answers /chat.")
    api_key: SecretStr | None = Field(None, description="The key that llama-server demands. Locally it is generated.")
    wake_timeout: Seconds = Field(120, description="How long a request waits for a Brain to load.")
    model: Path | None = Field(None, description="Local mode: the GGUF file to run. Without one there is no Brain.")
    models_dir: Path | None = Field(None, description="Local mode: the folder that /brain/load takes models from.")
    binary: str = Field("llama-server", description="Local mode: llama.cpp's server, as a path or a name on PATH.")
    args: list[str] = Field([], description="Local mode: llama-server's tuning flags.")
    idle_ttl: Seconds = Field(300, description="Local mode: how long the model stays loaded after its last use.")
