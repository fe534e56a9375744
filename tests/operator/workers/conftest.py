import pytest

from ptolemy.runtime.server import migrate
from ptolemy.settings import Settings
from ptolemy.store.postgres import open_postgres
from tests.operator.workers.rig import Rig
from tests.support.git_server import git_server  # noqa: F401


@pytest.fixture(scope="session")
async def store(postgres, tmp_path_factory):
    settings = Settings(data=tmp_path_factory.mktemp("data"), token="test-token", database=postgres.new_database())
    await migrate(settings)
    async with open_postgres(settings) as database:
        yield settings, database


@pytest.fixture
async def idle_rig(tmp_path, git_server, store):  # noqa: F811
    rig = Rig(tmp_path, git_server.create(), *store)
    yield rig
    await rig.stop()


@pytest.fixture
async def rig(idle_rig):
    idle_rig.start()
    return idle_rig
