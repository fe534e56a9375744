"""Settings under `health`."""

from ptolemy.settings.section import Section


class HealthSettings(Section):
    pass
