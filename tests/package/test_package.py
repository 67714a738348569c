"""Uses the Debian package and the repository as a game would, outside the checkout."""
import os
import shutil
import subprocess
from pathlib import Path

import harness
from htnd_process import start_htnd

EMBEDDED_PLAN = "reload\nfire\n"
SERVED_PLAN = "walk_to(anvil)\nforge\n"
WITHOUT_GRPC = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("gRPC", "Protobuf")]


class Outside(harness.InProcess):
    def call(self, *command: str | Path) -> str:
        run = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(run.returncode, 0, run.stdout[-4000:] + run.stderr[-4000:])
        return run.stdout

    def configure_game(self, *options: str) -> None:
        shutil.copytree(harness.ROOT / "examples" / "cmake", self.folder / "game")
        self.call("cmake", "-S", "game", "-B", "built", "-G", "Ninja", *options)

    def build(self, target: str) -> None:
        self.call("ninja", "-C", "built", "-j", os.environ.get("JOBS", "2"), target)


class Package(Outside):
    """The package is unpacked in a scratch folder, which leaves the machine's own htn alone."""

    def setUp(self) -> None:
        super().setUp()
        [self.package] = harness.PROGRAMS.parent.glob("htn_*.deb")
        self.call("dpkg-deb", "--extract", self.package, "root")
        self.usr = self.folder / "root" / "usr"

    def test_apt_can_meet_its_dependencies(self) -> None:
        self.assertIn("libgrpc++", self.call("dpkg-deb", "--field", self.package, "Depends"))
        self.call("apt-get", "install", "--simulate", self.package)

    def test_it_has_the_protos_and_the_schemas(self) -> None:
        data = self.usr / "share" / "htn"
        self.call("protoc", "-I", data / "proto", "-o", "described", "htn/v1/service.proto")
        self.assertEqual(sorted(os.listdir(data / "schema")),
                         sorted(os.listdir(harness.ROOT / "schema")))

    def test_it_has_only_the_public_headers_and_each_compiles_alone(self) -> None:
        include = self.usr / "include"
        headers = sorted(os.listdir(include / "htn"))
        self.assertEqual(headers, sorted(os.listdir(harness.ROOT / "include" / "htn")))
        for header in headers:
            self.write("one.cc", f'#include "htn/{header}"\n')
            self.call("g++", "-std=c++20", "-fsyntax-only", "-I", include, "one.cc")

    def test_a_game_plans_through_find_package_without_grpc(self) -> None:
        self.configure_game(f"-DCMAKE_PREFIX_PATH={self.usr}", *WITHOUT_GRPC)
        self.build("embedded")
        self.assertEqual(self.call("built/embedded"), EMBEDDED_PLAN)

    def test_the_runners_header_is_enough_to_read_a_domain(self) -> None:
        self.write("CMakeLists.txt", """
            cmake_minimum_required(VERSION 3.25)
            project(reader CXX)
            find_package(htn REQUIRED COMPONENTS planner)
            add_executable(reader reader.cc)
            target_link_libraries(reader PRIVATE htn::runner)
            """)
        self.write("reader.cc", """
            #include <iostream>
            #include "htn/runner.h"
            int main(int, char** argv) {
              std::cout << htn::client::ReadDomainFiles(argv[1])->size();
            }
            """)
        self.call("cmake", "-B", "built", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={self.usr}",
                  *WITHOUT_GRPC)
        self.build("reader")
        domain = self.usr / "share" / "htn" / "examples" / "domains" / "blacksmith.htn.yaml"
        self.assertEqual(self.call("built/reader", domain), "2")  # It imports one file.

    def test_its_server_answers_its_tool_and_a_game(self) -> None:
        self.configure_game(f"-DCMAKE_PREFIX_PATH={self.usr}", "-DGAME_USES_SERVER=ON")
        self.build("remote")
        domains = self.usr / "share" / "htn" / "examples" / "domains"
        self.write("problem.yaml", "{plan: craft_sword, state: {ingots: 1}}")
        htn = self.usr / "bin" / "htn"
        with start_htnd(self.usr / "bin") as htnd:
            server = ("--server", htnd.grpc)
            self.call(htn, "push", domains / "blacksmith.htn.yaml", *server)
            self.assertEqual(self.call(htn, "plan", "blacksmith", "problem.yaml", *server),
                             SERVED_PLAN)
            self.assertEqual(self.call("built/remote", htnd.grpc), SERVED_PLAN)


class Fetched(Outside):
    def setUp(self) -> None:
        """Makes a repository of the tracked files as they are now, committed or not."""
        super().setUp()
        for name in self.call("git", "-C", harness.ROOT, "ls-files").splitlines():
            copy = self.folder / "htn" / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(harness.ROOT / name, copy)
        git = ("git", "-C", "htn", "-c", "user.name=test", "-c", "user.email=test@example.invalid")
        self.call(*git, "init", "--initial-branch", "main")
        self.call(*git, "add", ".")
        self.call(*git, "commit", "--no-gpg-sign", "--message", "Copy")
        self.url = f"-DHTN_GIT_URL={(self.folder / 'htn').as_uri()}"

    def test_a_game_plans_through_fetch_content_without_grpc(self) -> None:
        self.configure_game(self.url, *WITHOUT_GRPC)
        self.build("embedded")
        self.assertEqual(self.call("built/embedded"), EMBEDDED_PLAN)

    def test_the_client_needs_none_of_the_servers_libraries(self) -> None:
        self.configure_game(self.url, "-DGAME_USES_SERVER=ON",
                            "-DCMAKE_DISABLE_FIND_PACKAGE_prometheus-cpp=ON",
                            "-DCMAKE_DISABLE_FIND_PACKAGE_CLI11=ON")
        self.build("htn_grpc")  # Generating code is the part that a subproject does differently.
