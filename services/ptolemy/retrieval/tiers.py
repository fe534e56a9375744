"""Picks how much of the pipeline a question needs. Its wording, its first results and the project all vote."""

import re

import numpy as np

from ptolemy.retrieval.embedding import Floats
from ptolemy.retrieval.pool import Pool
from ptolemy.retrieval.query import Query
from ptolemy.retrieval.results import Tier
from ptolemy.retrieval.terms import terms

_SURVEY = re.compile(
    r"""\b(?:overview|overall|architecture|summar(?:y|i[sz]e)|sum\ (?:it\ )?up|recap|rundown|gist|tl;?dr|outline
    | big(?:ger)?\ picture|high[-\ ]level|bird'?s[-\ ]eye|themes|topics|subjects|tour|fits?\ together
    | (?:main|key|major|core|important|big)\ (?:parts|components|areas|decisions|ideas|points|things|pieces|concepts)
    | catch\ me\ up|up\ to\ speed|fill\ me\ in|onboard\ me|(?:kinds?|sorts?|types?)\ of\ (?:things|information|notes)
    | what\ (?:all\ )?(?:do|did|have)\ you\ (?:know|remember|learn(?:ed|t)?|stored?|saved?)
    | what\ (?:have|did|do|are|were|has|is)\ (?:we|i|the\ team)\ (?:been\ )?(?:work|talk|discuss|cover|learn)\w*
    | what(?:'s|\ is|\ has\ been)\ (?:in\ here|stored|saved|going\ on|this\ (?:all\ )?about)|tell\ me\ everything
    | (?:what(?:'s|\ is|\ are|\ does|\ do)(?:\ in)?|about|describe|explain|through|how\ (?:is|does))
      \ (?:this|the|our|my|these)\ (?:whole\ |entire\ )?
      (?:projects?|system|code\ ?base|repo|repository|memory|notes|docs|documents|documentation|knowledge\ base))\b""",
    re.IGNORECASE | re.VERBOSE,
)
_NO_SUBJECT = frozenset(
    terms(
        """project system code codebase repository repo memory notes docs documents documentation knowledge base team
        work everything whole entire main key major core give show tell describe explain list please know known
        discussed talked covered saved stored far short brief briefly quick general broad look like here now currently
        new need want get got bring walk write provide let lot one paragraph few sentences words bullet points contain
        structure structured organised organized laid out view parts pieces components things stuff recurring common
        often come up most important different various conversations chats history information contents hi hello thanks
        mentioned remember learned lately recently over across"""
    )
)
_ANSWERED = 0.93
"""A match this full leaves nothing for a second passage to add."""
_ON_THE_POINT = 0.55


def is_broad(query: Query) -> bool:
    """Whether it asks about the project as a whole. "An overview of billing" is about billing."""
    rest, surveys = _SURVEY.subn(" ", " ".join(query.text.replace("’", "'").split()))
    return surveys > 0 and _NO_SUBJECT.issuperset(terms(rest))


def choose(query: Query, pool: Pool, scores: Floats) -> Tier:
    best = int(np.argmax(scores))
    row, has_terms = pool.rows[best], bool((pool.counts[best] > 0).all())
    if is_broad(query):
        # A note called "Architecture overview" answers for itself; one that happens to say "project" does not.
        titled = set(terms(row["title"] or "")).issuperset(query.terms) and not _NO_SUBJECT.issuperset(query.terms)
        if not (query.terms and has_terms and (titled or pool.cosines[best] > _ON_THE_POINT)):
            return "architectural_global"
    if has_terms and (query.identifiers or pool.matches[best] @ pool.weights > _ANSWERED):
        return "direct_factual"
    # Turns of a conversation are joined by their order, which the session stage reads, more than by their names.
    in_dialogue = row["place"] is not None and row["author"] and not row["title"]
    return "semantic_hybrid" if in_dialogue and not query.identifiers else "multi_hop_graph"
