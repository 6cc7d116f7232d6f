"""Gives scripts/lint_includes.py a small tree with one fault at a time. scripts/lint runs this."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "scripts/lint_includes.py"
TABLE = """| Folder | Holds | Uses |
|---|---|---|
| `src/low` | | |
| `src/low/inner` | | `low` |
| `src/high`, `src/high/part` | | `low/open.hpp` |
"""
TREE = {
    "docs/architecture.md": TABLE,
    "src/low/open.hpp": "#include <vector>",
    "src/low/closed.hpp": '#include "open.hpp"',
    "src/low/inner/inner.hpp": '#include "low/closed.hpp"',
    "src/high/high.hpp": '#include "low/open.hpp"',
    "src/high/part/part.cpp": '#include "high/high.hpp"',
}


def check(changes):
    with tempfile.TemporaryDirectory() as root:
        for name, text in (TREE | changes).items():
            Path(root, name).parent.mkdir(parents=True, exist_ok=True)
            Path(root, name).write_text(text)
        return subprocess.run([sys.executable, SCRIPT, root], capture_output=True, text=True)


class Includes(unittest.TestCase):
    def expect_fault(self, file, text, message):
        result = check({file: text})
        self.assertEqual(result.returncode, 1)
        self.assertIn(message, result.stderr)

    def test_a_tree_that_follows_the_table_passes(self):
        result = check({})
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_an_upward_include_fails_however_it_is_spelt(self):
        for name in ['"high/high.hpp"', "<high/high.hpp>", '"../high/high.hpp"']:
            self.expect_fault("src/low/new.cu", f"\n# include {name}", "src/low/new.cu:2")

    def test_a_header_does_not_open_its_folder(self):
        self.expect_fault("src/high/new.cpp", '#include "low/closed.hpp"', "use low/closed.hpp")

    def test_a_folder_does_not_open_its_subfolders(self):
        self.expect_fault("src/low/new.cpp", '#include "low/inner/inner.hpp"', "use low/inner")

    def test_a_folder_needs_a_row(self):
        self.expect_fault("src/high/new/new.cpp", "", "src/high/new has no row")

    def test_the_table_names_what_exists_and_has_no_cycle(self):
        for old, new, message in [
            ("`src/low` | | |", "`src/low` | | `high/part` |", "cycle"),
            ("`src/high/part`", "`src/high/part`, `src/gone`", "src/gone is no folder"),
            ("`src/high/part`", "`src/high/part`, `src/low`", "two rows"),
            ("`low` |", "`low`, `gone` |", "gone, which is in no row"),
        ]:
            self.expect_fault("docs/architecture.md", TABLE.replace(old, new), message)


if __name__ == "__main__":
    unittest.main()
