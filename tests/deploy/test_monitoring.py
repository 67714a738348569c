"""The alert rules and the dashboard, against a real Prometheus that scrapes a real htnd."""
import json
import re
import socket
import subprocess
import time
import urllib.error
import urllib.parse
import urllib.request

import harness
import yaml
from htnd_process import start_htnd

MONITORING = harness.ROOT / "deploy" / "helm" / "htn" / "monitoring"
ALERT_TESTS = harness.ROOT / "tests" / "deploy" / "alerts_test.yml"
RULES = yaml.safe_load((MONITORING / "alerts.yml").read_text("utf-8"))["groups"][0]["rules"]
DASHBOARD = json.loads((MONITORING / "dashboard.json").read_text("utf-8"))
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def dashboard_queries() -> list[str]:
    """Each as Grafana first sends it. A variable's query is reduced to its selector."""
    queries = [target["expr"] for panel in DASHBOARD["panels"] if panel["type"] != "row"
               for target in panel["targets"]]
    values = {"__rate_interval": "5m"}
    for variable in DASHBOARD["templating"]["list"]:
        if variable["type"] == "query":
            queries.append(re.sub(r"label_values\((.*), \w+\)", r"\1", variable["query"]))
            values[variable["name"]] = variable["allValue"]
    return [re.sub(r"\$(\w+)", lambda name: values[name[1]], query) for query in queries]


def alert_selectors() -> list[str]:
    return [found for rule in RULES
            for found in re.findall(r"\b(?:htn_\w+|up)(?:\{.*?\})?", rule["expr"])]


class Monitoring(harness.InProcess):
    def start_prometheus(self, target: str) -> None:
        config = yaml.safe_load((harness.ROOT / "deploy/compose/prometheus.yml").read_text("utf-8"))
        config["global"]["scrape_interval"] = "1s"
        config["rule_files"] = [str(MONITORING / name) for name in config["rule_files"]]
        config["scrape_configs"][0]["static_configs"][0]["targets"] = [target]
        self.write("prometheus.yml", yaml.safe_dump(config))
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.prometheus = f"127.0.0.1:{free.getsockname()[1]}"
        process = self.enterContext(subprocess.Popen(
            ["prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=data",
             f"--web.listen-address={self.prometheus}", "--log.level=error"], cwd=self.folder))
        self.addCleanup(process.kill)

    def has_data(self, query: str) -> bool:
        url = f"http://{self.prometheus}/api/v1/query?{urllib.parse.urlencode({'query': query})}"
        try:
            with DIRECT.open(url, timeout=30) as response:
                series = json.load(response)["data"]["result"]
        except urllib.error.URLError:  # The query is malformed, or Prometheus is still starting.
            return False
        return any(each["value"][1] != "NaN" for each in series)

    def test_every_query_returns_data(self) -> None:
        htnd = self.enterContext(start_htnd(harness.PROGRAMS))
        self.start_prometheus(htnd.metrics)
        self.htn("init")
        silent = dashboard_queries() + alert_selectors()
        self.assertGreater(len(silent), 40)
        deadline = time.monotonic() + 90
        while silent and time.monotonic() < deadline:
            for program in ("example-sdk", "example-runner"):  # A plan, a batch and a stream.
                subprocess.check_output([harness.PROGRAMS / program, "guard.htn.yaml", htnd.grpc],
                                        cwd=self.folder)
            time.sleep(1)
            silent = [query for query in silent if not self.has_data(query)]
        self.assertEqual(silent, [])

    def test_every_alert_fires_when_it_should(self) -> None:
        subprocess.run(["promtool", "test", "rules", ALERT_TESTS], check=True)
        for rule in RULES:
            self.assertIn(f'alertname="{rule["alert"]}"', ALERT_TESTS.read_text("utf-8"))

    def test_promtool_accepts_the_metrics_and_the_local_configuration(self) -> None:
        with start_htnd(harness.PROGRAMS) as htnd, DIRECT.open(
                f"http://{htnd.metrics}/metrics", timeout=30) as page:
            subprocess.run(["promtool", "check", "metrics"], input=page.read(), check=True)
        subprocess.run(["promtool", "check", "config", harness.ROOT / "deploy/prometheus.yml"],
                       check=True)
