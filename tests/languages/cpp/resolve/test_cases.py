"""Small projects, each written afresh after a public bug report against another navigator or against tree-sitter.

Their marks are model-labelled, and were checked by renaming each symbol and recompiling.
"""

from pathlib import Path

import pytest

from tests.marks import check_files


@pytest.mark.parametrize("case", sorted(Path(__file__).with_name("cases").iterdir()), ids=lambda case: case.name)
def test_case(case):
    check_files({file.name: file.read_text(encoding="utf-8") for file in case.iterdir()})
