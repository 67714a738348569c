"""The Helm chart and the Compose file, and a real htnd under the settings that they give it."""
import base64
import http.client
import json
import os
import re
import subprocess
from typing import Any

import harness
import yaml
from htnd_process import PRIVATE, Htnd, start_htnd

DEPLOY = harness.ROOT / "deploy"
CHART = DEPLOY / "helm" / "htn"
EVERYTHING = {
    "store": {"password": "p: 'w\" #", "caSecret": "database", "caKey": "root.pem"},
    "auth": {"planTokens": ["0123456789abcdef", "fedcba9876543210"]},
    "tls": {"existingSecret": "certificate", "requireClientCertificate": True},
    "env": {"HTND_MAX_BATCH": 1000000, "HTND_THREADS": 3, "HTND_DRAIN_DELAY": 0},
    "autoscaling": {"enabled": False},
    "monitoring": {"serviceMonitor": True, "alerts": True, "dashboard": True,
                   "labels": {"release": "metrics"}},
    "nodeSelector": {"pool": "planners"},
}

Manifest = dict[str, Any]


class Deployed(harness.InProcess):
    def assert_flags_exist(self, variables: list[str]) -> None:
        usage = subprocess.check_output([harness.PROGRAMS / "htnd", "--help"], text=True)
        for name in variables:
            if name.startswith("HTND_"):
                self.assertRegex(usage, rf"--{name[5:].lower().replace('_', '-')}\s")

    def start(self, env: dict[str, str], files: dict[str, str]) -> Htnd:
        """Runs htnd as its container would, but with private ports, files and store."""
        self.assert_flags_exist(list(env))
        paths = {path: str(self.folder / self.write(path.lstrip("/"), text))
                 for path, text in files.items()}
        env = {name: paths.get(value, value) for name, value in env.items()}
        return self.enterContext(start_htnd(harness.PROGRAMS, env={**env, **PRIVATE}))

    def status(self, address: str, method: str, path: str, **headers: str) -> int:
        connection = http.client.HTTPConnection(address, timeout=30)
        self.addCleanup(connection.close)
        connection.request(method, path, '{"name": "none"}' if method == "POST" else None,
                           {"Content-Type": "application/json", **headers})
        return connection.getresponse().status

    def assert_rights(self, htnd: Htnd, host: str, plan_token: str, manage_token: str) -> None:
        statuses = [self.status(htnd.http, "POST", "/htn.v1.PlanService/DeleteDomain", Host=host,
                                Authorization=f"Bearer {token}")
                    for token in ("not-one-of-its-tokens", plan_token, manage_token)]
        self.assertEqual(statuses, [401, 403, 404])


