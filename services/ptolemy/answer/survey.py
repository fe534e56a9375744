"""Answers a question about the project as a whole, from its communities' summaries. No Brain is needed."""

from ptolemy.answer.evidence import Claim
from ptolemy.answer.finding import Finding


def survey(finding: Finding) -> tuple[list[Claim], float]:
    """A quotation for each subject, and the share of the summarised observations that those subjects hold."""
    found = {item.hit.id: item for item in finding.evidence}
    summaries = finding.retrieval.summaries
    claims, covered = [], 0
    for summary in summaries:
        for source, line in zip(summary.sources, summary.text.splitlines(), strict=False):
            if item := found.get(source):
                about = f"{summary.label} ({summary.size} notes)" if summary.size > 1 else item.hit.title
                claims.append(Claim(f"{about}: {line}" if about else line, item, line))
                covered += summary.size
                break
    return claims, covered / (sum(summary.size for summary in summaries) or 1)
