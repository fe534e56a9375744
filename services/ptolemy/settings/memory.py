"""Settings for the store, the embedder and retrieval."""

from pydantic import Field, SecretStr

from ptolemy.settings.section import Section


class DatabaseSettings(Section):
    url: SecretStr | None = Field(None, description="PostgreSQL URL of the runtime role. Unset means local mode.")
    migration_url: SecretStr | None = Field(None, description="PostgreSQL URL of the role that owns the schema.")
    bootstrap_development: bool = Field(False, description="Let the runtime role migrate too. For development only.")
    connections: int = Field(10, ge=2, description="The most connections that one process opens.")


class EmbedderSettings(Section):
    model: str = Field("Xenova/all-MiniLM-L6-v2", description="A Hugging Face repository or a local folder.")
    file: str = Field("onnx/model_quantized.onnx", description="The ONNX file inside it.")
    threads: int | None = Field(None, ge=1, description="How many texts are embedded at once; by default the cores.")


class RetrievalSettings(Section):
    lexical: bool = Field(True, description="BM25 over stemmed words and whole identifiers.")
    dense: bool = Field(True, description="Nearest neighbours of the question's embedding.")
