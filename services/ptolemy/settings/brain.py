"""Settings under `brain`."""

from ptolemy.settings.section import Section


class BrainSettings(Section):
    pass
