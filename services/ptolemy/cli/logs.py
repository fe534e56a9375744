"""Where the log goes. Libraries log only their warnings: below that they name URLs, which may hold a question."""

import logging

from ptolemy.cli.output import warn


def log_as_server() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger("ptolemy").setLevel(logging.INFO)


def log_as_command() -> None:
    """The app in a command's own process logs too, such as why a model did not load."""
    logging.basicConfig(handlers=[_OneLine()])


class _OneLine(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        """Of a traceback, only the innermost frame is kept."""
        first, *rest = record.getMessage().split("\n")
        frames = [line for line in rest if line.lstrip().startswith('File "')]
        warn(" ".join([first, *frames[-1:]]))
