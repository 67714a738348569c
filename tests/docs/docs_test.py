"""Runs the manual's examples: docs_test.py FOLDER_OF_PROGRAMS, from the repository root.

On a page that is followed step by step:
  - a `yaml` block that starts with `# NAME` is written to that file, and with `# NAME, continued`
    is added to it;
  - a `console` block holds commands after `$ `, each followed by all that it prints on standard
    output and standard error. `...` stands for any text;
  - an `sh` block sets the reader's shell up, and is not run.
On the other pages, each `yaml` block that is a whole domain must load. The pages on live agents
quote the domains in examples/stories, and name its stories in a paragraph that starts with `Story`.
"""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from htnd_process import Htnd, start_htnd

GRPC, METRICS, HTTP = "127.0.0.1:7420", "127.0.0.1:7421", "127.0.0.1:7422"


def blocks(page: str) -> list[tuple[str, str]]:
    """The language and text of each fenced block."""
    return re.findall(r"^```(\w*)\n(.*?)^```$", Path(page).read_text("utf-8"), re.M | re.S)


def anchors(page: Path) -> list[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def run(command: str, folder: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["bash", "-c", command], cwd=folder, encoding="utf-8", timeout=60,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)


class DocsTest(unittest.TestCase):
    maxDiff = None

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.htnd: Htnd | None = None

    def write(self, listing: str) -> None:
        heading = re.match(r"# (\S+\.yaml)(, continued)?\n", listing)
        assert heading, f"this listing names no file:\n{listing}"
        with open(self.folder / heading[1], "a" if heading[2] else "w", encoding="utf-8") as file:
            file.write(listing)

    def expect(self, command: str, shown: str) -> None:
        if started := re.fullmatch(r"htnd(.*) &", command):
            # On free ports, so that a developer's own server is left alone.
            with contextlib.chdir(self.folder):
                self.htnd = self.enterContext(start_htnd(PROGRAMS, *started[1].split()))
            self.assertEqual(shown, f"htnd ready grpc={GRPC} metrics={METRICS} http={HTTP}\n")
            return
        if re.search(r"--server|curl|htn (push|list|get|rollback|delete)", command):
            assert self.htnd, "the page has not started htnd"
            self.assertRegex(command, f"--server {GRPC}|curl .*{HTTP}")
            command = command.replace(GRPC, self.htnd.grpc).replace(HTTP, self.htnd.http)
        printed = run(command, self.folder).stdout
        if not re.fullmatch(".*".join(map(re.escape, shown.split("..."))), printed, re.S):
            self.assertEqual(shown, printed)

    def follow(self, page: str) -> None:
        commands = 0
        for language, text in blocks(page):
            if language == "yaml":
                self.write(text)
                continue
            if language == "sh":
                continue
            self.assertEqual(language, "console")
            for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.M):
                commands += 1
                with self.subTest(command):
                    self.expect(command, shown)
        self.assertGreater(commands, 0)

    def load_domains(self, page: str) -> None:
        shutil.copytree("examples/domains/lib", self.folder / "lib")
        domains = [text for language, text in blocks(page)
                   if language == "yaml" and re.search(r"^domain:", text, re.M)
                   and not re.search(r"^cases:", text, re.M)]
        self.assertTrue(domains, f"{page} shows no whole domain")
        for domain in domains:
            (self.folder / "shown.htn.yaml").write_text(domain, "utf-8")
            checked = run("htn check shown.htn.yaml", self.folder)
            self.assertEqual(checked.stdout, "shown.htn.yaml: ok\n")

    def test_tutorial(self) -> None:
        self.follow("docs/tutorial.md")

    def test_recipes(self) -> None:
        self.follow("docs/recipes.md")

    def test_stories(self) -> None:
        self.follow("docs/stories.md")

    def test_the_rules_examples_are_among_the_stories(self) -> None:
        examples = "".join(path.read_text("utf-8") for path in Path("examples/stories").iterdir())
        for page in ("docs/running-plans.md", "docs/behavior.md", "docs/runner.md"):
            for language, text in blocks(page):
                if language == "yaml":
                    self.assertTrue(text in examples, text)
            cited = re.findall(r"(?ms)^Stor(?:y|ies): .*?\.$", Path(page).read_text("utf-8"))
            self.assertTrue(cited)
            for name in re.findall(r"\*(.*?)\*", "".join(cited)):
                self.assertTrue(f"- name: {name}\n" in examples, name)

    def test_links_lead_to_files_and_headings(self) -> None:
        for page in [*Path().glob("*.md"), *Path("docs").glob("*.md")]:
            text = page.read_text("utf-8")
            for file, anchor in re.findall(r"\]\(([^):# ]*)(?:#([^)]*))?\)", text):
                target = page.parent / file if file else page
                with self.subTest(page=page, link=f"{file}#{anchor}"):
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_readme(self) -> None:
        self.load_domains("README.md")

    def test_language_reference(self) -> None:
        self.load_domains("docs/language.md")


if __name__ == "__main__":
    PROGRAMS = Path(sys.argv.pop(1)).resolve()
    os.environ["PATH"] = f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"
    unittest.main()
