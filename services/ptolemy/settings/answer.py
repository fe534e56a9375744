"""Settings under `answer`."""

from ptolemy.settings.section import Section


class AnswerSettings(Section):
    pass
