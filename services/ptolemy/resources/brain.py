"""The Brain resource."""

from enum import StrEnum
from typing import Annotated

from pydantic import Field

from ptolemy.resources.pods import Resources, Toleration
from ptolemy.resources.schema import Conditions, Metadata, Model, rules
from ptolemy.settings.duration import DURATION


class Phase(StrEnum):
    AWAITING_APPROVAL = "AwaitingApproval"
    DENIED = "Denied"
    PENDING = "Pending"
    LOADING = "Loading"
    READY = "Ready"
    HIBERNATING = "Hibernating"
    HIBERNATED = "Hibernated"
    FAILED = "Failed"


_GGUF = ("self.endsWith('.gguf')", "must name a .gguf file")
_INSIDE = "!self.startsWith('/') && !self.matches('(^|/)[.][.](/|$)')"


class HuggingFace(Model):
    repo: str = Field(
        max_length=200,
        description="The repository, as OWNER/NAME.",
        json_schema_extra=rules(
            (
                "self.matches('^[A-Za-z0-9][A-Za-z0-9_.-]*/[A-Za-z0-9_][A-Za-z0-9_.-]*$')",
                "must be OWNER/NAME, not a URL",
            )
        ),
    )
    file: str = Field(
        max_length=1024,
        description="A GGUF file in it. For a split model, any one of its parts.",
        json_schema_extra=rules((_INSIDE, "must stay inside the repository: no leading / and no .."), _GGUF),
    )
    revision: str = Field(
        "main",
        max_length=200,
        description="A branch, tag or commit. It is looked up only while downloading.",
        json_schema_extra=rules(("self.matches('^[A-Za-z0-9_]')", "must be a branch, a tag or a commit")),
    )
    token_secret: str | None = Field(
        None,
        min_length=1,
        max_length=253,
        description="A Secret whose HF_TOKEN may read a private or gated repository.",
    )
    storage: str = Field(
        "50Gi",
        max_length=16,
        description="The size of the volume that is made for it.",
        json_schema_extra=rules(("self.matches('^[1-9][0-9]*[MGT]i?$')", "must be a size such as 50Gi")),
    )


class ModelSource(Model):
    path: str | None = Field(
        None,
        max_length=1024,
        description="A GGUF file, relative to the models volume.",
        json_schema_extra=rules((_INSIDE, "must stay inside the models volume: no leading / and no .."), _GGUF),
    )
    hugging_face: HuggingFace | None = Field(None, description="A GGUF file to download once.")


class BrainSpec(Model):
    model: ModelSource = Field(
        description="The model to serve.",
        json_schema_extra=rules(("has(self.path) != has(self.huggingFace)", "give either path or huggingFace")),
    )
    gpus: int = Field(
        1,
        description="How many GPUs to hold while awake. 0 runs on the CPU.",
        json_schema_extra=rules(("self >= 0 && self <= 64", "must be from 0 (run on the CPU) to 64")),
    )
    args: list[Annotated[str, Field(max_length=8192)]] = Field(
        [], max_length=128, description='llama-server\'s tuning flags, such as ["--ctx-size", "8192"].'
    )
    idle_ttl: str = Field(
        "5m",
        alias="idleTTL",
        max_length=32,
        description="How long the model stays loaded after its last response, or `never`.",
        json_schema_extra=rules(
            (
                f"self.matches('{DURATION}') && self.matches('never|[1-9]')",
                "must be a duration above zero, such as 90s, 5m or 1h30m, or the word never",
            )
        ),
    )
    suspend: bool = Field(False, description="Stop the model, and refuse requests instead of waking it.")
    image: str | None = Field(
        None, min_length=1, max_length=512, description="A llama.cpp image in place of the chart's. It needs approval."
    )
    binary: str | None = Field(
        None, min_length=1, max_length=512, description="The program to run in the image. It needs approval."
    )
    resources: Resources | None = Field(None, description="CPU and memory for the pod. GPUs come from `gpus`.")
    node_selector: dict[str, str] | None = Field(None, description="As in a pod.")
    tolerations: list[Toleration] | None = Field(None, description="As in a pod.")
    runtime_class_name: str | None = Field(None, description="As in a pod.")


class BrainStatus(Model):
    phase: Phase | None = None
    model: str | None = Field(None, description="The file that the spec names.")
    reason: str | None = Field(None, description="Why it is in this phase, in one word.")
    message: str | None = Field(None, description="The same in full, with llama.cpp's or the scheduler's own words.")
    observed_generation: int = -1
    conditions: Conditions = Field([])


class Brain(Model):
    """A llama.cpp server that gives its GPU back when idle and wakes on the next request."""

    metadata: Metadata
    spec: BrainSpec
    status: BrainStatus = Field(BrainStatus(), json_schema_extra={"default": {"observedGeneration": -1}})


COLUMNS = [
    {"name": "Phase", "type": "string", "jsonPath": ".status.phase"},
    {"name": "Model", "type": "string", "jsonPath": ".status.model"},
    {"name": "GPUs", "type": "integer", "jsonPath": ".spec.gpus"},
    {"name": "Idle TTL", "type": "string", "jsonPath": ".spec.idleTTL", "priority": 1},
    {"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"},
    {"name": "Message", "type": "string", "jsonPath": ".status.message"},
]
