import asyncio

import pytest
from playwright.async_api import expect

from ptolemy.code.direct import Direct
from ptolemy.code.sync import sync_tree
from tests.isolation.world import OWNER
from tests.support.memory import save, save_all
from tests.web.browsing import stored

pytestmark = pytest.mark.slow
CODE = b'def retry_invoice():\n    """Send an invoice again."""\n\n\ndef nightly():\n    retry_invoice()\n'


async def test_search_shows_notes_beside_code_and_opens_both(tabs, site, site_runtime, project):
    await save(site, project, "An invoice is retried twice.", topic_key="retries")
    rule = await save(
        site, project, "An invoice is retried five times.", topic_key="retries", title="Retries", type="decision"
    )
    outage = await save(site, project, "No invoice left\non Monday.\n- Retry it.", title="Outage", source="log.md")
    await site.post("/api/graph/edges", json={"source_id": outage["id"], "target_id": rule["id"], "type": "references"})
    await sync_tree(Direct(site_runtime.code, OWNER), project, "shop", {"billing.py": CODE})
    page = await tabs.open(site, f"/memory?project={project}")
    sheet, rows = page.get_by_role("dialog"), page.locator(".note-row")

    await expect(rows).to_have_count(2)
    await page.keyboard.type("/retry invoice")
    await expect(page.get_by_role("region", name="Code")).to_contain_text("billing.py:1–2")
    await page.get_by_role("button", name="Filters").click()
    await page.get_by_label("Type").select_option("decision")
    await expect(rows).to_have_count(1)
    await page.get_by_role("searchbox").press("ArrowDown")
    await page.keyboard.press("Enter")
    await expect(sheet.get_by_role("region", name="Score by stage")).to_contain_text("lexical")
    await sheet.get_by_text("Revision 1").click()
    await expect(sheet).to_contain_text("retried twice")
    await sheet.get_by_role("link", name="Referenced by Outage").click()
    await expect(sheet).to_contain_text("on Monday")
    assert await sheet.locator(".prose").inner_text() == "No invoice left on Monday.\n- Retry it."
    assert "invoice" not in await stored(page)

    await page.go_back()
    await expect(page.get_by_role("searchbox")).to_have_value("retry invoice")
    await page.get_by_role("region", name="Code").get_by_role("link", name="retry_invoice").click()
    await page.reload()
    await expect(sheet.get_by_role("region", name="Used by")).to_contain_text("nightly")


async def test_a_row_drops_markdowns_marks_but_not_the_same_signs_in_code(tabs, site, project):
    code = "Use 2**8 bytes, f(**a, **b), hooks[0](x) and make || true | tee."
    marked = "**Ports** are in [the table](t.md):\n| Name | Port |\n|---|:---:|\n| `billing` | 8443"
    await save_all(site, project, [code, marked])
    page = await tabs.open(site, f"/memory?project={project}")

    await expect(page.locator(".snippet")).to_have_count(2)
    shown = await page.locator(".snippet").all_inner_texts()
    assert sorted(shown) == ["Ports are in the table: · Name · Port · billing · 8443", code]


async def test_lists_grow_by_pages_and_survive_late_and_failed_replies(tabs, site, project):
    await save_all(site, project, [f"Parcel {n} is on its way." for n in range(24)] + ["Miso is the office cat."])
    page = await tabs.open(site, f"/memory?project={project}")
    rows, box = page.locator(".note-row"), page.get_by_role("searchbox")

    async def check_paging():
        await expect(rows).to_have_count(20)
        await page.get_by_role("button", name="Show more").click()
        await expect(rows).to_have_count(25)
        await expect(page.get_by_role("button", name="Show more")).to_have_count(0)

    await check_paging()
    held = asyncio.Queue()
    await page.route("**/api/search?*q=parcel*", held.put)
    await box.fill("parcel")
    late = await held.get()
    async with page.expect_event("requestfailed", lambda request: request == late.request):
        await box.fill("office cat")
    await late.continue_()
    await expect(rows.first).to_contain_text("Miso")
    await check_paging()

    tabs.expect_failure("ERR_INTERNET_DISCONNECTED")
    await page.context.set_offline(True)
    await box.fill("cat")
    await expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    await page.context.set_offline(False)
    await page.get_by_role("button", name="Try again").click()
    await expect(rows.first).to_contain_text("Miso")
