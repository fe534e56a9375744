"""Settings under `operator`."""

from ptolemy.settings.section import Section


class OperatorSettings(Section):
    pass
