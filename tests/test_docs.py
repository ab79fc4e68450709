"""The manual's examples run, its links resolve, and its reference matches the code."""

import contextlib
import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

import puckvalue as pv
from puckvalue.cli import main

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
INDEX_PAGE = DOCS / "README.md"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.rglob("*.md"))]
EXAMPLE_PATTERN = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
EXAMPLE_PAGES = [
    page for page in PAGES if page != INDEX_PAGE and EXAMPLE_PATTERN.search(page.read_text())
]
# The playoffs of the sample league have one round, so its odds lack these columns.
LATER_ROUND_PATTERN = re.compile(r"round_\d_probability")


def get_page_id(page):
    return page.relative_to(ROOT).as_posix()


def run_examples(page):
    """Run the page's `python` and `console` blocks in order, in the working directory."""
    namespace = {}
    exec("from pathlib import Path; import polars as pl; import puckvalue as pv", namespace)
    for language, code in EXAMPLE_PATTERN.findall(page.read_text()):
        if language == "python":
            exec(compile(code, page.name, "exec"), namespace)
        for line in re.findall(r"^\$ puckvalue (.*)", code, re.MULTILINE):
            assert main(shlex.split(line, comments=True)) == 0, line


def list_links(page):
    """Return the path and anchor of each relative link in `page`."""
    links = re.findall(r'(?:\]\(|<img src=")(?!http)([^)"#]*)#?([^)"]*)', page.read_text())
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in links]


def list_anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def read_documented_columns():
    """Map each table named in a third-level heading to the columns in its rows' first cells."""
    columns_by_table = {}
    for section in re.split(r"\n(?=#)", (DOCS / "reference" / "tables.md").read_text()):
        heading, _, body = section.partition("\n")
        if heading.startswith("### "):
            first_cells = " ".join(re.findall(r"^\|([^|]*)\|", body, re.MULTILINE))
            columns = re.findall(r"`(\w+)`", LATER_ROUND_PATTERN.sub("", first_cells))
            columns_by_table |= dict.fromkeys(re.findall(r"`(\w+)`", heading), sorted(columns))
    return columns_by_table


@pytest.fixture(scope="module")
def sample_directory(tmp_path_factory):
    """The sample data and its run, created by the examples of the manual's index."""
    directory = tmp_path_factory.mktemp("docs")
    with contextlib.chdir(directory):
        run_examples(INDEX_PAGE)
    return directory


@pytest.fixture
def enter_sample_copy(sample_directory, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(sample_directory, tmp_path / "sample"))


@pytest.mark.slow
@pytest.mark.usefixtures("enter_sample_copy")
@pytest.mark.parametrize("page", EXAMPLE_PAGES, ids=get_page_id)
def test_examples_with_sample_data_succeed(page):
    run_examples(page)


@pytest.mark.slow
@pytest.mark.usefixtures("enter_sample_copy")
def test_table_reference_for_each_stored_table_lists_exactly_its_columns():
    assert main(["evaluate"]) == 0
    assert main(["backtest", "--metric", "direct", "--model", "mean5"]) == 0
    run = pv.open_run("out")
    stored_columns = {
        name: sorted(set(run.scan(name).collect_schema()) - {"is_simulated"})
        for name in run.table_names
    }
    assert read_documented_columns() == stored_columns


def test_generated_reference_matches_docstrings():
    pages = runpy.run_path(str(DOCS / "generate_reference.py"))["render_pages"]()
    stale_pages = [path.name for path, text in pages.items() if path.read_text() != text]
    assert stale_pages == [], "run `make reference`"


@pytest.mark.parametrize("page", PAGES, ids=get_page_id)
def test_links_resolve(page):
    for target, anchor in list_links(page):
        assert target.exists(), target
        assert not anchor or anchor in list_anchors(target), f"{target}#{anchor}"


def test_index_links_to_every_page():
    linked_pages = {target for target, _ in list_links(INDEX_PAGE)}
    assert {page.resolve() for page in DOCS.rglob("*.md")} - linked_pages == {INDEX_PAGE.resolve()}
