"""Configures jetpinn inside another project, and reads what would be built.

scripts/check-packages also builds and runs such a project, which takes too long for here.
"""

import json
import re
import shlex
import unittest

from installation import ROOT, TestCase, attempt, run

CONFIGURE = ["cmake", "-GNinja", "-B.", "-DJETPINN_CUDA=OFF"]


class Subproject(TestCase):
    def configure(self, folder, build_type):
        """Gives the parent's flags, and those of each of jetpinn's sources."""
        parent = ROOT / "tests/package/parent"
        run(
            folder, *CONFIGURE, parent, f"-DJETPINN_ROOT={ROOT}", f"-DCMAKE_BUILD_TYPE={build_type}"
        )
        commands = json.loads((folder / "compile_commands.json").read_text())
        flags = {entry["file"]: shlex.split(entry["command"])[1:] for entry in commands}
        return flags.pop(str(ROOT / "examples/c/solve.c")), flags

    def test_neither_project_changes_the_other(self):
        folder = self.scratch()
        for build_type, its_flags in (
            ("", []),
            ("Debug", ["-g"]),
            ("Release", ["-O3", "-DNDEBUG"]),
        ):
            with self.subTest(build_type):
                parent, ours = self.configure(folder, build_type)
                expected = [f"-I{ROOT}/include", *its_flags, "-ffast-math", "-Werror"]
                self.assertEqual(parent[: parent.index("-o")], expected)

                self.assertIn(str(ROOT / "src/solve/solve.cpp"), ours)
                for file, flags in ours.items():
                    self.assertEqual([f for f in flags if f.startswith("-O")][-1], "-O2", file)
                    self.assertIn("-std=c++20", flags)
                    self.assertGreater(flags.index("-fno-fast-math"), flags.index("-ffast-math"))
                    self.assertGreater(flags.index("-Wno-error"), flags.index("-Werror"))

        targets = run(folder, "ninja", "-t", "targets", "all")
        libraries = set(re.findall(r"(lib\w+)[-\d.]*\.so\b", targets))
        self.assertEqual(libraries - {"libjetpinn_mpi"}, {"libjetpinn"})
        self.assertIn("Total Tests: 0", run(folder, "ctest", "--show-only"))
        run(folder, "cmake", "--install", ".", "--prefix", "installed")
        self.assertFalse((folder / "installed").exists())
        self.assertFalse((folder / "CPackConfig.cmake").exists())

    def test_missing_dependencies_are_named_together(self):
        hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("fmt", "CLI11")]
        result = attempt(self.scratch(), *CONFIGURE, ROOT, *hidden)
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("apt-get install libfmt-dev libcli11-dev\n", result.stderr)


if __name__ == "__main__":
    unittest.main()
