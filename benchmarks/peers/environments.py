"""Each peer's own virtual environment, at pinned versions, and the variables that keep it on this machine."""

import os
import subprocess
import sys
from pathlib import Path

from huggingface_hub import snapshot_download

from benchmarks.figures import progress
from scripts.tools import CACHE

TORCH = "torch==2.13.0"
PINS = {
    "mem0": ["mem0ai==2.2.1", "sentence-transformers==6.3.0", "transformers==5.27.1", "psycopg[binary,pool]==3.3.11"],
    "hindsight": ["hindsight-api==1.1.0", "sentence-transformers==6.3.0", "transformers==5.15.1"],
}
EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"


def install(peer: str) -> Path:
    """Returns the environment's `bin`."""
    prefix, pins = CACHE / f"peer-{peer}", [TORCH, *PINS[peer]]
    python, stamp = prefix / "bin" / "python", prefix / "pins.txt"
    if not stamp.exists() or stamp.read_text().split() != pins:
        progress(f"Installing {' '.join(pins)} in {prefix}")
        if not python.exists():
            subprocess.run([sys.executable, "-m", "venv", prefix], check=True)
        # pip follows the machine's own configuration, which may offer a CPU build of torch. uv is faster for the rest.
        subprocess.run([python, "-m", "pip", "install", "--quiet", TORCH], check=True)
        uv = Path(sys.executable).with_name("uv")
        subprocess.run([uv, "pip", "install", "--quiet", "--python", python, *pins], check=True)
        stamp.write_text("\n".join(pins))
    return python.parent


def model(name: str) -> str:
    """Download it now and give its folder, since the peers run offline."""
    return snapshot_download(name, allow_patterns=["*.json", "vocab.txt", "model.safetensors"])


def variables(threads: int) -> dict[str, str]:
    """Nothing of the caller's is passed on that could hold a key or a peer's own setting."""
    return {
        **{name: os.environ[name] for name in ("PATH", "HOME", "LANG", "TMPDIR") if name in os.environ},
        **dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"], str(threads)),
        **dict.fromkeys(["HF_HUB_OFFLINE", "HF_HUB_DISABLE_TELEMETRY", "DO_NOT_TRACK"], "1"),
        "CUDA_VISIBLE_DEVICES": "",
        "TOKENIZERS_PARALLELISM": "false",
    }


def full_text(document: dict[str, str]) -> str:
    """Neither peer has a title field, so a title is the first line."""
    return "\n".join(document[key] for key in ("title", "content") if key in document)
