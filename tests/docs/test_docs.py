"""Run the Python examples of each page in order. `expression  # => value` must hold."""

import ast
import re

import pytest

from tests.util import ROOT

PAGES = [*ROOT.glob("README*.md"), *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"(<!-- not run -->\n)?```python\n(.*?)```", re.DOTALL)


def extract_examples(page):
    return [code for skipped, code in BLOCK.findall(page.read_text("utf-8")) if not skipped]


def extract_anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", [page for page in PAGES if extract_examples(page)], ids=lambda page: page.name
)
def test_docs_examples_return_expected_values(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for code in extract_examples(page):
        for statement in ast.parse(code).body:
            last, following = [*code.splitlines(), ""][statement.end_lineno - 1 :][:2]
            expected = (following if following.startswith("# => ") else last).partition("# => ")[2]
            if expected:
                assert eval(ast.unparse(statement), namespace) == eval(expected, namespace), ast.unparse(
                    statement
                )
            else:
                exec(ast.unparse(statement), namespace)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_docs_links_resolve(page):
    broken_links = []
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", BLOCK.sub("", page.read_text("utf-8"))):
        name, _, anchor = target.partition("#")
        path = page.parent / name if name else page
        if not path.exists() or (anchor and anchor not in extract_anchors(path)):
            broken_links.append(target)
    assert broken_links == []
