"""htn push, list, get, rollback and delete."""
import shutil
import socket

import harness


def tiny(action: str, name: str = "tiny", imports: str = "") -> str:
    return f"domain: {name}\nimport: [{imports}]\nactions:\n  {action}: {{}}\n"


class Registry(harness.Served):
    def test_a_domains_life(self) -> None:
        self.assertEqual(self.htn("list").stdout, "")
        first = self.htn("push", self.write("t.yaml", tiny("a"))).stdout
        self.assertRegex(first, "^tiny [0-9a-f]{64}\n$")
        self.assertIn("unchanged", self.htn("push", "t.yaml").stderr)
        second = self.htn("push", self.write("t.yaml", tiny("b"))).stdout
        other = self.htn("push", self.write("o.yaml", tiny("a", "other"))).stdout
        self.assertEqual(self.htn("list").stdout, other + second)

        got = self.htn("get", "tiny").stdout
        self.assertRegex(got, rf"^# version {second.split()[1]} 2\S+Z current\n"
                              rf"# version {first.split()[1]} \S+ earlier\n")
        self.assertTrue(got.endswith("--- # t.yaml\n" + tiny("b")), got)

        self.htn("rollback", "tiny", "--to", "", status=2)
        self.htn("get", "tiny", "--version", "", status=2)
        self.assertEqual(self.htn("rollback", "tiny").stdout, first)
        self.assertEqual(self.htn("plan", "tiny", self.write("p.yaml", "plan: a")).stdout, "a\n")
        self.htn("rollback", "tiny", status=2)
        self.assertEqual(self.htn("rollback", "tiny", "--to", second.split()[1]).stdout, second)
        self.assertEqual(self.htn("delete", "tiny").stdout, "")
        self.assertEqual(self.htn("list").stdout, other)

    def test_a_rejected_push_changes_nothing(self) -> None:
        before = self.htn("push", self.write("t.yaml", tiny("a"))).stdout
        run = self.htn("push", self.write("in/t.yaml", tiny("a(Nothing x)")), status=2)
        self.assertRegex(run.stderr, "^in/t.yaml:4:5: error: ")
        self.assertEqual(self.htn("list").stdout, before)

    def test_a_push_may_expect_a_version(self) -> None:
        first = self.htn("push", self.write("t.yaml", tiny("a")), "--expect", "none").stdout
        self.write("t.yaml", tiny("b"))
        for expected in ("none", "0" * 64):
            run = self.htn("push", "t.yaml", "--expect", expected, status=2)
            self.assertIn(f"but is at {first.split()[1]}", run.stderr)
        self.htn("push", "t.yaml", "--expect", "", status=2)
        self.assertEqual(self.htn("list").stdout, first)
        self.assertNotEqual(self.htn("push", "t.yaml", "--expect", first.split()[1]).stdout, first)

    def test_the_version_does_not_depend_on_the_folder(self) -> None:
        self.write("game/lib/x.yaml", "actions:\n  shared: {}\n")
        self.write("game/npc/t.yaml", tiny("a", imports="../lib/x.yaml"))
        shutil.copytree(self.folder / "game", self.folder / "copy")
        (self.folder / "copy/npc").rename(self.folder / "copy/units")
        versions = {self.htn("push", path, cwd=cwd).stdout for cwd, path in (
            ("", "game/npc/t.yaml"), ("game/npc", "t.yaml"), ("game/lib", "../npc/./t.yaml"),
            ("", str(self.folder / "copy/units/t.yaml")))}
        self.assertEqual(len(versions), 1)
        run = self.htn("plan", "tiny", self.write("p.yaml", "plan: shared"))
        self.assertEqual(run.stdout, "shared\n")

    def test_an_import_may_lead_back_into_the_root_folder(self) -> None:
        self.write("lib/x.yaml", "import: [../npc/y.yaml]\n")
        self.write("npc/y.yaml", "actions:\n  shared: {}\n")
        self.write("npc/t.yaml", tiny("a", imports="../lib/x.yaml, y.yaml"))
        self.assertEqual(self.htn("push", "npc/t.yaml").stdout,
                         self.htn("push", "t.yaml", cwd="npc").stdout)

    def test_an_unknown_name_is_bad_input(self) -> None:
        self.htn("push", self.write("t.yaml", tiny("a")))
        for command in (("get",), ("rollback",), ("delete",), ("check",), ("plan", "p.yaml")):
            with self.subTest(command):
                run = self.htn(command[0], "tinny", *command[1:], status=2)
                self.assertEqual(run.stdout, "")
                self.assertIn("tinny", run.stderr)


class NoServer(harness.InProcess):
    def test_an_unreachable_server_is_reported(self) -> None:
        with socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            address = f"127.0.0.1:{closed.getsockname()[1]}"
            run = self.htn("list", "--server", address, status=2)
        self.assertIn("is htnd running?", run.stderr)
        self.assertIn(address, run.stderr)
