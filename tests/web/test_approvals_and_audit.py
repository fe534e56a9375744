from uuid import uuid4

import pytest
from playwright.async_api import expect

from ptolemy.admission.events import Event
from ptolemy.policy.guard import Guard
from ptolemy.policy.intent import Intent
from tests.isolation.world import OWNER
from tests.support.serving import TOKEN
from tests.web.browsing import SCRIPT, sign_in, stored

pytestmark = pytest.mark.slow
APPROVER = "an-approvers-own-token"


async def test_an_approver_sees_the_exact_intent_and_decides_with_a_token_of_their_own(tabs, site, site_runtime):
    (approvers := site_runtime.settings.data / "approvers").mkdir(exist_ok=True)
    (approvers / "ana").write_text(APPROVER)
    argv = ("safe\u202egnp.exe", "two  words", "a\u200bb\nc\u3164", "ll\u0430ma", SCRIPT)
    intent = Intent(kind="test.launch", program="run", argv=argv, details={"env\u2066": {"A": ""}})
    guard = Guard(site_runtime.seams.database, [])
    await guard.authorize(intent, "operator", standing=True)
    page = await tabs.open(site, "/approvals")
    request, box = page.locator(".card", has_text=intent.digest), page.get_by_role("dialog")

    shown = ['"safeU+202Egnp.exe"', '"two  words"', '"aU+200Bb\\ncU+3164"', '"ll\u0430ma"', f'"{SCRIPT}"']
    await expect(request).to_contain_text("4 hidden characters")
    assert await request.locator(".values > *").all_inner_texts() == shown
    await expect(request.get_by_title("U+0430")).to_be_visible()

    async def answer(token):
        await expect(box.get_by_label("Approver's token")).to_have_value("")
        await box.get_by_label("Approver's token").fill(token)
        await page.keyboard.press("Enter")

    tabs.expect_failure("403")
    await request.get_by_role("button", name="Approve").click()
    await answer(TOKEN)
    await expect(box.get_by_role("alert")).to_contain_text("bearer token cannot approve")
    await answer(APPROVER)
    await expect(page.get_by_text("Approved by ana.").first).to_be_visible()
    assert (await guard.foresee(intent)).allowed
    assert APPROVER not in await stored(page)

    earlier = page.get_by_role("table", name="Earlier requests").get_by_role("row", name="test.launch")
    await earlier.get_by_role("button", name="View").click()
    await box.get_by_role("button", name="Withdraw").click()
    await answer(APPROVER)
    await expect(earlier).to_contain_text("Rejected")
    assert not (await guard.foresee(intent)).allowed


async def test_approvals_outlive_a_stale_link_but_not_the_connection(tabs, site):
    for failure in ("404", "ERR_INTERNET_DISCONNECTED"):
        tabs.expect_failure(failure)
    page = await tabs.open(site, token=None)
    await page.clock.install()
    await page.goto(f"/approvals?id={uuid4()}")
    await sign_in(page, TOKEN)
    await expect(page.get_by_role("alert")).to_contain_text("the link names cannot be shown")
    await expect(page.locator(".region .card").first).to_be_visible()

    await page.context.set_offline(True)
    await page.clock.fast_forward(5000)
    await expect(page.get_by_text("cannot be reached")).to_be_visible()


async def test_the_audit_log_is_filtered_paged_and_opened(tabs, site, site_runtime, project):
    outcomes = ["completed"] * 54 + ["denied"]
    events = [Event.of(OWNER, project, SCRIPT, outcome, model="brain/default") for outcome in outcomes]
    await site_runtime.admission.audit.commit(*events)
    page = await tabs.open(site, "/audit")
    rows = page.locator("tbody tr")

    async with page.expect_response(f"**/api/audit?*{project}*"):
        await page.get_by_label("Action").fill(project)
    await expect(page.locator("[aria-busy=true]")).to_have_count(0)
    await page.get_by_role("button", name="Show more").click()
    await expect(rows).to_have_count(55)
    await page.get_by_label("Outcome").select_option("denied")
    await expect(rows).to_have_count(1)
    await rows.get_by_role("button").click()
    for text in (events[-1].request_id, "brain/default", SCRIPT):
        await expect(page.get_by_role("dialog")).to_contain_text(text)
