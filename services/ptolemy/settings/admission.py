"""Settings under `quota` and `audit`."""

from pydantic import Field

from ptolemy.settings.section import Section


class Limits(Section):
    """One bearer is often a whole team, so the defaults stop only a runaway."""

    requests_per_minute: int = Field(60_000, ge=1, le=10**12, description="Answers and captures, for each principal.")
    tokens_per_minute: int = Field(5_000_000, ge=1, le=10**12, description="A model's prompt and reply tokens.")
    concurrency: int = Field(512, ge=1, le=10**6, description="Requests in progress at once.")


class QuotaSettings(Limits):
    principals: dict[str, Limits] = Field({}, description="Other limits for some principals, by their id.")

    def of(self, principal: str) -> Limits:
        own = self.principals.get(principal)
        return self.model_copy(update=own.model_dump(exclude_unset=True)) if own else self


class AuditSettings(Section):
    retention_days: int = Field(
        90, ge=31, le=36_500, description="Older events are deleted. The database keeps the last 30 days regardless."
    )
