"""The debugger's calls over HTTP, and the limits on a stream's memory."""
import grpc
from browser import eventually
from support import AMMO, FIGHT, GUARD, HP, MOOD, TARGET, Game, WithServer

ENEMIES = {"Enemy": ["orc", "troll"]}


def spell(entry: dict) -> str:
    return f"{'.'.join([entry['variable'], *entry['keys']])}={entry['value']}"


class Designing(WithServer):
    def setUp(self) -> None:
        super().setUp()
        self.start()
        self.register()

    def changes(self, **request: object) -> list[tuple[int, str, str]]:
        reply = self.call("TracePlan", **{"domain": "guard", "objects": ENEMIES, **request})
        self.assertFalse(reply["truncated"])
        return [(each["step"], each["before"], spell(each["entry"])) for each in reply["changes"]]

    def test_the_network_has_methods_clauses_and_calls(self) -> None:
        reply = self.call("DescribeDomain", name="guard")
        self.assertEqual(reply["version"], self.version)
        self.assertEqual(reply["initialValues"][:6],
                         ["2", "true", "calm", "null", "vec3(0, 0, 0)", "100"])
        self.assertEqual([tuple(clause.values()) for clause in reply["callees"][1]["clauses"]],
                         [("when", "ammo > 0"), ("effect", "ammo -= 1, target = e, mood = calm"),
                          ("expect", "hp[e] -= 10")])
        shoot, rearm = reply["callees"][FIGHT]["branches"]
        self.assertEqual([clause["text"] for clause in shoot["clauses"]],
                         ["Enemy e", "ammo > 0", "-hp[e]"])
        self.assertEqual([(call["callee"], call["text"]) for call in rearm["subtasks"]],
                         [(0, "reload"), (FIGHT, "fight")])
        self.assertEqual(self.call("DescribeDomain", name="other")["code"], "NOT_FOUND")

    def test_the_changes_are_those_of_the_plans_own_draws(self) -> None:
        self.register("""{domain: dice, state: {n: int},
            actions: {roll: {let: "r = random(1, 1000000)", effect: n = r}, say(int k): {}},
            tasks: {t: [{method: m, do: "roll, u"}], u: [{method: m, do: say(n)}]}}""", "d.yaml")
        reply = self.call("TracePlan", domain="dice", plan="t", seed=7)
        self.assertEqual([f"say({each['entry']['value']})" for each in reply["changes"]],
                         [reply["plan"]["steps"][1]["text"]])

    def test_the_network_has_the_keys_that_shape_behaviour(self) -> None:
        action = {"until": "taken[s]", "retry_after": "2", "optional": "true", "instant": "true",
                  "interruptible": "false"}
        method = {"stay": "n < 6", "interrupts": "false", "interruptible": "false",
                  "cooldown": "n + 1", "resume": "true", "alongside": "a(s) for s in Side",
                  "holds": "taken[left] if n > 0"}
        self.register(f"""{{domain: keys, types: {{Side: [left]}}, state: {{n: int}},
            world: {{"taken[Side]": bool}}, actions: {{a(Side s): {action}}},
            tasks: {{t: [{({"method": "m"} | method)}]}}}}""", "keys.htn.yaml")
        a, t = self.call("DescribeDomain", name="keys")["callees"]
        for outline, keys in [(a, action), (t["branches"][0], method)]:
            self.assertEqual({each["key"]: each["text"] for each in outline["clauses"]}, keys)

    def test_changes_are_effects_and_expectations_that_alter_a_value(self) -> None:
        for objective in ("first", "cheapest", "any"):
            self.assertEqual(
                self.changes(plan="reload, fire(troll)", state={"hp": {"troll": 30}},
                             objective=objective),
                [(0, "2", "ammo=6"), (0, "true", "spare=false"), (1, "6", "ammo=5"),
                 (1, "null", "target=troll"), (1, "30", "hp.troll=20")])

    def test_changes_follow_a_script_a_goal_and_sensed_values(self) -> None:
        self.assertEqual(self.changes(plan="walk(e) for e in Enemy", goal={"here": [7, 0, 1]},
                                      sensed={"far": {"orc": 2.5, "troll": 7}}),
                         [(0, "vec3(0, 0, 0)", "here=vec3(2.5, 0, 1)"),
                          (1, "vec3(2.5, 0, 1)", "here=vec3(7, 0, 1)")])

    def test_the_state_comes_without_a_plan_too(self) -> None:
        reply = self.call("TracePlan", domain="guard", plan="fight", objects=ENEMIES,
                          state={"ammo": 0, "spare": False, "hp": {"orc": 5}})
        self.assertEqual(reply["plan"]["outcome"], "OUTCOME_NO_PLAN")
        self.assertEqual([spell(entry) for entry in reply["state"]],
                         ["ammo=0", "spare=false", "mood=calm", "target=null",
                          "here=vec3(0, 0, 0)", "hp.orc=5"])

    def test_a_long_plan_is_traced_in_part(self) -> None:
        self.register("domain: clock\nstate: {n: int}\nactions: {tick: {effect: n += 1}}\n"
                      "tasks: {run: [{method: go, when: n < 10500, do: 'tick, run'}, {method: m}]}")
        reply = self.call("TracePlan", domain="clock", plan="run")
        self.assertEqual((len(reply["plan"]["steps"]), len(reply["changes"]), reply["truncated"]),
                         (10500, 10000, True))

    def test_files_become_requests_however_they_were_saved(self) -> None:
        text = ("domain: guard.htn.yaml\ncases:\n"
                "  - {name: good, plan: fight, objects: {Enemy: [orc]}, expect: [],\n"
                "     state: {ammo: 2, spare: False, here: [1, 2, 3]}, goal: {target: null}}\n"
                "  - {name: bad, plan: fight, state: {amo: 1}, expect: []}\n")
        for saved in (text, "\ufeff" + text.replace("\n", "\r\n")):
            good, bad = self.call("ReadProblems", domain="guard",
                                  file={"path": "t.yaml", "text": saved})["problems"]
            self.assertEqual([good["request"][key] for key in ("objects", "state", "goal")],
                             [{"Enemy": ["orc"]}, {"spare": "false", "here": "vec3(1, 2, 3)"},
                              {"target": None}])
            self.assertRegex(bad["error"], "^t.yaml:5:.*'amo'")
        broken = self.call("ReadProblems", domain="guard", file={"path": "t.yaml", "text": "a: ["})
        self.assertRegex(broken["message"], "^t.yaml:")


