"""Bearer tokens, on every call of the service and on both transports."""
import subprocess

from harness import wrap_htnd_in_mount
from htnd_process import private_environment, start_htnd
from service import (BUY, CONTRACT, MANAGE_TOKEN, PATIENCE, PLAN_TOKEN, PROGRAMS, REGISTER, SERVICE,
                     TILL, Case, bearer, call, code_of, fetch, metric, post)

# A call that is added to the service needs the right to manage until it is listed here.
FOR_PLANNERS = {"GetDomain", "ListDomains", "Plan", "PlanBatch", "PlanStream", "DescribeDomain",
                "ReadProblems", "TracePlan"}
NEW_TOKEN = "another-0123456789abcdef0123456789abcdef"


class EveryCall(Case):
    def setUp(self) -> None:
        super().setUp()
        self.server = self.start(*self.token_flags(), "--log-level", "debug")
        self.grpc = self.channel(self.server.grpc)
        self.assertGreaterEqual(len(SERVICE.methods), 14)

    def codes(self, name: str, headers: dict[str, str]) -> tuple[str, int]:
        return (code_of(lambda: call(self.grpc, name, {}, headers)),
                post(self.server.http, name, {}, headers).status)

    def test_a_missing_or_wrong_token_is_refused(self) -> None:
        wrong = [None, "", NEW_TOKEN, MANAGE_TOKEN[:-1], MANAGE_TOKEN + "0", MANAGE_TOKEN.upper()]
        headers = [bearer(token) for token in wrong]
        headers += [{"authorization": MANAGE_TOKEN}, {"authorization": "Basic " + MANAGE_TOKEN}]
        for method in SERVICE.methods:
            for given in headers:
                with self.subTest(method.name, headers=given):
                    self.assertEqual(self.codes(method.name, given), ("UNAUTHENTICATED", 401))
        refused = sum(metric(self.server, f'htn_refused_credentials_total{{reason="{reason}"}}')
                      for reason in ("missing_token", "wrong_token"))
        self.assertEqual(refused, 2 * len(headers) * len(SERVICE.methods))
        self.assertIn("level=debug message=call call=Plan ", self.server.log())
        self.assertIn("call refused", self.server.log())
        self.assertNotIn("0123456789abcdef", self.server.log().lower())

    def test_each_token_has_just_its_rights(self) -> None:
        for method in SERVICE.methods:
            for token in (PLAN_TOKEN, MANAGE_TOKEN):
                with self.subTest(method.name, token=token):
                    code, status = self.codes(method.name, bearer(token))
                    if token == PLAN_TOKEN and method.name not in FOR_PLANNERS:
                        self.assertEqual((code, status), ("PERMISSION_DENIED", 403))
                    else:
                        self.assertIn(code, {"OK", "INVALID_ARGUMENT", "NOT_FOUND"})
                        self.assertIn(status, {501} if method.client_streaming else {200, 400, 404})

    def test_a_refused_change_is_not_made(self) -> None:
        call(self.grpc, "RegisterDomain", REGISTER, bearer(MANAGE_TOKEN))
        for headers in (bearer(None), bearer(PLAN_TOKEN)):
            code_of(lambda: call(self.grpc, "DeleteDomain", {"name": "till"}, headers))
            post(self.server.http, "DeleteDomain", {"name": "till"}, headers)
        self.assertEqual(post(self.server.http, "Plan", BUY, bearer(PLAN_TOKEN)).status, 200)

    def test_what_needs_no_token_names_no_domain(self) -> None:
        call(self.grpc, "RegisterDomain", REGISTER, bearer(MANAGE_TOKEN))
        call(self.grpc, "Plan", BUY, bearer(PLAN_TOKEN))
        health = CONTRACT.FindServiceByName("grpc.health.v1.Health")
        self.assertEqual(call(self.grpc, "Check", {}, service=health).status, 1)
        self.assertNotRegex(fetch(self.server.metrics, "GET", "/metrics").text, r"\btill\b")
        self.assertEqual(post(self.server.metrics, "ListDomains", {}).status, 405)


