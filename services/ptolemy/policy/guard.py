"""The guard. Rules come first and approvals only answer their `ask`, so a deny rule beats any approval."""

from collections.abc import Sequence
from datetime import timedelta
from uuid import uuid4

from ptolemy.access import SYSTEM
from ptolemy.database import Database
from ptolemy.policy import approvals, decisions
from ptolemy.policy.approvals import Approval
from ptolemy.policy.decisions import Verdict
from ptolemy.policy.file import load_rules
from ptolemy.policy.intent import Intent
from ptolemy.policy.rules import Rule, Ruling, rule_on
from ptolemy.settings import Settings

PENDING = timedelta(days=1)
"""How long a request waits for an approver."""


def policy_rules(settings: Settings) -> Sequence[Rule]:
    """Raises `Refused` for a malformed file."""
    usual = settings.data / "policy.yaml"
    named = settings.policy.file
    return load_rules(named.expanduser() if named else usual if usual.exists() else None)


class Guard:
    def __init__(self, database: Database, rules: Sequence[Rule]) -> None:
        self._database, self._rules = database, rules

    async def authorize(self, intent: Intent, actor: str, *, standing: bool = False) -> Verdict:
        """Call this just before acting, and act only if it allows. It records, and uses up an approval.

        An approval is good for one use; with `standing`, it lasts from its first use until it is withdrawn.
        """
        return await self._decide(intent, actor, standing=standing, use=True)

    async def check(self, intent: Intent, actor: str, known: Verdict | None, *, standing: bool = False) -> Verdict:
        """For a loop that waits: what `authorize` would say. It asks for approval, but gives no leave to act.

        Pass the last result as `known`, and a refusal is recorded once.
        """
        verdict = await self.foresee(intent)
        if verdict.allowed or verdict == known:
            return verdict
        return await self._decide(intent, actor, standing=standing, use=False)

    async def foresee(self, intent: Intent) -> Verdict:
        """As `check`, but it asks nobody and records nothing."""
        ruling, approval = rule_on(intent, self._rules), None
        if ruling.effect == "ask":
            async with self._database.read(SYSTEM) as tx:
                approval = await approvals.current(tx, intent.digest, await tx.now())
        return _verdict(ruling, approval)

    async def last_allowed(self, kind: str, actor: str, mentioning: str) -> Intent | None:
        """From the record. It gives no leave to do that again."""
        async with self._database.read(SYSTEM) as tx:
            return await decisions.last_allowed(tx, kind, actor, mentioning)

    async def note(self, intent: Intent, actor: str, reason: str) -> None:
        """Record a step that follows from an earlier decision, and that no rule may hold up."""
        async with self._database.write(SYSTEM) as tx:
            await decisions.record(tx, intent, actor, Verdict("allow", reason))

    async def retire(self, intent: Intent) -> None:
        """End a standing approval whose work is over, so that the same intent is asked about again."""
        if rule_on(intent, self._rules).effect != "ask":
            return
        async with self._database.write(SYSTEM) as tx:
            await approvals.lock(tx, intent.digest)
            now = await tx.now()
            if (approval := await approvals.current(tx, intent.digest, now)) and approval.state == "used":
                await approvals.save(tx, approval.model_copy(update={"expires_at": now}))

    async def _decide(self, intent: Intent, actor: str, *, standing: bool, use: bool) -> Verdict:
        ruling, approval = rule_on(intent, self._rules), None
        async with self._database.write(SYSTEM) as tx:
            if ruling.effect == "ask":
                await approvals.lock(tx, intent.digest)
                now = await tx.now()
                approval = await approvals.current(tx, intent.digest, now) or Approval(
                    id=uuid4(),
                    state="pending",
                    digest=intent.digest,
                    intent=intent,
                    reason=ruling.reason,
                    standing=standing,
                    requested_by=actor,
                    requested_at=now,
                    expires_at=now + PENDING,
                )
                if use and approval.state == "approved":
                    approval.state, approval.expires_at = "used", None if approval.standing else now
                await approvals.save(tx, approval)
            verdict = _verdict(ruling, approval)
            await decisions.record(tx, intent, actor, verdict)
        return verdict


def _verdict(ruling: Ruling, approval: Approval | None) -> Verdict:
    if approval is None or approval.state == "pending":
        return Verdict(ruling.effect, ruling.reason, ruling.rule, approval.id if approval else None)
    by = approval.decided_by
    if approval.state == "rejected":
        return Verdict("deny", f"{ruling.reason}, and {by} rejected it", ruling.rule, approval.id, by)
    unused = approval.state == "approved"
    return Verdict("allow", f"{ruling.reason}, and {by} approved it", ruling.rule, approval.id, by, unused)