class Streams(WithServer):
    def test_an_agent_shows_its_goal_state_plan_and_reason(self) -> None:
        self.start()
        self.register()
        game = self.game()
        game.add_fighters([7, -2, 9], ["orc", "troll"])
        game.tick(world=[HP, 2, 30], facts=[7, 2, AMMO, 0])
        game.tick(progress=[7, 2, 1, 1, 0], facts=[7, 4, AMMO, 6, AMMO + 1, 0])

        listed = self.call("ListStreams", stream=1, firstAgent=0, maxAgents=1)
        self.assertEqual([(each["domains"], each["agentCount"], each["ticks"])
                          for each in listed["streams"]], [(["guard"], 3, 3)])
        reply = self.call("InspectAgent", stream=1, agent=7)
        self.assertEqual(listed["agents"], [reply["agent"]])
        self.assertEqual(reply["agent"], {
            "id": 7, "domain": "guard", "tasks": "fight", "nextStep": "fire(troll)",
            "outcome": "OUTCOME_KEPT", "plan": 2, "stepCount": 2, "finished": 1,
            "reason": "REASON_NO_LONGER_APPLIES", "plannedAt": 2})
        self.assertEqual([step["text"] for step in reply["steps"]], ["reload", "fire(troll)"])
        self.assertIn("hp.troll=30", map(spell, reply["state"]))
        afresh = self.call("Plan", **reply["request"])
        self.assertEqual([step["text"] for step in afresh["steps"]], ["fire(troll)"])

        self.assertIn("has no agent 8", self.call("InspectAgent", stream=1, agent=8)["message"])
        self.assertIn("1000", self.call("ListStreams", stream=1, maxAgents=1001)["message"])
        game.close()
        eventually(lambda: self.call("ListStreams")["streams"] == [])
        self.assertEqual(self.call("InspectAgent", stream=1, agent=7)["code"], "NOT_FOUND")

    def test_invalid_words_are_shown_as_such(self) -> None:
        self.start()
        self.register()
        self.game().tick(["orc"], added=[1, 0], tasks=[1, 0, 2, 1, 40],
                         facts=[1, 4, MOOD, 1 << 40, TARGET, -3])
        reply = self.call("InspectAgent", stream=1, agent=1)
        self.assertEqual((reply["agent"]["tasks"], reply["agent"]["outcome"]),
                         ("fire(invalid(40))", "OUTCOME_ERROR"))
        self.assertEqual([spell(entry) for entry in reply["state"]][2:4],
                         [f"mood=invalid({1 << 40})", "target=invalid(-3)"])
        self.assertIn("not a valid Mood", reply["message"])

    def assert_refused(self, flag: str, play) -> None:
        with self.assertRaises(grpc.RpcError) as raised:
            play(self.game())
        self.assertEqual(raised.exception.code(), grpc.StatusCode.RESOURCE_EXHAUSTED)
        self.assertIn(flag, raised.exception.details())

    def test_agents_objects_facts_and_plans_count_against_a_streams_limit(self) -> None:
        self.start("--max-stream-memory", "4000000")
        self.register(GUARD + "  rage(int n):\n"
                              "    - {method: more, when: n > 0, do: 'fight, rage(n - 1)'}\n"
                              "    - method: enough\n")
        many = [str(number) for number in range(2000)]

        def pile_up_facts(game) -> None:
            """Each agent lacks one sensed value, and so keeps the others."""
            game.add_fighters(range(200), many)
            for agent in range(200):
                far = [word for enemy in range(1, 2000) for word in (HP + 1, enemy, 0)]
                game.tick(tasks=[agent, 0, 1, FIGHT + 1], facts=[agent, len(far), *far])

        for play in (lambda game: game.add_fighters(range(10_000)),
                     lambda game: game.tick([name * 1000 for name in many]),
                     pile_up_facts,
                     lambda game: game.tick(["orc"], added=[1, 0], facts=[1, 2, AMMO, 1 << 40],
                                            tasks=[1, 0, 2, FIGHT + 2, 50_000])):
            self.assert_refused("--max-stream-memory", play)
        self.game().add_fighters(range(200), many)

    def test_streams_share_the_servers_limit_and_give_it_back(self) -> None:
        self.start("--memory-limit", str(128 << 20), "--cache-size", "0")
        self.register()
        games = []

        def fill(_) -> None:
            for _ in range(20):
                games.append(self.game())
                games[-1].add_fighters(range(5000), ["orc"])

        self.assert_refused("--memory-limit", fill)
        self.assertGreater(len(games), 1)
        games[0].tick(world=[HP, 1, 5])
        for game in games:
            game.close()
        eventually(lambda: self.call("ListStreams")["streams"] == [])
        self.game().add_fighters(range(5000), ["orc"])

    def test_a_stream_may_name_a_version_that_its_replica_has_yet_to_see(self) -> None:
        store = self.folder / "shared.db"
        self.start("--store", store)
        behind = self.htnd
        self.start("--store", store)
        for edition in range(3):
            self.register(f"{GUARD}# {edition}\n")
            game = Game(behind.grpc, self.version)
            self.addCleanup(game.close)
            game.add_fighters([1], ["orc"])

    def test_a_full_queue_ends_no_stream(self) -> None:
        self.start("--threads", "1", "--max-queue", "1")
        self.register(GUARD.replace("actions:\n", "actions:\n  mark(int digit):\n"
                                    "    effect: ammo = ammo * 2 + digit\n")
                      + "  grind(int n):\n"
                        "    - {method: zero, when: n > 0, do: 'mark(0), grind(n - 1)'}\n"
                        "    - {method: one, when: n > 0, do: 'mark(1), grind(n - 1)'}\n"
                        "    - {method: never, when: ammo == -1 - n}\n")
        for _ in range(3):
            self.game().send(options={"budget": {"steps": 10**11}}, added=[1, 0],
                             tasks=[1, 0, 2, FIGHT + 3, 50])
        eventually(lambda: self.call("ListStreams").get("code") == "RESOURCE_EXHAUSTED")
        for enemies in (1, 20_000):  # The larger tick is parsed on the pool too.
            self.game().tick([f"orc{n}" for n in range(enemies)], added=[1, 0],
                             tasks=[1, 0, 1, FIGHT + 1])
