"""A model for capture, whose replies a test writes."""

from contextlib import asynccontextmanager


class ScriptedModels:
    """`replies` maps a piece of a prompt to its reply's steps: text, an error to raise, or a coroutine function."""

    room = 4096

    def __init__(self):
        self.replies, self.prompts, self.present = {}, [], True

    async def available(self):
        return self.present

    @asynccontextmanager
    async def lend(self, ticket):
        yield self

    async def size(self, prompt):
        return len(prompt.data) // 3 + prompt.reply_tokens

    async def stream(self, prompt):
        self.prompts.append(prompt)
        known = [text for text in self.replies if text in prompt.data]
        for step in self.replies[max(known, key=len)] if known else ['{"facts": []}']:
            if isinstance(step, Exception):
                raise step
            yield step if isinstance(step, str) else await step() or ""
