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
    rrf_maxsim: bool = Field(True, description="Rerank the fused candidates word by word, by late interaction.")
    cues: bool = Field(True, description="Prefer the author and the time that the question names.")
    session: bool = Field(True, description="Read each turn of a session with the turns around it.")
    graph_ppr: bool = Field(True, description="Follow titles, names and edges from the best candidates.")
    community_summary: bool = Field(True, description="Answer a broad question from the project's communities.")
    crag: bool = Field(True, description="Respell the question once when confidence is low.")
    importance: bool = Field(True, description="Let importance and reinforcement order near ties.")
