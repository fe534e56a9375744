import shutil
from pathlib import Path

import pytest

from scripts.cluster import API, RELEASE
from scripts.tools import MODEL
from tests.cluster.test_policy import approve

pytestmark = pytest.mark.cluster

TEST = {"command": ["python", "-B", "-c", "from price import gross; assert gross(10, 2) == 12"]}


@pytest.fixture
def scripted_brain(cluster, workers, brain):
    program = Path(shutil.copy(Path(__file__).with_name("scripted_brain.py"), MODEL.parent))
    program.chmod(0o755)
    brain(image=workers.image, binary=f"/models/{program.name}", gpus=0)
    cluster.wait("brain/default", "jsonpath={.status.phase}=AwaitingApproval")
    pending = cluster.get("brain", "default")["status"]["message"].partition("ptolemy approve ")[2].split()[0]
    assert approve(cluster, pending.strip("`."), cluster.secret(f"{RELEASE}-approvers")["approver"]) == 200
    cluster.wait("brain/default", "condition=Ready")
    assert cluster.http("POST", f"{API}/brain/hibernate").json()["phase"] == "Hibernated"
    yield
    program.unlink()


def test_a_prompt_wakes_the_brain_turns_a_red_test_green_and_is_merged(workers, scripted_brain):
    shop = workers.repository({"price.py": "def gross(net, tax):\n    return net - tax\n"})
    task = {"prompt": {"text": "Add the tax to the price."}}
    workers.apply(workers.manifest("prompted", shop, task, stage1=TEST, stage2=TEST))

    status = workers.finished("prompted")["prompted"]
    assert (status["phase"], status["attempt"]) == ("Merged", 1), status
    assert shop.files() == {"price.py": "def gross(net, tax):\n    return net + tax\n"}