class Chart(Deployed):
    def helm(self, values: Manifest, *command: str) -> harness.Run:
        self.write("values.json", json.dumps(values))
        return subprocess.run(["helm", *command, CHART, "--values", "values.json"], cwd=self.folder,
                              capture_output=True, text=True)

    def render(self, values: Manifest) -> dict[str, Manifest]:
        """The objects of a release named `ai`, by kind and name."""
        run = self.helm(values, "template", "--namespace", "game", "ai")
        self.assertEqual(run.returncode, 0, run.stderr)
        return {f"{each['kind']}/{each['metadata']['name']}": each
                for each in yaml.safe_load_all(run.stdout) if each}

    def test_it_passes_lint(self) -> None:
        for values in ({}, EVERYTHING):
            run = self.helm(values, "lint", "--strict")
            self.assertEqual(run.returncode, 0, run.stdout)

    def test_it_has_the_programs_version(self) -> None:
        version = yaml.safe_load((CHART / "Chart.yaml").read_text("utf-8"))["appVersion"]
        self.assertIn(version, self.htn("--version").stdout)

    def test_the_default_pod_serves_its_probes_and_demands_tokens(self) -> None:
        objects = self.render({})
        self.assertNotIn("replicas", objects["Deployment/ai-htn"]["spec"])
        self.assertIn("HorizontalPodAutoscaler/ai-htn", objects)
        pod = objects["Deployment/ai-htn"]["spec"]["template"]["spec"]
        [container], [volume] = pod["containers"], pod["volumes"]
        [mount] = container["volumeMounts"]
        secret = objects[f"Secret/{volume['secret']['secretName']}"]["data"]
        tokens = {key: base64.b64decode(value).decode() for key, value in secret.items()}
        resources = {"requests.cpu": "2", "limits.memory": str(2 << 30)}
        htnd = self.start(
            {each["name"]: each.get("value")
             or resources[each["valueFrom"]["resourceFieldRef"]["resource"]]
             for each in container["env"]},
            {f"{mount['mountPath']}/{key}": token for key, token in tokens.items()})
        for probe in ("livenessProbe", "readinessProbe"):
            path = container[probe]["httpGet"]["path"]
            self.assertEqual(self.status(htnd.metrics, "GET", path), 200)
        self.assert_rights(htnd, "ai-htn.game.svc:7422", tokens["plan-tokens"],
                           tokens["manage-tokens"])

    def test_every_option_takes_effect(self) -> None:
        objects = self.render(EVERYTHING)
        self.assertNotIn("HorizontalPodAutoscaler/ai-htn", objects)
        self.assertEqual(objects["Deployment/ai-htn"]["spec"]["replicas"], 2)
        pod = objects["Deployment/ai-htn"]["spec"]["template"]["spec"]
        self.assertEqual(pod["nodeSelector"], EVERYTHING["nodeSelector"])
        env = {each["name"]: each.get("value") for each in pod["containers"][0]["env"]}
        self.assertEqual(len(env), len(pod["containers"][0]["env"]))
        self.assert_flags_exist(list(env))
        self.assertEqual([env[name] for name in EVERYTHING["env"]], ["1000000", "3", "0"])
        self.assertIn("HTND_TLS_CLIENT_CA", env)
        self.assertEqual(base64.b64decode(objects["Secret/ai-htn-tokens"]["data"]["plan-tokens"]),
                         b"0123456789abcdef\nfedcba9876543210")
        self.assertEqual(base64.b64decode(objects["Secret/ai-htn-store"]["data"]["password"]),
                         EVERYTHING["store"]["password"].encode())
        self.assertEqual(objects["PrometheusRule/ai-htn"]["spec"],
                         yaml.safe_load((CHART / "monitoring/alerts.yml").read_text("utf-8")))
        self.assertEqual(objects["ConfigMap/ai-htn-dashboard"]["data"]["htn.json"],
                         (CHART / "monitoring/dashboard.json").read_text("utf-8"))
        monitor = objects["ServiceMonitor/ai-htn"]
        self.assertEqual(monitor["metadata"]["labels"]["release"], "metrics")
        headless = objects["Service/ai-htn-headless"]
        self.assertLessEqual(monitor["spec"]["selector"]["matchLabels"].items(),
                             headless["metadata"]["labels"].items())
        self.assertIn(monitor["spec"]["endpoints"][0]["port"],
                      [port["name"] for port in headless["spec"]["ports"]])

    def test_a_databases_authority_is_mounted_and_demanded(self) -> None:
        pod = self.render(EVERYTHING)["Deployment/ai-htn"]["spec"]["template"]["spec"]
        [container] = pod["containers"]
        [volume] = [each for each in pod["volumes"] if each["secret"]["secretName"] == "database"]
        [mount] = [each for each in container["volumeMounts"] if each["name"] == volume["name"]]
        [item] = volume["secret"]["items"]
        env = {each["name"]: each.get("value") for each in container["env"]}
        self.assertEqual((item["key"], env["PGSSLROOTCERT"], env["PGSSLMODE"]),
                         ("root.pem", f"{mount['mountPath']}/{item['path']}", "verify-full"))

    def test_text_that_looks_like_a_number_stays_as_it_was_written(self) -> None:
        for number in (1234567, 0):
            objects = self.render({
                "image": {"tag": number}, "store": {"password": number},
                "auth": {"existingSecret": number}, "podAnnotations": {"build": number},
                "nodeSelector": {"pool": number},
                "monitoring": {"alerts": True, "labels": {"shard": number}}})
            template = objects["Deployment/ai-htn"]["spec"]["template"]
            self.assertEqual(
                [template["spec"]["containers"][0]["image"].removeprefix("htn:"),
                 base64.b64decode(objects["Secret/ai-htn-store"]["data"]["password"]).decode(),
                 template["spec"]["volumes"][0]["secret"]["secretName"],
                 template["metadata"]["annotations"]["build"],
                 template["spec"]["nodeSelector"]["pool"],
                 objects["PrometheusRule/ai-htn"]["metadata"]["labels"]["shard"]],
                [str(number)] * 6)
            self.assertEqual([name for name in objects if name.startswith("Secret/")],
                             ["Secret/ai-htn-store"])

    def test_with_existing_secrets_it_makes_none(self) -> None:
        objects = self.render({"auth": {"existingSecret": "a"}, "store": {"existingSecret": "b"}})
        self.assertEqual([name for name in objects if name.startswith("Secret/")], [])
        pod = objects["Deployment/ai-htn"]["spec"]["template"]["spec"]
        self.assertEqual(pod["volumes"][0]["secret"]["secretName"], "a")
        self.assertEqual(pod["containers"][0]["env"][-1]["valueFrom"]["secretKeyRef"]["name"], "b")

    def test_values_that_cannot_work_are_refused(self) -> None:
        for values, named in (({"store": {"url": "htn.db"}}, "url"),
                              ({"auth": {"planTokens": ["short"]}}, "planTokens"),
                              ({"auth": {"manageTokens": ["0123456789abcdef#"]}}, "manageTokens"),
                              ({"image": {"tag": 1.10}}, "needs quotes"),
                              ({"store": {"password": 12345678901234567891}}, "needs quotes"),
                              ({"resources": {"limits": None}}, "limits"),
                              ({"tls": {"requireClientCertificate": True}}, "tls.existingSecret")):
            run = self.helm(values, "template")
            self.assertNotEqual(run.returncode, 0, values)
            self.assertIn(named, run.stderr)


