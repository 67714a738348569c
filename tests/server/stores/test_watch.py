"""htnd --watch, as a client sees it."""
import harness
from replica import Json, Replica, WithReplicas, source, wait_until

HDDL = """(define (domain doors) (:requirements :hierarchy)
  (:task go :parameters ())
  (:method only :parameters () :task (go) :ordered-subtasks (knock))
  (:action knock :parameters ()))
"""


def errors(replica: Replica) -> list[Json]:
    return [diagnostic for file in replica.call("ListDomains")["watched"]
            for diagnostic in file["diagnostics"] if diagnostic["severity"] == "SEVERITY_ERROR"]


class Watch(WithReplicas):
    store = ":memory:"

    def test_a_folder_gives_the_versions_that_a_push_gives(self) -> None:
        self.write("lib/moves.htn.yaml", "actions: {walk: {}}\n")
        self.write("npc/guard.htn.yaml", source("guard", 1) + "import: [../lib/moves.htn.yaml]\n")
        self.write("doors/domain.hddl", HDDL)
        self.write("doors/p1.hddl", "(define (problem p1) (:domain doors))")
        replica = self.start("--watch", str(self.folder))
        watched = replica.call("ListDomains")["watched"]
        self.assertEqual([file["domain"] for file in watched], ["doors", "guard"])
        for file in watched:
            run = self.htn("push", file["path"], "--server", replica.server.grpc)
            self.assertEqual(run.stdout, f"{file['domain']} {file['version']}\n")
            self.assertIn("unchanged", run.stderr)

    def test_a_bad_save_is_reported_while_the_last_good_one_serves(self) -> None:
        path = self.folder / self.write("guard.htn.yaml", source("guard", 1))
        replica = self.start("--watch", str(self.folder))
        path.write_bytes(source("guard", 2).encode() + "# Größe\n".encode("latin-1"))
        wait_until(lambda: errors(replica))
        self.assertEqual([(error["file"], error["line"]) for error in errors(replica)],
                         [(str(path), 4)])
        self.assertIn(f"{path}:4:", replica.server.log())
        self.assertEqual(replica.plan("guard"), 1)

        path.write_text("\ufeff" + source("guard", 3), encoding="utf-8", newline="\r\n")
        wait_until(lambda: not errors(replica))
        self.assertEqual(replica.plan("guard"), 3)

    def test_a_stale_copy_does_not_take_over_after_a_restart(self) -> None:
        self.store = str(self.folder / "htn.db")
        path = self.folder / self.write("guard.htn.yaml", source("guard", 2))
        self.start("--watch", str(self.folder)).stop()
        self.write("backup/guard.htn.yaml", source("guard", 1))
        replica = self.start("--watch", str(self.folder))
        self.assertEqual(replica.plan("guard"), 2)
        self.assertEqual([error["file"] for error in errors(replica)],
                         [str(self.folder / "backup/guard.htn.yaml")])
        path.write_text(source("guard", 3), encoding="utf-8")
        wait_until(lambda: replica.plan("guard") == 3)
        replica.stop()

        for text in (source("guard", 4), source("guard", 4) + "tasks: [", "domain: guard\nx: 1"):
            path.write_text(text, encoding="utf-8")
            replica = self.start("--watch", str(self.folder))
            self.assertEqual(replica.plan("guard"), 3)
            self.assertIn("neither is registered", errors(replica)[0]["message"])
            replica.stop()

    def test_a_file_that_is_mounted_alone_gets_a_warning(self) -> None:
        harness.wrap_htnd_in_mount(self.folder, "--bind", self.write("outside", source("guard", 1)),
                                   self.write("inside/guard.htn.yaml", ""))
        replica = self.start("--watch", "inside", programs=self.folder)
        self.assertEqual(replica.plan("guard"), 1)
        self.assertIn("mounted without its folder", replica.server.log())
