"""The operator's side of git: mirrors, credentials, merges and pushes, on the real git program."""

from ptolemy_operator.worker.git.repository import Mirrors

__all__ = ["Mirrors"]
