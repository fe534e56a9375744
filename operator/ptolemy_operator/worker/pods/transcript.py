"""A command's output, which may be endless and need not be text."""

import codecs

from ptolemy_operator.worker.ports import Output

TAIL = 8 << 10
PASSED_ON = 4 << 20


class Transcript:
    """Passes on the first `PASSED_ON` characters as they come, and keeps the last `TAIL`."""

    def __init__(self, output: Output | None = None) -> None:
        self._output, self._seen = output, 0
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self.tail = ""

    async def add(self, data: bytes) -> None:
        text = self._decoder.decode(data).replace("\0", "\ufffd")  # PostgreSQL cannot store a NUL
        self.tail = (self.tail + text)[-TAIL:]
        room = PASSED_ON - self._seen
        self._seen += len(text)
        if self._output and text and room > 0:
            await self._output(text[:room])

    async def close(self) -> None:
        if self._output and (excess := self._seen - PASSED_ON) > 0:
            gap = f"\n[{excess - TAIL} characters left out]\n" if excess > TAIL else ""
            await self._output(gap + self.tail[-excess:])
