"""Make docs/view.png from the demo's page. It needs Chromium, and playwright and pillow from PyPI."""

import argparse
import io
import shutil
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from handover.commands import demo

PICTURE = Path(__file__).parents[1] / "docs" / "view.png"


def screenshot(html: str, chromium: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = Path(folder, "view.html")
        path.write_text(html, "utf-8")
        browser = playwright.chromium.launch(executable_path=chromium, env={"HOME": folder})
        page = browser.new_page(
            viewport={"width": 1120, "height": 1080}, device_scale_factor=1.5, offline=True
        )
        page.goto(path.as_uri())
        page.locator(".run:has(.handed)").click()
        page.mouse.move(0, 0)
        page.evaluate("scrollTo(0, 0)")
        picture = page.screenshot()
        browser.close()
        return picture


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chromium", default=shutil.which("chromium"), help="the browser's program")
    chromium = parser.parse_args().chromium or sys.exit("Install Chromium, or name it with --chromium.")
    picture = Image.open(io.BytesIO(screenshot(demo.page(print), chromium))).convert("RGB")
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(PICTURE, optimize=True)
    print(f"Wrote {PICTURE}: {PICTURE.stat().st_size // 1024} KiB")


if __name__ == "__main__":
    main()
