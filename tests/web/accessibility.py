"""Accessibility checks with axe-core."""

from tests.helpers import import_or_skip

# Preloading fetches the style sheets again, and none of the rules that need it applies to these pages.
_OPTIONS = {"resultTypes": ["violations"], "preload": False}


def check_accessibility(page):
    """Assert that axe-core has no serious or critical finding on the current page.

    Playwright evaluates the script through the debugging protocol, so the Content-Security-Policy stays in force.
    """
    page.evaluate(import_or_skip("axe_playwright_python.sync_playwright").Axe().axe_script)
    violations = page.evaluate("async options => (await axe.run(options)).violations", _OPTIONS)
    findings = [
        (violation["id"], node["html"])
        for violation in violations
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]
    assert not findings, f"{page.url}: {findings}"
