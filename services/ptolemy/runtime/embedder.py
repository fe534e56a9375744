"""The embedder that the settings name."""

from functools import cache

from ptolemy.providers.onnx_embedder import OnnxEmbedder
from ptolemy.retrieval.embedding import Embedder
from ptolemy.settings.memory import EmbedderSettings


@cache
def load_embedder(settings: EmbedderSettings) -> Embedder:
    return OnnxEmbedder(settings)
