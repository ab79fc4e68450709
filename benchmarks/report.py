"""The report's build time relative to the rest of the run, its size, and its page load times.

python benchmarks/report.py ARGUMENTS_OF_PUCKVALUE_RUN...
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

import puckvalue as pv

REPEAT_COUNT = 3
BROWSER_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
# Milliseconds from the start of navigation to the second frame after the page is rendered.
WAIT_FOR_PAINT_SCRIPT = """async () => {
  const waitForFrame = () => new Promise(requestAnimationFrame);
  while (!document.querySelector("h1") || document.querySelector(".chart:empty"))
    await waitForFrame();
  await waitForFrame();
  await waitForFrame();
  return performance.now();
}"""


def time_command(*arguments: str) -> float:
    start_time = time.perf_counter()
    subprocess.run([sys.executable, "-m", "puckvalue", *arguments], check=True, capture_output=True)
    return time.perf_counter() - start_time


def time_page(browser: Browser, url: str) -> float:
    """Return the seconds until `url` is painted, in a new context with an empty cache."""
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(url, wait_until="commit")
        return page.evaluate(WAIT_FOR_PAINT_SCRIPT) / 1000


def time_pages(output_directory: Path) -> None:
    player_game = pv.open_run(output_directory).table("player_games").row(-1, named=True)
    routes = [
        "leaders",
        f"player?id={player_game['player_id']}",
        f"game?id={player_game['game_id']}",
    ]
    index_url = (output_directory / "report" / "index.html").as_uri()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=BROWSER_FLAGS
        )
        for route in routes:
            seconds = statistics.median(
                time_page(browser, f"{index_url}#/{route}") for _ in range(5)
            )
            print(f"{route.split('?')[0] + ' painted':18} {seconds:5.2f} s, median of 5")


def main(arguments: list[str]) -> None:
    with tempfile.TemporaryDirectory() as output_directory:
        timings = [
            (
                time_command("run", *arguments, "--no-report", "--out", output_directory),
                time_command("report", output_directory),
            )
            for _ in range(REPEAT_COUNT)
        ]
        run_seconds, report_seconds = map(min, zip(*timings, strict=True))
        file_sizes = [path.stat().st_size for path in Path(output_directory, "report").rglob("*.*")]
        print(f"run --no-report    {run_seconds:5.2f} s, best of {REPEAT_COUNT}")
        print(
            f"report             {report_seconds:5.2f} s, ratio {report_seconds / run_seconds:.2f}"
        )
        print(f"site               {sum(file_sizes) / 1e6:5.1f} MB in {len(file_sizes)} files")
        time_pages(Path(output_directory))


if __name__ == "__main__":
    main(sys.argv[1:])
