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
_QUIET = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@dataclass(frozen=True)
class DaskJob:
    """The job file, whose URLs may hold secrets, travels with the TLS key in a Secret that the DaskJob owns."""

    verb: str
    job_file: str = field(repr=False)  # its text
    cluster: Cluster
    name: str = field(default_factory=lambda: f"headlines-{uuid.uuid4().hex[:8]}")

    def render(self) -> str:
        names = ["job.toml", *(["cert.pem", "key.pem"] if self.cluster.tls else [])]
        resources = [self._job(), self._secret(dict.fromkeys(names, "(not shown)"))]
        return str(yaml.safe_dump_all(json.loads(json.dumps(resources)), sort_keys=False)).rstrip()

    def start(self) -> Submitted:
        files = {"job.toml": self.job_file} | (make_identity() if self.cluster.tls else {})
        create = ["kubectl", "create", "--filename=-", "--output=json"]
        job = json.loads(programs.call(create, json.dumps(self._job())))
        kubectl = ["kubectl", f"--namespace={job['metadata']['namespace']}"]
        delete = [*kubectl, "delete", "daskjob", self.name]
        owner = {"apiVersion": job["apiVersion"], "kind": job["kind"], "name": self.name, "uid": job["metadata"]["uid"]}
        try:
            programs.call(create, json.dumps(self._secret(files, ownerReferences=[owner])))
        except BaseException:
            with suppress(MiningError):
                programs.call(delete, "")
            raise
        logs = [*kubectl, "logs", "--follow", f"{self.name}-runner"]
        return Submitted(self.name, shlex.join(logs), shlex.join(delete))

    def _job(self) -> Resource:
        count, cores, memory = self.cluster.size
        protocol = "tls" if self.cluster.tls else "tcp"
        address = f"{protocol}://{self.name}-scheduler:{_PORT}"
        listening = ["--protocol", protocol, "--host", "$(POD_IP)", *_QUIET]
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

    def _pod(self, role: str, command: list[str], cores: int, memory: int) -> Resource:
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

    def _secret(self, files: dict[str, str], **metadata: Any) -> Resource:
        return {"apiVersion": "v1", "kind": "Secret", "metadata": self._metadata() | metadata, "stringData": files}

    def _metadata(self) -> Resource:
        return {"name": self.name} | ({"namespace": self.cluster.namespace} if self.cluster.namespace else {})


def _tls_variables() -> dict[str, str]:
    prefix = "DASK_DISTRIBUTED__COMM__"
    variables = {f"{prefix}REQUIRE_ENCRYPTION": "True", f"{prefix}TLS__CA_FILE": f"{_MOUNT}/cert.pem"}
    for role in ("CLIENT", "SCHEDULER", "WORKER"):
        variables |= {f"{prefix}TLS__{role}__{part.upper()}": f"{_MOUNT}/{part}.pem" for part in ("cert", "key")}
    return variables
