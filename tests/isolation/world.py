"""A workspace full of seeded rows, and its twin that holds only what one caller may see.

Every text names its audience in one word, `mark(audience)`. To cover a new kind of row, add it in `World.fill`, and
only where `self.holds` its audience.
"""

import json
import random
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from itertools import product
from uuid import UUID

from ptolemy.access import CLASSIFICATIONS, Role, owner
from ptolemy.admission.events import Event
from ptolemy.capture.turn import Turn
from ptolemy.capture.upkeep import Consolidation
from ptolemy.code.direct import Direct
from ptolemy.code.sync import sync_tree
from ptolemy.memory.briefing import HANDOFF, RULE, SUMMARY
from ptolemy.memory.edges import EdgeDraft
from ptolemy.memory.observation import Changes, Draft
from ptolemy.runtime.apps import local_app
from ptolemy.workers import rows as workers
from ptolemy.workers.board import Board
from ptolemy.workers.report import report_on
from ptolemy_operator.worker import intents
from tests.support.scripted_models import ScriptedModels
from tests.support.serving import serving
from tests.support.workers import at, granting, new_worker

OWNER = owner("owner", "test")
PROJECTS = ("atlas", "borealis", "cinder")
PEOPLE = ("ana", "bo")
THINGS = ("Billing Gateway", "Search Cluster", "Mail Relay", "Order Ledger")
FACT = "The Mail Relay uses Postfix."
SHARED = "Deploys of the Order Ledger are frozen on Fridays."


def mark(audience, tenant="our"):
    project, classification, person = audience
    return f"{tenant}{project}{classification}{person or 'all'}mark"


@dataclass(frozen=True)
class Grants:
    """A caller whose subject is ana: it is she, or it acts for her. This is the rule, stated apart from the product."""

    role: str
    projects: tuple[str, ...]
    clearance: str
    acts: bool

    def sees(self, audience):
        project, classification, person = audience
        cleared = CLASSIFICATIONS[: CLASSIFICATIONS.index(self.clearance) + 1]
        return project in self.projects and classification in cleared and person in ("", "ana")

    def has(self, role):
        return Role[self.role] >= Role[role]


def audiences(seed, grants):
    """A few at random, and in one granted project a row of each kind that is visible or only just hidden."""
    home, above = grants.projects[0], CLASSIFICATIONS[CLASSIFICATIONS.index(grants.clearance) + 1]
    edge = [(home, grants.clearance, person) for person in ("", *PEOPLE)] + [(home, above, ""), (home, above, "ana")]
    edge += [(project, "public", "") for project in PROJECTS]
    rng = random.Random(seed)
    chosen = sorted({*edge, *rng.sample(list(product(PROJECTS, CLASSIFICATIONS, ("", *PEOPLE))), 3)})
    return rng.sample(chosen, len(chosen))


def fields(audience):
    project, classification, person = audience
    scope = "personal" if person else "project"
    return {"project": project, "classification": classification, "scope": scope, "subject_id": person or "ana"}