class Containers(Deployed):
    secrets = {name: f"the-value-of-{name}" for name in
               ("PLAN_TOKEN", "MANAGE_TOKEN", "POSTGRES_PASSWORD", "GRAFANA_PASSWORD")}

    def configure(self, *flags: str, **changes: str) -> bytes:
        return subprocess.check_output(["docker-compose", "config", *flags], cwd=DEPLOY / "compose",
                                       env={**os.environ, **self.secrets, **changes})

    def test_compose_replaces_the_server_when_a_token_changes(self) -> None:
        """`docker compose up` leaves a container alone if this hash is the same."""
        hashes = {self.configure("--hash", "htnd", **changes) for changes in (
            {}, {"GRAFANA_PASSWORD": "new"}, {"PLAN_TOKEN": "new"}, {"MANAGE_TOKEN": "new"})}
        self.assertEqual(len(hashes), 3)

    def test_compose_mounts_what_exists_and_demands_tokens(self) -> None:
        secrets = self.secrets
        project = json.loads(self.configure("--format", "json"))
        for service in project["services"].values():
            for volume in service.get("volumes", []):
                self.assertTrue(volume["type"] != "bind" or os.path.isfile(volume["source"]))
            for port in service.get("ports", []):
                self.assertEqual(port["host_ip"], "127.0.0.1")
        htnd = self.start(project["services"]["htnd"]["environment"],
                          {f"/run/secrets/{name}": secrets[secret["environment"]]
                           for name, secret in project["secrets"].items()})
        self.assert_rights(htnd, "htnd:7422", secrets["PLAN_TOKEN"], secrets["MANAGE_TOKEN"])

    def test_the_images_variables_are_flags(self) -> None:
        variables = re.findall(r"HTND_\w+", (harness.ROOT / "Dockerfile").read_text("utf-8"))
        self.assertIn("HTND_LISTEN", variables)
        self.assert_flags_exist(variables)

    def test_the_image_listens_over_ipv6_and_ipv4(self) -> None:
        recipe = (harness.ROOT / "Dockerfile").read_text("utf-8")
        hosts = re.findall(r"HTND_\w+=(\S+):742\d", recipe)
        self.assertEqual(hosts, ["[::]"] * 3)
