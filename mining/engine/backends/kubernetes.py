"""Kubernetes: a DaskJob, for which the Dask operator starts a cluster and deletes it when the driver ends."""

from __future__ import annotations

import json
import shlex
import uuid
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import yaml

from mining.engine.backends import Submitted, programs
from mining.engine.backends.keys import make_identity
from mining.errors import MiningError
from mining.settings.execution import Cluster

Resource = dict[str, Any]

_MOUNT = "/etc/headlines"
_PORT = 8786
_USER = 10001  # as in deploy/Dockerfile
_SECONDS_TO_PLAN = 600  # a driver lists its inputs before it connects
_SECONDS_AT_MOST = 7 * 24 * 3600  # which ends a job whose keeper never starts
_QUIET = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@dataclass(frozen=True)
class DaskJob:
    """A keeper Job owns the DaskJob. That owns a Secret, with the TLS key and the job file and its URLs."""

    verb: str
    job_file: str = field(repr=False)  # its text
    cluster: Cluster
    name: str = field(default_factory=lambda: f"headlines-{uuid.uuid4().hex[:8]}")

    def render(self) -> str:
        names = ["job.toml", *(["cert.pem", "key.pem"] if self.cluster.tls else [])]
        resources = [self._job(), self._keeper(), self._secret(dict.fromkeys(names, "(not shown)"))]
        return str(yaml.safe_dump_all(json.loads(json.dumps(resources)), sort_keys=False)).rstrip()

    def start(self) -> Submitted:
        files = {"job.toml": self.job_file} | (make_identity() if self.cluster.tls else {})
        keeper = _create(self._keeper())
        kubectl = ["kubectl", f"--namespace={keeper['metadata']['namespace']}"]
        delete = [*kubectl, "delete", "job", self.name]
        try:
            _create(self._secret(files), owner=_create(self._job(), owner=keeper))
        except BaseException:
            with suppress(MiningError):
                programs.call(delete, "")
            raise
        logs = [*kubectl, "logs", "--follow", f"{self.name}-runner"]
        return Submitted(self.name, shlex.join(logs), shlex.join(delete))

    @property
    def _address(self) -> str:
        return f"{'tls' if self.cluster.tls else 'tcp'}://{self.name}-scheduler:{_PORT}"

    def _job(self) -> Resource:
        count, cores, memory = self.cluster.size
        address = self._address
        listening = ["--protocol", address.partition(":")[0], "--host", "$(POD_IP)", *_QUIET]
        drive = ["headlines", self.verb, "--job", f"{_MOUNT}/job.toml", "--scheduler", address]
        schedule = ["dask", "scheduler", "--port", str(_PORT), *listening]
        work = ["dask", "worker", address, "--name", "$(DASK_WORKER_NAME)", "--nthreads", str(cores), *listening]
        work += ["--memory-limit", str(memory)]
        service = {
            "type": "ClusterIP",
            "selector": {"dask.org/cluster-name": self.name, "dask.org/component": "scheduler"},
            "ports": [{"name": "tcp-comm", "protocol": "TCP", "port": _PORT, "targetPort": "tcp-comm"}],
        }
        scheduler = self._pod("scheduler", schedule, 1, self.cluster.driver_memory)
        scheduler["containers"][0]["ports"] = [{"name": "tcp-comm", "protocol": "TCP", "containerPort": _PORT}]
        cluster = {
            "scheduler": {"spec": scheduler, "service": service},
            "worker": {"replicas": count, "spec": self._pod("worker", work, cores, memory)},
        }
        driver = self._pod("driver", drive, 1, self.cluster.driver_memory) | {"restartPolicy": "Never"}
        return {
            "apiVersion": "kubernetes.dask.org/v1",
            "kind": "DaskJob",
            "metadata": self._metadata(),
            "spec": {"job": {"spec": driver}, "cluster": {"spec": cluster}},
        }

    def _keeper(self) -> Resource:
        patience = self.cluster.wait + _SECONDS_TO_PLAN
        command = ["python", "-m", "mining.engine.backends.keeper", self._address, f"{patience:g}"]
        pod = self._pod("keeper", command, 0.05, 2**29) | {"restartPolicy": "OnFailure"}
        # A keeper that counted as failed would take a running job with it.
        limits = {"ttlSecondsAfterFinished": 0, "activeDeadlineSeconds": _SECONDS_AT_MOST, "backoffLimit": 10_000}
        spec = limits | {"template": {"spec": pod}}
        return {"apiVersion": "batch/v1", "kind": "Job", "metadata": self._metadata(), "spec": spec}

    def _pod(self, role: str, command: list[str], cores: float, memory: int) -> Resource:
        cluster = self.cluster
        variables: list[Resource] = [{"name": "POD_IP", "valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}}}]
        if cluster.tls:
            variables += [{"name": name, "value": value} for name, value in _tls_variables().items()]
        container = {
            "name": role,
            "image": cluster.image,
            "command": command,
            "env": variables,
            **({"envFrom": [{"secretRef": {"name": cluster.secret}}]} if cluster.secret else {}),
            "resources": {"requests": {"cpu": str(cores), "memory": str(memory)}, "limits": {"memory": str(memory)}},
            "securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
            "volumeMounts": [{"name": "job", "mountPath": _MOUNT, "readOnly": True}],
        }
        return {
            **({"serviceAccountName": cluster.service_account} if cluster.service_account else {}),
            "automountServiceAccountToken": False,
            "securityContext": {"runAsNonRoot": True, "runAsUser": _USER, "seccompProfile": {"type": "RuntimeDefault"}},
            "containers": [container],
            "volumes": [{"name": "job", "secret": {"secretName": self.name}}],
        }

    def _secret(self, files: dict[str, str]) -> Resource:
        return {"apiVersion": "v1", "kind": "Secret", "metadata": self._metadata(), "stringData": files}

    def _metadata(self) -> Resource:
        return {"name": self.name} | ({"namespace": self.cluster.namespace} if self.cluster.namespace else {})


def _create(resource: Resource, owner: Resource | None = None) -> Resource:
    if owner:
        reference = {key: (owner | owner["metadata"])[key] for key in ("apiVersion", "kind", "name", "uid")}
        resource["metadata"]["ownerReferences"] = [reference]
    return dict(json.loads(programs.call(["kubectl", "create", "--filename=-", "--output=json"], json.dumps(resource))))


def _tls_variables() -> dict[str, str]:
    prefix = "DASK_DISTRIBUTED__COMM__"
    variables = {f"{prefix}REQUIRE_ENCRYPTION": "True", f"{prefix}TLS__CA_FILE": f"{_MOUNT}/cert.pem"}
    for role in ("CLIENT", "SCHEDULER", "WORKER"):
        variables |= {f"{prefix}TLS__{role}__{part.upper()}": f"{_MOUNT}/{part}.pem" for part in ("cert", "key")}
    return variables