class Files(Case):
    def accepts(self, token: str) -> bool:
        return post(self.server.http, "ListDomains", {}, bearer(token)).status == 200

    def test_a_file_as_people_save_it(self) -> None:
        text = f"\ufeff# Games\r\n\r\n  {PLAN_TOKEN}  # Europe\r\n{NEW_TOKEN}"
        self.server = self.start("--plan-tokens", self.write("plan", text))
        self.assertTrue(self.accepts(PLAN_TOKEN))
        self.assertTrue(self.accepts(NEW_TOKEN))
        self.run_program("htn", "list", "--server", self.server.grpc, "--token-file", "plan")

    def test_a_bad_file_is_named_but_not_quoted(self) -> None:
        for text, cause in [("", "holds no token"), ("\nhunter2\n", "line 2: a token has 16"),
                            (f"Bearer {PLAN_TOKEN}", "line 1: a token is one word"),
                            ("\0".join(PLAN_TOKEN), "UTF-16")]:
            log = self.refusal("--manage-tokens", self.write("bad", text))
            self.assertRegex(log, "--manage-tokens: .*" + cause)
            self.assertNotRegex(log, "hunter2|abcdef")
        log = self.refusal("--plan-tokens", PLAN_TOKEN)
        self.assertIn("--plan-tokens: cannot read the file: No such file", log)
        self.assertNotIn(PLAN_TOKEN, log)
        self.assertIn("the path is empty", self.refusal(env={"HTND_PLAN_TOKENS": ""}))

    def test_a_reload_adds_and_withdraws_even_from_an_open_stream(self) -> None:
        self.server = self.start(*self.token_flags())
        channel = self.channel(self.server.grpc)
        withdrawn, kept = self.ticker(channel, PLAN_TOKEN), self.ticker(channel, MANAGE_TOKEN)
        self.assertEqual((withdrawn.tick(), kept.tick()), ("OK", "OK"))
        self.await_reload(self.server, "ok", lambda: self.write("plan", NEW_TOKEN))
        self.assertEqual((self.accepts(PLAN_TOKEN), self.accepts(NEW_TOKEN)), (False, True))
        self.assertEqual((withdrawn.tick(), kept.tick()), ("UNAUTHENTICATED", "OK"))

    def test_taking_the_last_token_out_withdraws_it(self) -> None:
        self.server = self.start(*self.token_flags())
        for text in ("", PLAN_TOKEN, f"# {PLAN_TOKEN}\n", "\n"):
            self.await_reload(self.server, "ok", lambda: self.write("plan", text))
            self.assertEqual([self.accepts(token) for token in (PLAN_TOKEN, "", MANAGE_TOKEN)],
                             [text == PLAN_TOKEN, False, True])

    def test_a_half_written_file_keeps_the_last_good_one(self) -> None:
        self.server = self.start(*self.token_flags())
        self.await_reload(self.server, "failed", lambda: self.write("plan", PLAN_TOKEN[:20]))
        self.assertEqual((self.accepts(PLAN_TOKEN), self.accepts(PLAN_TOKEN[:20])), (True, False))

    def test_so_does_a_lack_of_descriptors(self) -> None:
        self.server = self.start(*self.token_flags())
        channel = self.channel(self.server.grpc)
        ticker = self.ticker(channel, PLAN_TOKEN)
        self.assertEqual(ticker.tick(), "OK")
        with self.without_descriptors(self.server):
            self.eventually(lambda: "--plan-tokens: cannot read the file" in self.server.log())
            self.assertEqual(ticker.tick(), "OK")

    def test_a_file_that_is_deleted_or_is_no_text_lets_nobody_in(self) -> None:
        self.server = self.start(*self.token_flags())
        for change in ((self.folder / "plan").unlink, lambda: self.write("plan", "\0")):
            self.await_reload(self.server, "failed", change)
            self.assertEqual([self.accepts(token) for token in (PLAN_TOKEN, "", MANAGE_TOKEN)],
                             [False, False, True])
            self.await_reload(self.server, "ok", lambda: self.write("plan", PLAN_TOKEN))
            self.assertTrue(self.accepts(PLAN_TOKEN))

    def test_a_bad_line_adds_no_token_but_keeps_no_withdrawn_one(self) -> None:
        self.write("plan", f"{PLAN_TOKEN}\n{MANAGE_TOKEN}\n")
        self.server = self.start("--plan-tokens", self.folder / "plan")
        self.await_reload(self.server, "failed", lambda: self.write(
            "plan", f"{PLAN_TOKEN} Europe\n{NEW_TOKEN}\n# {MANAGE_TOKEN}\n"))
        self.assertEqual([self.accepts(token) for token in (PLAN_TOKEN, NEW_TOKEN, MANAGE_TOKEN)],
                         [True, False, False])

    def test_a_rename_in_a_mounted_folder_takes_effect(self) -> None:
        for name in ("outside", "inside"):
            (self.folder / name).mkdir()
        tokens = self.write("outside/plan", PLAN_TOKEN)
        wrap_htnd_in_mount(self.folder, "--bind", "outside", "inside")
        self.server = self.enterContext(start_htnd(self.folder, "--plan-tokens", "inside/plan"))
        self.await_reload(self.server, "ok",
                          lambda: self.write("outside/new", NEW_TOKEN).replace(tokens))
        self.assertEqual((self.accepts(PLAN_TOKEN), self.accepts(NEW_TOKEN)), (False, True))

    def test_a_file_that_is_mounted_alone_needs_no_reload(self) -> None:
        self.write("outside", PLAN_TOKEN)
        self.write("in side", "")
        (self.folder / "link").symlink_to("in side")
        wrap_htnd_in_mount(self.folder, "--bind", "outside", "in side")
        for flags in (["--plan-tokens", "in side"], ["--manage-tokens", "link"],
                      ["--tls-cert", "link", "--tls-key", "link"]):
            with self.assertRaisesRegex(OSError, flags[0] + ": the file is mounted without its"):
                self.enterContext(start_htnd(self.folder, *flags))
        self.server = self.enterContext(
            start_htnd(self.folder, "--plan-tokens", "in side", "--no-reload"))
        self.assertTrue(self.accepts(PLAN_TOKEN))

    def test_a_pipe_needs_no_reload(self) -> None:
        run = subprocess.run([PROGRAMS / "htnd", "--plan-tokens", "/dev/stdin"], input=PLAN_TOKEN,
                             env=private_environment(), capture_output=True, text=True,
                             timeout=PATIENCE)
        self.assertIn("--plan-tokens: a pipe can be read only once", run.stderr)


