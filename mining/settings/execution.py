"""Where the work is done. None of this changes a result."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from mining.settings.base import Group, Scope, Strings

Kind = Literal["local", "scheduler", "slurm", "kubernetes"]

_LEAST_MEMORY = 2**29
_SIZES = ("workers", "cores", "memory")
_KEYS: dict[Kind, tuple[str, ...]] = {
    "local": _SIZES,
    "scheduler": ("address", "scheduler_file", "tls_ca_file", "tls_cert", "tls_key"),
    "slurm": (*_SIZES, "driver_memory", "tls", "queue", "account", "walltime", "interface", "sbatch_options"),
    "kubernetes": (*_SIZES, "driver_memory", "tls", "image", "namespace", "secret", "service_account"),
}


def _bytes(size: object) -> int:
    from dask.utils import parse_bytes

    count = int(parse_bytes(str(size)))
    if count < _LEAST_MEMORY:
        raise ValueError('give at least 512MiB, with its unit, as in "4GiB"')
    return count


Memory = Annotated[int, BeforeValidator(_bytes)]


class Cluster(Group):
    """The `[cluster]` table of a job file."""

    kind: Kind = "local"
    wait: float = Field(300, gt=0, description="seconds to go without a worker before giving up")

    workers: int | None = Field(None, ge=1, le=10_000, description="worker processes")
    cores: int | None = Field(None, ge=1, le=256, description="threads of each worker")
    memory: Memory | None = Field(None, description="of each worker")
    driver_memory: Memory = Field(4 * 2**30, description="what `headlines submit` asks for the driver")
    tls: bool = Field(True, description="encrypt and authenticate, with a key made for the job")

    address: str | None = None
    scheduler_file: str | None = None
    tls_ca_file: str | None = None
    tls_cert: str | None = None
    tls_key: str | None = None

    queue: str | None = None
    account: str | None = None
    walltime: str = "04:00:00"
    interface: str | None = Field(None, pattern=r"^[\w.:-]+$", description="the network interface between nodes")
    sbatch_options: Strings = ()

    image: str | None = None
    namespace: str | None = None
    secret: str | None = Field(None, description="a Secret whose keys become variables in every pod")
    service_account: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _with_kind(cls, table: Any) -> Any:
        if isinstance(table, cls):
            return table
        if not isinstance(table, dict):
            raise ValueError('this is a table that says where the job runs; the number of clusters is "clusters"')
        table = {str(key).replace("-", "_"): value for key, value in table.items()}
        return ({"kind": "scheduler"} if table.keys() & {"address", "scheduler_file"} else {}) | table

    @field_validator("sbatch_options")
    @classmethod
    def _are_options(cls, options: tuple[str, ...]) -> tuple[str, ...]:
        if not all(re.match(r"--\w[\w-]*(=|$)", option) for option in options):
            raise ValueError('write each as "--name" or "--name=value"')
        return options

    @model_validator(mode="after")
    def _suits_its_kind(self) -> Self:
        for name in sorted(self.model_fields_set - {"kind", "wait", *_KEYS[self.kind]}):
            if getattr(self, name) != type(self).model_fields[name].default:
                kinds = " or ".join(f'"{kind}"' for kind, keys in _KEYS.items() if name in keys)
                raise ValueError(f'"{name}" is for kind = {kinds}, and this cluster is "{self.kind}"')
        if self.address and self.scheduler_file:
            raise ValueError('give "address" or "scheduler_file", not both')
        if bool(self.tls_ca_file) != bool(self.tls_cert) or (self.tls_key and not self.tls_cert):
            raise ValueError('TLS needs "tls_ca_file" and "tls_cert", and "tls_key" unless the certificate holds it')
        if self.kind == "kubernetes" and not self.image:
            raise ValueError('name an "image" built from deploy/Dockerfile')
        return self

    @property
    def size(self) -> tuple[int, int, int]:
        """The workers, and the cores and memory of each, to ask of Slurm or Kubernetes."""
        cores = self.cores or 1
        return self.workers or 2, cores, self.memory or cores * 2 * 2**30


class ExecutionSettings(Group):
    """Where it runs"""

    workers: Annotated[int | None, Scope.THIS_RUN] = Field(
        None, ge=0, le=1024, description="local worker processes; 0 for threads (default: by cores and input size)"
    )
    scheduler: Annotated[str | None, Scope.THIS_RUN] = Field(None, description="the address of a Dask cluster")
    cluster: Annotated[Cluster, Scope.THIS_RUN] = Field(
        default_factory=lambda: Cluster.model_validate({}),
        description="where the job runs, unless `workers` or `scheduler` says otherwise",
    )

    @property
    def runs_on(self) -> Kind:
        if self.scheduler is not None:
            return "scheduler"
        return self.cluster.kind if self.workers is None else "local"
