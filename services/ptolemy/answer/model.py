"""The model port, under the name that answers know it by."""

from ptolemy.llm.model import ChatModel, ChatModels, Prompt

__all__ = ["ChatModel", "ChatModels", "Prompt"]