class Exposure(Case):
    """The store cannot be opened, so none of these servers gets as far as listening."""

    def attempt(self, *flags: object) -> str:
        return self.refusal("--store", self.folder / "absent" / "htn.db", *map(str, flags))

    def test_beyond_loopback_needs_authentication(self) -> None:
        for flag in ("--listen", "--http"):
            for address in ("0.0.0.0:0", "[::]:0"):
                self.assertIn(f"{flag} {address} would let anyone", self.attempt(flag, address))

    def test_what_allows_it(self) -> None:
        for flags, warning in [(["--no-auth"], "authentication is off"),
                               (self.token_flags(), "tokens travel unencrypted")]:
            log = self.attempt("--listen", "0.0.0.0:0", *flags)
            self.assertIn(warning, log)
            self.assertIn("htn.db", log)
        for address in ("localhost:0", "127.0.0.2:0", "[::1]:0"):
            self.assertIn("htn.db", self.attempt("--listen", address))

    def test_turning_it_off_and_on_at_once_is_refused(self) -> None:
        self.assertIn("--no-auth contradicts", self.attempt("--no-auth", *self.token_flags()))


class Tool(Case):
    def test_htn_sends_its_token(self) -> None:
        server = ("--server", self.start(*self.token_flags()).grpc)
        self.write("till.htn.yaml", TILL)
        self.write("buy.yaml", "plan: buy")
        push = ("htn", "push", "till.htn.yaml", *server)
        self.assertIn("HTN_TOKEN", self.run_program(*push, status=2))
        self.assertIn("may only plan", self.run_program(*push, "--token-file", "plan", status=2))
        self.assertIn("not one word", self.run_program(*push, env={"HTN_TOKEN": "a\nb"}, status=2))
        self.run_program(*push, env={"HTN_TOKEN": MANAGE_TOKEN + "\n"})
        plan = self.run_program("htn", "plan", "till", "buy.yaml", *server,
                                env={"HTN_TOKEN_FILE": "plan"})
        self.assertRegex(plan, r"^pay\(0, 0")
