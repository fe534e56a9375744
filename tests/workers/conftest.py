"""The copy is read as in a cluster, on both kinds of database."""

from dataclasses import replace

import pytest

from ptolemy.runtime.apps import local_app
from ptolemy.workers.board import Board
from ptolemy.workers.journal import Journal
from ptolemy.workers.masking import Masks
from tests.support.serving import serving
from tests.support.workers import granting, secrets_of


@pytest.fixture(scope="session")
def board(database):
    return Board(database, in_cluster=True)


@pytest.fixture(scope="session")
async def api(runtime, board):
    async with serving(local_app(replace(runtime, workers=board))) as connected:
        yield connected


@pytest.fixture
def new_journal(runtime, database, project):
    """Each call is another operator."""

    def make(secrets=None, save=runtime.memory.save, database=database):
        return Journal(database, granting(project), Masks(secrets or secrets_of()), save)

    return make


@pytest.fixture
def journal(new_journal):
    return new_journal()
