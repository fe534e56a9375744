"""Settings are one model: a YAML file, overridden by `PTOLEMY_*` variables, overridden by command-line options.

`database: {url: …}` in the file is `PTOLEMY_DATABASE_URL` in the environment.
"""

import os
from pathlib import Path
from typing import Annotated, Any
from uuid import UUID

import yaml
from pydantic import AfterValidator, Field, SecretStr, ValidationError
from pydantic_settings import (
    BaseSettings,
    EnvSettingsSource,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from ptolemy.errors import Refused
from ptolemy.settings.admission import AuditSettings, QuotaSettings
from ptolemy.settings.answer import AnswerSettings
from ptolemy.settings.brain import BrainSettings
from ptolemy.settings.callers import Callers
from ptolemy.settings.capture import CaptureSettings
from ptolemy.settings.health import HealthSettings
from ptolemy.settings.http import HttpSettings
from ptolemy.settings.llm import LlmSettings
from ptolemy.settings.log import LogSettings
from ptolemy.settings.memory import DatabaseSettings, EmbedderSettings, QdrantSettings, RetrievalSettings
from ptolemy.settings.operator import OperatorSettings
from ptolemy.settings.policy import PolicySettings
from ptolemy.settings.reindex import ReindexSettings
from ptolemy.settings.strict_yaml import RepeatedKey, load_yaml
from ptolemy.settings.workers import WorkerSettings

DEFAULT_DATA = Path("~/.ptolemy").expanduser()


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="PTOLEMY_", env_nested_delimiter="_", env_nested_max_split=1, env_ignore_empty=True, frozen=True
    )

    data: Annotated[Path, AfterValidator(Path.expanduser)] = Field(DEFAULT_DATA, description="Local mode's folder.")
    token: SecretStr | None = Field(None, description="The static bearer, which acts as the owner.")
    callers: Callers = Field((), description="Everyone else who may call, and what each may do.")
    tenant_id: UUID = Field(UUID(int=1), description="Every row belongs to this tenant.")
    workspace_id: UUID = Field(UUID(int=1), description="Every row belongs to this workspace.")
    owner: str | None = Field(None, description="The owner's subject: `local-owner` locally, `owner` in a cluster.")
    default_project: str = Field("default", description="The project of a request that names none.")
    http: HttpSettings = HttpSettings()
    database: DatabaseSettings = DatabaseSettings()
    embedder: EmbedderSettings = EmbedderSettings()
    qdrant: QdrantSettings = QdrantSettings()
    retrieval: RetrievalSettings = RetrievalSettings()
    reindex: ReindexSettings = ReindexSettings()
    answer: AnswerSettings = AnswerSettings()
    capture: CaptureSettings = CaptureSettings()
    brain: BrainSettings = BrainSettings()
    policy: PolicySettings = PolicySettings()
    llm: LlmSettings = LlmSettings()
    quota: QuotaSettings = QuotaSettings()
    audit: AuditSettings = AuditSettings()
    operator: OperatorSettings = OperatorSettings()
    workers: WorkerSettings = WorkerSettings()
    health: HealthSettings = HealthSettings()
    log: LogSettings = LogSettings()

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        """`Settings(...)` holds only what it is given; `load` reads the file and the environment."""
        return (init_settings,)


def load(**options: Any) -> Settings:
    """Read `PTOLEMY_CONFIG` (or else `config.yaml` in the data folder), then the environment, then `options`."""
    try:
        given = _merge(EnvSettingsSource(Settings)(), options)
    except SettingsError as error:
        key = str(error).split('"')[1].upper()
        raise Refused(
            f"invalid settings: a list or a mapping in PTOLEMY_{key} or PTOLEMY_{key}_* must be JSON"
        ) from None
    named = os.environ.get("PTOLEMY_CONFIG")
    path = Path(named) if named else Path(given.get("data", DEFAULT_DATA)).expanduser() / "config.yaml"
    try:
        return Settings(**_merge(_read(path) if named or path.exists() else {}, given))
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        raise Refused(f"invalid settings: {'; '.join(problems)}") from None


def _read(path: Path) -> dict[str, Any]:
    try:
        found = load_yaml(path.read_bytes()) or {}
    except OSError as error:
        raise Refused(f"cannot read the settings file {path}: {error.strerror}") from None
    except yaml.YAMLError as error:
        # The parser's own message quotes the line, which may hold a secret.
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else " in UTF-8"
        cause = f": {error.problem}" if isinstance(error, RepeatedKey) else ""
        raise Refused(f"{path} is not valid YAML{where}{cause}") from None
    if not isinstance(found, dict):
        raise Refused(f"{path} must hold `key: value` lines")
    return {str(key): value for key, value in found.items()}


def _merge(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """Lay `over` on `under`, section by section. None means not given."""
    merged = {key: value for key, value in under.items() if value is not None}
    for key, value in over.items():
        if isinstance(value, dict):
            below = merged.get(key)
            merged[key] = _merge(below if isinstance(below, dict) else {}, value)
        elif value is not None:
            merged[key] = value
    return merged
