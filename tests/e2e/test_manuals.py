"""The examples in docs/{cli,sdk,runner}.md do what they say."""
import os
import re
import subprocess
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

    def assert_snippets_come_from(self, page: str, program: str) -> None:
        source = (harness.ROOT / "examples" / "sdk" / program).read_text(encoding="utf-8")
        snippets = code_blocks(page, "cpp")
        self.assertGreaterEqual(len(snippets), 3)
        for snippet in snippets:
            self.assertIn(textwrap.indent(snippet, "  "), source)

    def test_the_runners_snippets_come_from_a_program_that_works(self) -> None:
        self.assert_snippets_come_from("runner.md", "runner.cc")
        subprocess.check_output([harness.PROGRAMS / "htn", "init"], cwd=self.folder)
        for address in ([], [self.address]):
            output = subprocess.check_output(
                [harness.PROGRAMS / "example-runner", "guard.htn.yaml", *address], cwd=self.folder,
                text=True)
            self.assertEqual(output, "stops patrolling\nfire(orc)\nreload\nfire(orc)\n")

    def test_the_librarys_snippets_come_from_a_program_that_works(self) -> None:
        self.assert_snippets_come_from("sdk.md", "guards.cc")
        subprocess.check_output([harness.PROGRAMS / "htn", "init"], cwd=self.folder)
        output = subprocess.check_output(
            [harness.PROGRAMS / "example-sdk", "guard.htn.yaml", self.address], cwd=self.folder,
            text=True)
        self.assertEqual(output, "reload\nfire(orc)\n0: fire orc\n1: reload\n1: fire troll\n")