@dataclass
class World:
    runtime: object
    holds: object = lambda audience: True
    tenant: str = "our"
    ids: dict = field(default_factory=dict)
    """By a label that is the same in both twins: the kind of thing, the audiences that hide it, and a number."""

    async def fill(self, seed, among):
        for audience in filter(self.holds, among):
            await self._notes(random.Random(f"{seed}{audience}"), audience)
            if not audience[2]:
                await self.code(audience, mark(audience, self.tenant))
        for source, target in product(among, among):
            wanted = source[0] == target[0] and random.Random(f"{seed}{source}{target}").random() < 0.3
            if (wanted or source == target) and self.holds(source) and self.holds(target):
                await self._edge(source, target)
        for project in PROJECTS:
            await self._project(project)
        for project in (*PROJECTS, None):
            if self.holds(audience := (project, "internal", "")):
                await self._worker(audience)
        return self

    async def consolidate(self, project):
        await self.runtime.upkeep.consolidate(OWNER.acting_for("ana"), Consolidation(project=project))

    async def _notes(self, rng, audience):
        word, memory, where = mark(audience, self.tenant), self.runtime.memory, fields(audience)
        writer, about = OWNER.acting_for(where["subject_id"]), rng.sample(THINGS, len(THINGS))
        texts = [
            {
                "content": f"The {thing} calls the {about[n - 1]} on port {rng.randrange(9000)} for {word}.",
                "title": thing,
            }
            for n, thing in enumerate(about)
        ]
        texts[0] |= {"topic_key": "ports", "source": RULE}
        texts[1] |= {"session_id": "standup", "author": "Ana", "source": HANDOFF}
        texts[2] |= {"session_id": word, "tags": [word], "source": SUMMARY}
        texts += [
            {"content": SHARED},
            texts[0] | {"content": f"The {about[0]} has moved to {word}, by send_mail() in restricted.py."},
        ]
        drafts = [Draft(**text, **where, created_at=f"2020-0{rng.randint(1, 9)}-01T00:00:00Z") for text in texts]
        saved = [each.observation.id for each in await memory.save(writer, drafts)]
        self.ids |= {("note", (audience,), n): id_ for n, id_ in enumerate(saved[:-1])}
        self.ids["session", (audience,), 0] = word
        await rng.choice([memory.delete, memory.archive])(writer, UUID(saved[3]))
        turn = Turn(content=f"{FACT} We met about {word}.", session_id="standup", **where)
        await _capturing(self.runtime).turn(writer, turn)

    async def code(self, audience, repository, writer=OWNER):
        """Every repository has the same names, and two files that import each other."""
        project, classification, _ = audience
        word = mark(audience, self.tenant)
        files = {
            f"{classification}.py": f"import relay\ndef main():\n    relay.send_mail()\ndef {word}():\n    main()\n",
            "relay.py": f'import {classification}\ndef send_mail():\n    "The Mail Relay of {word}."\n',
            "test_relay.py": f"from {classification} import main\ndef test_{word}():\n    main()\n",
        }
        files = {path: text.encode() for path, text in files.items()}
        await sync_tree(Direct(self.runtime.code, writer), project, repository, files, classification=classification)

    async def _edge(self, source, target):
        if len(people := {source[2], target[2]} - {""}) < 2:
            draft = EdgeDraft(source_id=self.ids["note", (source,), 1], target_id=self.ids["note", (target,), 2])
            edge, _ = await self.runtime.edges.create(OWNER.acting_for(next(iter(people), None)), draft)
            self.ids["edge", (source, target), 0] = edge.id

    async def _project(self, project):
        """Its summaries and an audit event, a note that was shared later, and one that was hidden later."""
        ana, memory, low, high = OWNER.acting_for("ana"), self.runtime.memory, "public", "restricted"
        if not self.holds(public := (project, low, "")):
            return
        secret = mark((project, high, ""), self.tenant)
        await self.consolidate(project)
        await self.runtime.admission.audit.commit(Event.of(ana, "seeded", project, "completed", code=mark(public)))
        (was,) = await memory.save(ana, [Draft(project=project, content=f"Draft {secret}.", classification=high)])
        self.ids["note", (public,), "shared"] = was.observation.id
        await memory.revise(ana, UUID(was.observation.id), Changes(content="The final plan.", classification=low))
        if self.holds((project, high, "")):
            await self.code((project, high, ""), "shop")
            draft = Draft(project=project, content=f"The Billing Gateway has {secret}.", classification=low)
            (was,) = await memory.save(ana, [draft])
            self.ids["note", ((project, high, ""),), "hidden"] = was.observation.id
            await memory.revise(ana, UUID(was.observation.id), Changes(classification=high))

    async def _worker(self, audience):
        word = mark(audience, self.tenant)
        worker = new_worker(f"in-{audience[0]}".lower(), project=audience[0], task={"command": ["echo", word]})
        async with self.runtime.seams.database.write(workers.OPERATOR) as tx:
            await workers.put(tx, report_on(at(worker, "Merged"), granting(*PROJECTS)))
            await workers.append(tx, worker.uid, [("task", word)], 0)
        self.ids["worker", (audience,), 0] = worker.name
        if self.runtime.settings.database.url:  # locally no Worker asks the guard anything
            intent = intents.task(worker).model_copy(update={"kind": "worker.unheard-of"})
            verdict = await self.runtime.guard.authorize(intent, intents.actor(worker))
            self.ids["approval", (audience,), 0] = str(verdict.approval_id)


def _capturing(runtime):
    models = ScriptedModels()
    fact = {"content": FACT, "perspective": "factual", "fact_subject": "Mail Relay", "fact_predicate": "uses"}
    models.replies[FACT] = [json.dumps({"facts": [fact]})]
    return replace(runtime.capture, models=models)


@asynccontextmanager
async def serving_workers(runtime, token):
    """All routes, with those of Workers read as in a cluster."""
    board = Board(runtime.seams.database, in_cluster=True)
    async with serving(local_app(replace(runtime, workers=board, capture=_capturing(runtime))), token) as client:
        yield client
