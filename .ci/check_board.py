"""Uses the status board as a reader would. Usage: check_board.py LINEWATCH CHROMIUM"""

import re
import sys

from playwright.sync_api import Page, expect, sync_playwright
from served import Service, assert_fits_sideways, new_folder, open_page, publish

PHONE = {"width": 320, "height": 640}
# linewatch strips the real tag and decodes the entities, so markup is what reaches the board.
HOSTILE = (
    "<b>Odd</b> &lt;img src=x onerror=alert(1)&gt; &lt;script&gt;alert(2)&lt;/script&gt; "
    + "W" * 150
)


def feed_text_stays_text_and_fits_a_phone(page: Page, origin: str) -> None:
    incident = page.get_by_role("link", name="<script>alert(2)</script>").get_attribute("href")
    for path in (incident, "/operators", "/ride?operator=metro&route=Blue", "/?q=%22%3E%3Cimg+src%3Dx%3E", "/"):
        response = page.goto(f"{origin}{path}")
        assert response and "default-src 'none'" in response.headers["content-security-policy"]
        expect(page.locator("main :is(img, script, [href^=javascript])")).to_have_count(0)
        assert_fits_sideways(page)


def works_by_keyboard_without_javascript(page: Page) -> None:
    expect(page.locator("meta[http-equiv=refresh]")).to_have_count(1)
    page.get_by_role("searchbox").fill("swing bridge")
    page.keyboard.press("Enter")
    expect(page.locator(".incidents > li")).to_have_count(1)
    page.get_by_role("link", name="Swing bridge").press("Enter")
    expect(page.get_by_role("heading", name="Timeline")).to_be_visible()


def updates_without_disturbing_the_reader(page: Page) -> None:
    page.get_by_role("searchbox").fill("half a wor")
    row = page.locator(".incidents > li", has_text="Bus 5 ")
    row.evaluate("row => row.scrollIntoView()")
    row.locator("summary").press("Enter")
    top = row.evaluate("row => row.getBoundingClientRect().top")

    publish("Red", "Flooding has closed the tunnel", "NO_SERVICE")
    expect(page.locator(".incidents > li").first).to_contain_text("Flooding")
    expect(row.locator("summary")).to_be_focused()
    expect(row.get_by_text("More about this")).to_be_visible()
    expect(page.get_by_role("searchbox")).to_have_value("half a wor")
    new_top = row.evaluate("row => row.getBoundingClientRect().top")
    assert abs(new_top - top) < 2, "the page jumped"


def main(binary: str, chromium: str) -> None:
    publish("<img src=x>" + "M" * 60, HOSTILE, "SIGNIFICANT_DELAYS")
    publish("Blue", "Swing bridge stuck open", "SIGNIFICANT_DELAYS")
    for number in range(12):
        publish(str(number), f"Bus {number} is diverted")
    expect.set_options(timeout=60_000)
    errors: list[str] = []

    with new_folder() as folder, sync_playwright() as playwright:
        service = Service(binary, folder, "")
        origin = service.origin
        browser = playwright.chromium.launch(executable_path=chromium)
        with service.running():
            plain = open_page(browser, origin, errors, viewport=PHONE, java_script_enabled=False)
            works_by_keyboard_without_javascript(plain)
            page = open_page(browser, origin, errors, viewport=PHONE)
            feed_text_stays_text_and_fits_a_phone(page, origin)
            updates_without_disturbing_the_reader(page)
            assert not errors, errors

        expect(page.get_by_role("alert")).to_contain_text("Out of date")
        expect(page.get_by_role("alert")).to_be_in_viewport()
        expect(page.locator("main")).to_have_css("filter", re.compile("grayscale"))
        with service.running():
            expect(page.locator("#stale")).to_be_empty()
    print("The board works in Chromium.")


if __name__ == "__main__":
    main(*sys.argv[1:])
