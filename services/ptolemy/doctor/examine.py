"""Which checks run where, and in which order."""

import os
from pathlib import Path

import httpx

from ptolemy.doctor import configuration, folder, models, server
from ptolemy.doctor.findings import Finding, Report
from ptolemy.settings import DEFAULT_DATA, Settings


async def here(data: Path | None, port: int | None) -> list[Finding]:
    """This machine: PostgreSQL if the settings name one and `data` is not given, and otherwise the data folder."""
    report = Report()
    settings = configuration.read(report, data)
    if settings is None:
        guess = data or Path(os.environ.get("PTOLEMY_DATA") or DEFAULT_DATA)
        folder.examine(report, guess.expanduser(), None)
        with report.check("the rest") as check:
            check.skip("mend the settings, and run this again")
    elif data is None and settings.database.url is not None:
        await _with_postgres(report, settings)
    else:
        configuration.local_mode(report, settings)
        model = await models.embedder(report, settings.embedder)
        folder.examine(report, settings.data, model)
        rules = configuration.policy(report, settings)
        models.brain(report, settings.brain, rules)
        await models.external(report, settings.llm)
        await server.port(report, settings.http.host, settings.http.port if port is None else port)
    return report.findings


async def there(http: httpx.AsyncClient) -> list[Finding]:
    """A server, as its callers see it."""
    report = Report()
    configuration.read(report, None)
    async with http:
        await server.examine(report, http)
    return report.findings


async def _with_postgres(report: Report, settings: Settings) -> None:
    model = await models.embedder(report, settings.embedder)
    with report.check("postgres"):
        from ptolemy.doctor import postgres

        await postgres.examine(report, settings, model)
    configuration.policy(report, settings)
    await models.external(report, settings.llm)
