import io
import tarfile

import pytest

from ptolemy_operator.worker.git import Mirrors
from ptolemy_operator.worker.ports import Fault
from tests.support.git_server import git_server  # noqa: F401


@pytest.fixture
def hosted(git_server):  # noqa: F811
    return git_server.create()


@pytest.fixture
def mirrors(tmp_path):
    return Mirrors(tmp_path / "mirrors")


@pytest.fixture
async def repository(mirrors, hosted):
    return await mirrors.open(hosted.url, hosted.credentials)


@pytest.fixture
async def main(repository):
    return (await repository.fetch("main"))["main"]


@pytest.fixture
def fault():
    async def caught(call):
        with pytest.raises(Fault) as raised:
            await call
        return raised.value

    return caught


@pytest.fixture
def tar(tmp_path):
    """Bytes make a file. A dict gives the fields of any other member, and `data`."""

    def make(members):
        with tarfile.open(tmp_path / "work.tar", "w", format=tarfile.GNU_FORMAT) as archive:
            for name, given in members.items():
                fields = {"data": given} if isinstance(given, bytes) else dict(given)
                member, data = tarfile.TarInfo(name), fields.pop("data", b"")
                for field, value in (fields | {"size": len(data)}).items():
                    setattr(member, field, value)
                archive.addfile(member, io.BytesIO(data))
        return tmp_path / "work.tar"

    return make


@pytest.fixture
def exported(repository):
    async def read(commit):
        async with repository.export(commit) as path:
            with tarfile.open(path) as archive:
                return {m.name: m.linkname or archive.extractfile(m).read() for m in archive if not m.isdir()}

    return read
