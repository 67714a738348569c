"""The examples in docs/cli.md and docs/sdk.md do what they say, and so does bench/run.py."""
import os
import re
import subprocess
import sys
import textwrap

import harness


def code_blocks(page: str, language: str) -> list[str]:
    text = (harness.ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


class Manuals(harness.Served):
    def test_the_tools_transcripts_are_true(self) -> None:
        transcript = "".join(code_blocks("cli.md", "console"))
        commands = re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", transcript)
        self.assertGreaterEqual(len(commands), 5)
        environment = {**os.environ, "PATH": f"{harness.PROGRAMS}:{os.environ['PATH']}"}
        for command, output in commands:
            self.assertEqual(subprocess.check_output(command, shell=True, cwd=self.folder,
                                                     env=environment, text=True), output)

    def test_the_librarys_snippets_come_from_a_program_that_works(self) -> None:
        source = (harness.ROOT / "examples" / "sdk" / "guards.cc").read_text(encoding="utf-8")
        snippets = code_blocks("sdk.md", "cpp")
        self.assertGreaterEqual(len(snippets), 5)
        for snippet in snippets:
            self.assertIn(textwrap.indent(snippet, "  "), source)

        subprocess.check_output([harness.PROGRAMS / "htn", "init"], cwd=self.folder)
        output = subprocess.check_output(
            [harness.PROGRAMS / "example-sdk", "guard.htn.yaml", self.address], cwd=self.folder,
            text=True)
        self.assertEqual(output, "reload\nfire(orc)\n0: fire orc\n1: reload\n1: fire troll\n")

    def test_the_benchmark_prints_a_row(self) -> None:
        output = subprocess.check_output(
            [sys.executable, harness.ROOT / "bench" / "run.py", "blocks20", "--seed", "5", "--bin",
             harness.PROGRAMS], text=True)
        self.assertRegex(output, r"\nblocks20( +[\d,.]+){3} +300 +(yes|no) ")
