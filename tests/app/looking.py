"""What a user sees of a page."""

from testkit.browser import settled


def text(page, selector="main"):
    """Also holds the page to its width, and to having no element that the user's text made."""
    settled(page)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.locator("img, b").count() == 0
    return page.inner_text(selector)


def errors(page):
    """By the name of the field that each stands beside."""
    shown = settled(page).locator(".error:visible").all()
    return {each.get_attribute("data-for"): each.inner_text() for each in shown}


def enter(page, **values):
    for name, value in values.items():
        field = page.locator(f"[name={name}]")
        field.evaluate(
            "field => { const fold = field.closest('details'); if (fold) fold.open = true }"
        )
        if field.evaluate("field => field.tagName") == "SELECT":
            field.select_option(value)
        else:
            field.fill(value)
            field.blur()
    settled(page)


def downloaded(page, selector, folder):
    with page.expect_download() as waiting:
        page.click(selector)
    waiting.value.save_as(path := folder / waiting.value.suggested_filename)
    return path
