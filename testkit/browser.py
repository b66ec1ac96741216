"""Starts the app as its users do, and drives Chromium."""

import shutil
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


@contextmanager
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@contextmanager
def served(folder):
    """Gives the link that it prints. Its runs are in `runs`, in that folder."""
    command = [sys.executable, "-m", "autonn", "app", "--no-browser"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


def settled(page):
    """Waits until every form has its answer."""
    page.wait_for_load_state()
    page.evaluate(
        """async () => {
            while (document.querySelector("form[aria-busy]:not([data-polls])"))
                await new Promise((wake) => setTimeout(wake, 2));
        }"""
    )
    return page


def open_table(page, link, path):
    page.goto(link)
    page.set_input_files("#file", path)
    page.wait_for_url("**/tables/*")
    return settled(page)
