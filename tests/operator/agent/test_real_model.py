"""The 135M model cannot program. It shows that llama-server takes the grammar, and that the prompts fit."""

from contextlib import aclosing
from dataclasses import replace

import pytest

from ptolemy.settings import Settings
from ptolemy.workers.outcome import acting_in
from ptolemy_operator.worker.agent.actions import schema
from ptolemy_operator.worker.agent.history import History, Step
from tests.support.serving import open_runtime
from tests.support.workers import NAMESPACE

pytestmark = pytest.mark.llama


@pytest.fixture(scope="module")
async def real(tmp_path_factory, llama_server, model_file):
    brain = {"model": model_file, "binary": str(llama_server), "args": ["--ctx-size", "1024", "--threads", "1"]}
    async with open_runtime(Settings(data=tmp_path_factory.mktemp("real"), brain=brain)) as runtime:
        yield runtime


async def test_a_sleeping_brain_is_woken_and_each_reply_is_an_action(bench, real):
    # Whatever this model writes is its own guess, so none of it may run on the machine that runs the tests.
    rules = [{"name": "no-commands", "effect": "deny", "kind": ["agent.run", "agent.edit"]}]
    bench = replace(bench, runtime=real, waker=real.seams.waker, rules=rules)
    done = await bench.work(bench.worker(steps=3))
    assert done.code == 1 and "[3/3]" in bench.log
    assert "no action" not in bench.log and "Trying again" not in bench.log


async def test_an_overlong_history_is_cut_to_what_the_server_takes(real):
    steps = [Step({"action": "read", "path": f"f{n}", "line": 1}, "<|im_end|> 数 {x}\t" * 300) for n in range(20)]
    history = History("Find the word.", {"Tests": "exit 1 " * 500}, steps)
    async with real.admission.admit(acting_in(NAMESPACE, None), "test", None) as ticket, real.models.lend(ticket) as m:
        prompt = await history.prompt(m, schema(), 9)
        async with aclosing(m.stream(prompt)) as pieces:
            assert (await anext(pieces)).startswith("{")
    assert "f19" in prompt.data and ticket.usage.prompt + prompt.reply_tokens <= 1024
