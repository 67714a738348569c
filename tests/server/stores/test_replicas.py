"""Three replicas on one PostgreSQL. HTN_PUSH_ROUNDS sets how many pushes are timed."""
import statistics
import subprocess
import time

import harness
import postgres
from replica import Replica, rounds, wait_until


class Replicas(postgres.WithPostgres):
    def test_a_push_reaches_all_by_notification_even_after_a_restart_of_the_database(self) -> None:
        replicas = [self.start("--store-poll", "3600") for _ in range(3)]
        replicas[0].push("guard", 0)
        self.postgres.stop()
        self.postgres.start()

        delays = []
        for edition in range(1, 1 + rounds("HTN_PUSH_ROUNDS", 9)):
            start = time.monotonic()
            replicas[edition % 3].push("guard", edition)
            # A plan that names no version is answered from memory, and so fetches nothing.
            wait_until(lambda: all(replica.plan("guard") == edition for replica in replicas))
            delays.append(time.monotonic() - start)
        print(f"from a push's start to a plan on all: median {statistics.median(delays):.3f} s, "
              f"longest {max(delays):.3f} s")

    def test_restarts_and_a_kill_under_load_fail_no_request(self) -> None:
        # A socket's name, unlike a port, cannot be taken by another program during a restart.
        sockets = [str(self.folder / f"{number}.sock") for number in range(3)]

        def start(number: int) -> Replica:
            return self.start("--listen", f"unix:{sockets[number]}", "--max-versions", "100")

        replicas = [start(number) for number in range(3)]
        errors = self.enterContext(open(self.folder / "errors", "w+", encoding="utf-8"))
        load = self.enterContext(subprocess.Popen(
            [harness.PROGRAMS / "replica-load", "unix:" + ",".join(sockets)], text=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors))

        def carry_on() -> str:
            print(file=load.stdin, flush=True)
            return load.stdout.readline()

        def await_traffic(replica: Replica) -> None:
            wait_until(lambda: carry_on() and replica.metric('htn_plans_total{outcome="found"}'))

        for number in range(3):
            await_traffic(replicas[number])
            self.assertEqual(replicas[number].stop(), 0)
            carry_on()
            replicas[number] = start(number)
            await_traffic(replicas[number])

        replicas[0].kill()
        carry_on()
        replicas[0] = start(0)
        await_traffic(replicas[0])

        self.postgres.run("pg_ctl", "restart", "--wait", "--log", str(self.postgres.folder / "log"))
        print("turns:", carry_on(), end="")
        load.stdin.close()
        status = load.wait(120)
        errors.seek(0)
        self.assertEqual((status, errors.read()), (0, ""))
