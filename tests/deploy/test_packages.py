"""What scripts/install-packages brings onto a machine."""
import re
import subprocess
import unittest

import harness


class Build(unittest.TestCase):
    def test_nothing_that_it_needs_depends_on_node(self) -> None:
        script = (harness.ROOT / "scripts" / "install-packages").read_text("utf-8")
        [named] = re.findall(r"^build=\((.*?)\)", script, re.MULTILINE | re.DOTALL)
        tree = subprocess.check_output(
            ["apt-cache", "depends", "--recurse", "--important", *named.split()], text=True)
        packages = re.findall(r"^\S+$", tree, re.MULTILINE)
        self.assertLessEqual({*named.split(), "libc6"}, set(packages))
        self.assertEqual([name for name in packages if re.match(r"(lib)?node", name)], [])
