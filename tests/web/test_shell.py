import pytest
from playwright.async_api import expect

from ptolemy.runtime.apps import local_app, service_app
from ptolemy.settings import Settings
from tests.support.memory import save
from tests.support.serving import TOKEN, open_runtime, serving
from tests.web.browsing import SCRIPT, settled, sign_in, stored, visit

pytestmark = pytest.mark.slow
PAGES = ["Memory", "Agent", "Graph", "Brains", "Workers", "Approvals", "Audit", "Overview"]
VIEWER = "a-viewers-own-token"


@pytest.mark.parametrize("new_settings", ["postgres"], indirect=True)
async def test_the_main_path_works_on_the_api_service_over_postgres(tabs, runtime, project):
    async with serving(service_app(runtime, "api")) as api:
        await save(api, project, "Billing listens on port 8443.", title="Billing", type="config", session_id="standup")
        page = await tabs.open(api, f"/?project={project}")
        await expect(page.locator(".stat", has_text="Observations").first).to_contain_text("1")
        await expect(page.get_by_role("region", name="Health")).to_contain_text("Healthy")
        await expect(page.get_by_role("region", name="Signed in as")).to_contain_text("Owner")
        await page.get_by_role("link", name="standup").click()
        await expect(page.get_by_label("Session", exact=True)).to_have_value("standup")
        await page.get_by_role("searchbox").fill("billing port")
        await expect(page.get_by_role("region", name="Observations")).to_contain_text("8443")
        await page.go_back()
        await expect(page.get_by_role("heading", level=1)).to_have_text("Overview")

        await visit(page, "Agent")
        await page.get_by_label("Question").fill("Which port does billing listen on?")
        await page.keyboard.press("Enter")
        await expect(page.get_by_role("list", name="Sources")).to_contain_text("Billing")
        await runtime.admission.audit.flush()
        await visit(page, "Audit")
        await expect(page.get_by_role("row").filter(has_text=project).first).to_contain_text("agent.stream")


async def test_markup_stays_text_on_every_page_and_fits_a_phone(tabs, site):
    fields = {"title": SCRIPT, "tags": [SCRIPT], "author": SCRIPT, "session_id": SCRIPT, "source": "javascript:ran=1"}
    await save(site, SCRIPT, f"The banner shows {SCRIPT} in red. {'long' * 80}", **fields)
    page = await tabs.open(site, width=390)

    async def check():
        await settled(page)
        assert await page.locator("body script, main img").count() == 0
        assert await page.evaluate("[window.ran, document.documentElement.scrollWidth]") == [None, 390]

    await page.get_by_label("Project", exact=True).select_option(SCRIPT)
    await page.locator(".note-row").click()
    await expect(page.get_by_role("dialog").get_by_role("heading", name=SCRIPT)).to_be_visible()
    await expect(page.get_by_role("dialog").get_by_text(f"#{SCRIPT}")).to_be_visible()
    await check()
    await page.keyboard.press("Escape")
    for title in PAGES:
        await visit(page, title)
        if title == "Agent":
            await page.get_by_label("Question").fill("What does the banner show?")
            await page.keyboard.press("Enter")
            await expect(page.locator(".answer .prose")).to_contain_text(SCRIPT)
        await check()
    refusal = await page.evaluate(
        "import('/assets/js/dom.js').then(({h}) => h('a', {href: 'javascript:0'})).catch(String)"
    )
    assert "must stay on this server" in refusal


async def test_a_token_is_asked_for_kept_for_the_tab_alone_and_dropped_on_signing_out(tabs, site):
    tabs.expect_failure("401")
    page = await tabs.open(site, "/audit", token=None)
    await page.get_by_label("Token").fill("wrong – token")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("alert")).to_contain_text("does not accept this token")

    await sign_in(page, f" {TOKEN} ")
    await page.reload()
    await expect(page.get_by_role("heading", level=1)).to_have_text("Audit")
    assert TOKEN not in f"{await page.context.storage_state()} {page.url}"
    await page.get_by_role("button", name="Sign out").click()
    assert TOKEN not in await stored(page)

    await sign_in(page, TOKEN)
    await settled(page)
    await page.evaluate("sessionStorage['ptolemy.token'] = 'one that has expired'")
    await page.get_by_role("button", name="Refresh").click()
    await expect(page.get_by_text("no longer accepts your token")).to_be_visible()


async def test_a_new_local_server_needs_no_token_and_works_by_keyboard_in_both_themes(tabs, tmp_path):
    async with open_runtime(Settings(data=tmp_path)) as runtime, serving(local_app(runtime), None) as local:
        page = await tabs.open(local, token=None, color_scheme="dark")
        await expect(page.get_by_text("No projects yet")).to_be_visible()
        await expect(page.get_by_role("button", name="Sign out")).to_have_count(0)
        await page.keyboard.press("Tab")
        await expect(page.get_by_role("link", name="Skip to content")).to_be_in_viewport()
        await page.keyboard.press("Enter")
        await expect(page.get_by_role("main")).to_be_focused()

        await expect(page.locator("body")).to_have_css("background-color", "rgb(15, 16, 19)")
        await page.get_by_role("button", name="Switch theme").press("Enter")
        await page.reload()
        await expect(page.locator("body")).to_have_css("background-color", "rgb(251, 251, 252)")
        await expect(page.get_by_role("region", name="Health")).to_contain_text("Healthy")

        await save(local, "shop", "Billing listens on port 8443.")
        await page.evaluate("dispatchEvent(new Event('focus'))")
        await expect(page.locator(".note-row")).to_contain_text("8443")
        await save(local, "depot", "Parcels leave at noon.")
        await page.get_by_label("Project", exact=True).focus()
        await expect(page.get_by_role("option")).to_have_text(["depot", "shop"])
        await expect(page.get_by_label("Project", exact=True)).to_have_value("shop")
        await page.close()


async def test_a_viewer_is_told_what_it_may_not_see(tabs, tmp_path):
    (tmp_path / "vi").write_text(VIEWER)
    callers = [{"name": "vi", "token_file": tmp_path / "vi", "projects": ["shop"]}]
    settings = Settings(data=tmp_path, token=TOKEN, callers=callers)
    async with open_runtime(settings) as runtime, serving(local_app(runtime)) as owner:
        for project in ("shop", "payroll"):
            await save(owner, project, f"A note about {project}.")
        page = await tabs.open(owner, "/agent?project=payroll", token=VIEWER)
        await expect(page.get_by_text("This project is not available")).to_be_visible()
        await expect(page.get_by_role("option")).to_have_text(["shop"])
        await visit(page, "Overview")
        await expect(page.get_by_text("This project is not available")).to_be_visible()
        for title in ("Approvals", "Audit"):
            await visit(page, title)
            await expect(page.get_by_text("This needs the admin role")).to_be_visible()
        await page.close()
