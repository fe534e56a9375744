"""The in-process embedder: a sentence-transformers model in ONNX form, mean-pooled."""

import asyncio
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from tokenizers import Tokenizer

from ptolemy.errors import Refused
from ptolemy.retrieval.embedding import Embedding, Floats
from ptolemy.settings.memory import EmbedderSettings

_WINDOW = 254
"""Tokens in one pass. A longer text is read in even windows, so that none of it is cut off."""


class OnnxEmbedder:
    def __init__(self, settings: EmbedderSettings) -> None:
        self.model = f"{settings.model}/{settings.file}"
        options = onnxruntime.SessionOptions()
        # One text to a thread keeps a vector the same whatever it was saved with: int8 scales are chosen per pass.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        weights, vocabulary = (_locate(settings.model, file) for file in (settings.file, "tokenizer.json"))
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(vocabulary).compile()
        self._frame = self._tokenizer.encode("", padding=None, truncation=None).ids
        threads = settings.threads or min(8, os.cpu_count() or 1)
        self._questions = ThreadPoolExecutor(threads, "embed-question")
        self._passages = ThreadPoolExecutor(threads, "embed-passage")
        self.dimensions = len(self._embed("ready").vector)

    async def embed_question(self, text: str) -> Embedding:
        return await asyncio.get_running_loop().run_in_executor(self._questions, self._embed, text)

    async def embed_passages(self, texts: Sequence[str]) -> list[Embedding]:
        loop = asyncio.get_running_loop()
        return await asyncio.gather(*(loop.run_in_executor(self._passages, self._embed, text) for text in texts))

    def _embed(self, text: str) -> Embedding:
        ids = self._tokenizer.encode(
            text, add_special_tokens=False, encode_special_tokens=True, padding=None, truncation=None
        ).ids
        windows = max(1, -(-len(ids) // _WINDOW))
        size = max(1, -(-len(ids) // windows))
        states = [self._run(ids[start : start + size]) for start in range(0, max(1, len(ids)), size)]
        vector = np.concatenate(states).sum(axis=0)
        tokens = np.concatenate([state[1:-1] for state in states])
        return Embedding(vector / np.linalg.norm(vector), tokens, _words(self._tokenizer.decode_tokens(ids)))

    def _run(self, window: list[int]) -> Floats:
        ids = np.array([[self._frame[0], *window, self._frame[-1]]], np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states: Floats = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        return states


def _words(pieces: list[str]) -> list[str]:
    """For each WordPiece, the whole word that it belongs to."""
    words: list[str] = []
    for word in " ".join(pieces).replace(" ##", "\0").split():
        words += [word.replace("\0", "").lstrip("▁Ġ")] * (word.count("\0") + 1)
    return words


def _locate(model: str, file: str) -> str:
    """A cached file is used without asking the hub, so that a start needs no network."""
    if (folder := Path(model).expanduser()).is_dir():
        if not (folder / file).is_file():
            raise Refused(f"the embedder's folder {folder} has no {file}")
        return str(folder / file)
    try:
        cached = try_to_load_from_cache(model, file)
        return cached if isinstance(cached, str) else hf_hub_download(model, file)
    except Exception as error:
        raise Refused(
            f"could not download {file} of the embedder {model} ({type(error).__name__}); check the network,"
            " or set PTOLEMY_EMBEDDER_MODEL to a folder that holds it"
        ) from None
