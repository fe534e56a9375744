"""Settings under `llm`: an OpenAI-compatible endpoint that answers in place of a Brain."""

from pathlib import Path
from typing import Self

from pydantic import Field, SecretStr, model_validator

from ptolemy.settings.duration import Seconds
from ptolemy.settings.section import Section


class LlmSettings(Section):
    url: str | None = Field(None, repr=False, description="The base URL, such as https://llm.example.com/v1.")
    model: str | None = Field(None, description="The model's name there.")
    api_key: SecretStr | None = Field(None, description="Sent as a bearer token.")
    ca_file: Path | None = Field(None, description="The certificates to trust, in place of the public authorities.")
    context: int = Field(8192, ge=256, description="The most tokens for one request, prompt and reply together.")
    concurrency: int = Field(16, ge=1, description="The most requests that one replica has there at once.")
    timeout: Seconds = Field(300, description="The longest that one request may take.")

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.url is None) != (self.model is None):
            raise ValueError("give both url and model, or neither")
        return self
