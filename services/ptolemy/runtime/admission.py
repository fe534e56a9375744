"""Opens the quotas and the audit trail, and writes what they still hold at shutdown."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

from ptolemy.admission.audit import Audit
from ptolemy.admission.quotas import Quotas
from ptolemy.admission.tickets import Admission
from ptolemy.database import Database
from ptolemy.settings import Settings


@asynccontextmanager
async def open_admission(database: Database, settings: Settings) -> AsyncIterator[Admission]:
    async with aclosing(Audit(database, settings.audit)) as audit, aclosing(Quotas(database, settings.quota)) as quotas:
        yield Admission(quotas, audit)
