"""The settings, the policy file and the callers' tokens."""

import os
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

from ptolemy.doctor.findings import Report
from ptolemy.policy.guard import policy_rules
from ptolemy.policy.rules import Rule
from ptolemy.settings import Settings, load
from ptolemy.settings.reference import PREFIX, variables


def read(report: Report, data: Path | None) -> Settings | None:
    with report.check("settings", "docs/settings.md lists every setting") as check:
        known = [name.removeprefix(PREFIX) for name in variables()]
        for name in sorted(os.environ):
            given = name.upper().removeprefix(PREFIX)
            if given != name.upper() and given not in known:
                close = get_close_matches(given, known, 1)
                check.warn(f"{name} is no setting; " + (f"did you mean {PREFIX}{close[0]}?" if close else "unset it"))
        settings = load(data=data)
        check.ok("they are valid")
        return settings
    return None


def policy(report: Report, settings: Settings) -> Sequence[Rule] | None:
    with report.check("policy", "mend the file, or remove it to have the default rules") as check:
        rules = policy_rules(settings)
        check.ok(f"{len(rules)} rules")
        return rules
    return None


def local_mode(report: Report, settings: Settings) -> None:
    with report.check("settings"):
        from ptolemy.runtime.local import refuse_qdrant

        refuse_qdrant(settings)
    with report.check("callers") as check:
        from ptolemy.http.caller import bearers
        from ptolemy.runtime.serving import vet_callers

        vet_callers(settings, settings.http.host)
        bearers(settings, settings.owner or "local-owner")
        check.ok("each needs a token" if settings.token else "no token is set, so only this machine may call")
