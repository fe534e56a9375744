import re
from datetime import timedelta

import pytest
from playwright.async_api import expect

from ptolemy.access import SYSTEM
from ptolemy.brain import state as brains
from ptolemy.brain.state import BrainState
from ptolemy.resources.brain import Phase
from ptolemy.runtime.apps import local_app, service_app
from ptolemy.settings import Settings
from tests.support.approvers import ANA, add_approver
from tests.support.memory import get
from tests.support.serving import TOKEN, open_runtime, serving
from tests.web.browsing import SCRIPT

pytestmark = pytest.mark.slow

RULES = """rules:
- {name: mornings, effect: ask, kind: brain.resume, reason: it takes the only GPU}
- {name: on-call, effect: deny, kind: brain.hibernate, details: {brain: pager}, reason: it answers the pager}
- {name: private, effect: deny, kind: brain.status, details: {brain: board}, reason: it is the board's}
"""


def ruled(folder, **more):
    (folder / "policy.yaml").write_text(RULES)
    settings = Settings(data=folder, token=TOKEN, **more)
    add_approver(settings)
    return settings


async def test_a_server_without_a_model_says_how_to_give_it_one(tabs, site):
    page = await tabs.open(site, "/brains")
    await expect(page.get_by_text("ptolemy serve --model")).to_be_visible()


@pytest.mark.llama
async def test_a_real_brain_counts_down_hibernates_and_resumes_once_approved(tabs, tmp_path, llama_server, model_file):
    settings = ruled(tmp_path, brain={"model": model_file, "binary": str(llama_server), "idle_ttl": "59m"})
    async with open_runtime(settings) as runtime, serving(local_app(runtime)) as site:
        page = await tabs.open(site, "/brains", token=None)
        await page.clock.set_fixed_time("2001-01-01")
        await page.get_by_label("Token").fill(TOKEN)
        await page.keyboard.press("Enter")
        timer, wakes = page.get_by_role("timer"), page.get_by_role("list", name="Wake times").get_by_role("listitem")
        await expect(timer).to_have_text(re.compile(r"5[5-9]:\d\duntil it sleeps"))
        (before,) = (await get(site, "/brain/list"))["brains"]
        await expect(timer).not_to_have_text(await timer.text_content())
        async with page.expect_response("**/brain/list"):
            await expect(wakes).to_have_count(1)
        assert (await get(site, "/brain/list"))["brains"] == [before]  # looking did not put its sleep off

        await page.get_by_role("button", name="Hibernate").press("Enter")
        await expect(timer).to_contain_text("Asleep")
        await expect(page.get_by_role("button", name="Resume", exact=True)).to_be_focused()
        await page.keyboard.press("Enter")
        await expect(page.get_by_text("This needs approval: it takes the only GPU")).to_be_visible()
        request = (await page.get_by_role("link", name="Review the request").get_attribute("href")).rpartition("id=")[2]
        assert (await get(site, "/brain/status"))["phase"] == "Hibernated"

        await site.post(f"/api/approvals/{request}/approve", headers={"Ptolemy-Approver": ANA})
        await page.get_by_role("button", name="Resume", exact=True).click()
        await expect(timer).to_contain_text("until it sleeps")
        await expect(wakes).to_contain_text(["Ready after", "Ready after"])
        await page.close()


async def test_a_clusters_brains_are_listed_with_what_the_policy_refuses(tabs, tmp_path, postgres):
    settings = ruled(tmp_path, database=postgres.new_database())
    async with open_runtime(settings) as runtime, serving(service_app(runtime, "api")) as site:
        async with runtime.seams.database.write(SYSTEM) as tx:
            now = await tx.now()
            loaded = {"phase": Phase.READY, "endpoint": "http://pod", "last_used_at": now, "idle_ttl": 300}
            for state in (
                BrainState("board"),
                BrainState("broken", Phase.FAILED, message=SCRIPT, retry_at=now + timedelta(minutes=5)),
                BrainState("default", **loaded),
                BrainState("pager", **loaded),
            ):
                await brains.save(tx, state)
            await brains.renew(tx, "default", "replica", serving=True)
            await tx.execute("UPDATE brain_leases SET expires_at = $1", now + timedelta(hours=1))
        page = await tabs.open(site, "/brains", width=390)
        await expect(page.get_by_role("timer")).to_contain_text(["until it retries", "In use", "Awake"])
        await expect(page.get_by_text(SCRIPT)).to_be_visible()
        await expect(page.get_by_text("withholds the status of board: it is the board's")).to_be_visible()

        tabs.expect_failure("403")
        await page.get_by_role("region", name="pager").get_by_role("button", name="Hibernate").click()
        await expect(page.get_by_role("alert")).to_have_text("The policy denies this: it answers the pager")
        assert await page.evaluate("[window.ran, document.documentElement.scrollWidth]") == [None, 390]
        await page.close()

        await get(site, "/brain/list")
        recorded = await get(site, "/api/policy/decisions")
        assert [decision["intent"]["kind"] for decision in recorded] == ["brain.hibernate", "brain.status"]
