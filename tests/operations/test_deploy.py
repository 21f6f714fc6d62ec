"""`headlines submit` and the files in deploy/, as far as they can be checked without Docker or Kubernetes."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib.metadata import distribution
from pathlib import Path

import boto3
import jsonschema
import kubernetes_validate
import pytest
import s3fs
import yaml
from distributed import Client, LocalCluster

import mining
from mining.cli import build_parser
from mining.engine.backends import keeper
from mining.engine.submitting import prepare
from mining.store.folder import Folder
from mining.store.pruning import prune
from tests import services
from tests.collect import newsstand

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
KUBERNETES = {"kind": "kubernetes", "image": "mining:1", "namespace": "news", "service_account": "miner"}

# Records what it is asked to create, and answers as the API server does.
KUBECTL = """
import json, os, sys
given = json.loads(sys.stdin.read() or "{}")
with open(os.environ["KUBECTL_CALLS"], "a") as calls:
    print(json.dumps([sys.argv[1:], given]), file=calls)
if given.get("kind") == os.environ.get("KUBECTL_REFUSES", ""):
    sys.exit("forbidden")
print(json.dumps(given | {"metadata": given.get("metadata", {}) | {"uid": f"the {given.get('kind')}"}}))
"""


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not on PATH")


def closed(schema):
    """The operator's schema would let a misspelt key through."""
    if not isinstance(schema, dict):
        return schema
    inner = {key: closed(value) for key, value in schema.items()}
    return (
        {"additionalProperties": False} | inner if schema.get("type") == "object" and "properties" in schema else inner
    )


@pytest.fixture(scope="module")
def daskjob_schema():
    crd = next(file for file in distribution("dask-kubernetes").files if file.match("crds/daskjob.yaml"))
    versions = yaml.load(crd.read_text(), yaml.CSafeLoader)["spec"]["versions"]
    return jsonschema.Draft7Validator(closed(versions[0]["schema"]["openAPIV3Schema"]["properties"]["spec"]))


@pytest.fixture
def kubectl_calls(tmp_path, monkeypatch):
    (tmp_path / "kubectl").write_text(f"#!{sys.executable}\n{KUBECTL}")
    (tmp_path / "kubectl").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("KUBECTL_CALLS", str(tmp_path / "calls"))
    return lambda: [json.loads(line) for line in (tmp_path / "calls").read_text().splitlines()]


def check_builtin(resource):
    kubernetes_validate.validate(resource, kubernetes_validate.utils.latest_version(), strict=True)


def check_command(words):
    assert Path(words[0]).name == "headlines"
    return build_parser(words[1]).parse_args(words[1:])


def test_the_example_daskjob_is_valid_and_is_what_submit_renders(daskjob_schema):
    example = yaml.safe_load((DEPLOY / "kubernetes/daskjob.yaml").read_text())
    rendered = replace(prepare(str(DEPLOY / "kubernetes/job.toml")), name="headlines").render()
    assert example == next(yaml.safe_load_all(rendered))
    daskjob_schema.validate(example["spec"])
    example["spec"]["job"]["spec"]["containers"][0]["imgae"] = "a"
    assert not daskjob_schema.is_valid(example["spec"])


def test_a_daskjob_keeps_its_secrets_in_a_secret_that_it_owns(job, tmp_path, headlines, kubectl_calls, daskjob_schema):
    source = "https://me:hush@example.com/a b;$(c).csv?token=hush"
    job_file = job.write(tmp_path / "job.toml", source, "s3://news/out", **KUBERNETES)
    shown = headlines("submit", "--job", job_file, "--dry-run").out
    assert "kind: DaskJob" in shown
    assert not re.search("hush|PRIVATE KEY", shown)
    assert not (tmp_path / "calls").exists()

    done = headlines("submit", "--job", job_file, "--update")
    (_, owner), (_, daskjob), (_, secret) = kubectl_calls()
    assert f"logs --follow {daskjob['metadata']['name']}-runner" in done.out
    assert not re.search("hush|PRIVATE KEY", json.dumps(daskjob) + done.out + done.err)
    daskjob_schema.validate(daskjob["spec"])
    check_builtin(secret)
    assert secret["stringData"]["job.toml"] == job_file.read_text()
    assert secret["metadata"]["ownerReferences"][0]["uid"] == "the DaskJob"
    assert daskjob["metadata"]["ownerReferences"][0]["uid"] == "the Job"
    check_builtin(owner)
    assert owner["spec"]["ttlSecondsAfterFinished"] == 0
    assert f"delete job {owner['metadata']['name']}" in done.out
    driver = check_command(daskjob["spec"]["job"]["spec"]["containers"][0]["command"])
    assert (driver.command, driver.scheduler[:6]) == ("update", "tls://")


def test_a_daskjob_whose_secret_is_refused_is_deleted(job, tmp_path, headlines, kubectl_calls, monkeypatch):
    monkeypatch.setenv("KUBECTL_REFUSES", "Secret")
    done = headlines("submit", "--job", job.write(tmp_path / "job.toml", "s3://news/in", "s3://news/out", **KUBERNETES))
    assert (done.status, "forbidden" in done.err) == (2, True)
    assert "delete" in kubectl_calls()[-1][0]


def test_the_keeper_ends_once_the_driver_or_the_cluster_is_gone(monkeypatch):
    monkeypatch.setattr(keeper, "_SECONDS_BETWEEN_LOOKS", 1)
    monkeypatch.setattr(keeper, "_SECONDS_TO_READ_THE_LOG", 0)
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp://", "n_workers": 0}
    with LocalCluster(**options) as cluster, ThreadPoolExecutor() as pool, monkeypatch.context() as patch:
        patch.setattr(keeper, "_SECONDS_TO_READ_THE_LOG", 30)
        with Client(address := cluster.scheduler_address, set_as_default=False):
            kept = pool.submit(keeper.keep, address, 0)
            services.wait_until(lambda: kept.done() or len(cluster.scheduler.get_events("all")) > 5)
            assert not kept.done()
        kept.result(20)
    keeper.keep(address, 3600)


@pytest.mark.slow
@pytest.mark.parametrize("bucket", ["minio"], indirect=True)
def test_the_commands_of_a_daskjobs_pods_do_the_job(job, bucket, tmp_path, headlines, kubectl_calls):
    job_file = job.write(tmp_path / "job.toml", job.upload(bucket), f"{bucket}/out", **KUBERNETES)
    headlines("submit", "--job", job_file)
    _, (_, daskjob), (_, secret) = kubectl_calls()
    for name, content in secret["stringData"].items():
        (tmp_path / name).write_text(content)
    text = json.dumps(daskjob["spec"])
    here = {"/etc/headlines": str(tmp_path), "$(POD_IP)": "127.0.0.1", "8786": str(services.free_port())}
    for there, local in (here | {f"{daskjob['metadata']['name']}-scheduler": "127.0.0.1"}).items():
        text = text.replace(there, local)
    spec = json.loads(text)

    def start(pod):
        container = pod["spec"]["containers"][0]
        variables = {variable["name"]: variable.get("value", "") for variable in container["env"]}
        return services.running(container["command"], env=os.environ | variables | {"PATH": str(services.BIN)})

    cluster = spec["cluster"]["spec"]
    with start(spec["job"]) as driver, start(cluster["worker"]), start(cluster["scheduler"]):
        assert driver.wait(300) == 0
    job.assert_gave(f"{bucket}/out")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('inputs = "a.csv"', 'must name its "inputs" and its "out"'),
        ('inputs = "a.csv"\nout = "b"\nclustres = 3', "Did you mean"),
        ('inputs = "a.csv"\nout = "b"\ncluster = 3', 'the number of clusters is "clusters"'),
        ('inputs = "a.csv"\nout = "b"\nworkers = 3\n[cluster]\nkind = "slurm"', "overrides [cluster]"),
        ('inputs = "a.csv"\nout = "b"\n[cluster]\nkind = "slurm"', "sbatch is not on PATH"),
        ('inputs = "a.csv"\nout = "s3://b"\n[cluster]\nkind = "kubernetes"\nimage = "c"', "pods cannot see"),
    ],
)
def test_mistakes_show_before_submission(tmp_path, headlines, monkeypatch, text, message):
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "job.toml").write_text(text)
    done = headlines("submit", "--job", tmp_path / "job.toml")
    assert (done.status, message in done.err) == (2, True), done.err


def test_a_rendered_batch_job_keeps_values_plain(tmp_path, headlines):
    job_file = tmp_path / "it's $(a) job; b.toml"
    job_file.write_text((DEPLOY / "slurm/job.toml").read_text() + 'account = "a b `c`"')
    sbatch, _, script, _ = headlines("submit", "--job", job_file, "--dry-run").out.splitlines()
    assert "--account=a b `c`" in shlex.split(sbatch)
    assert shlex.split(script)[-3:] == ["run", "--job", str(job_file)]


@needs("docker-compose")
def test_the_compose_stack_is_valid_and_publishes_only_on_loopback():
    command = ["docker-compose", "-f", DEPLOY / "compose.yaml", "--profile", "job", "config", "--format", "json"]
    done = subprocess.run(command, env=os.environ | {"STORE_PASSWORD": "a"}, capture_output=True, check=True)
    stack = json.loads(done.stdout)["services"]
    assert {port["host_ip"] for service in stack.values() for port in service.get("ports", [])} == {"127.0.0.1"}
    check_command(stack["driver"]["command"])


def test_the_image_is_not_root_and_copies_what_exists():
    dockerfile = (DEPLOY / "Dockerfile").read_text()
    assert re.findall("(?m)^USER (.*)", dockerfile) == ["10001"]
    allowed = (DEPLOY / "Dockerfile.dockerignore").read_text().split()
    for paths in re.findall(r"(?m)^COPY (?!--)(.*) \S+$", dockerfile):
        assert all((ROOT / path).exists() and f"!{path}" in allowed for path in paths.split())


@pytest.mark.parametrize("bucket", ["minio"], indirect=True)
def test_the_policy_allows_the_job_and_no_more(job, bucket, monkeypatch):
    s3fs.S3FileSystem().mkdir("news")
    news = Folder.at("s3://news")
    news.write_bytes("incoming/first.csv", job.first.read_bytes())
    news.write_bytes("private.csv", job.first.read_bytes())
    policy = json.loads((DEPLOY / "s3-policy.json").read_text())
    (kms,) = [statement for statement in policy["Statement"] if "kms:Decrypt" in statement["Action"]]
    policy["Statement"].remove(kms)  # MinIO does not know AWS's keys
    policy = json.dumps(policy)
    role = {"RoleArn": "arn:aws:iam::000000000000:role/job", "RoleSessionName": "job", "Policy": policy}
    keys = boto3.Session().client("sts", endpoint_url=os.environ["AWS_ENDPOINT_URL"]).assume_role(**role)["Credentials"]
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", keys["AccessKeyId"])
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", keys["SecretAccessKey"])
    monkeypatch.setenv("AWS_SESSION_TOKEN", keys["SessionToken"])

    for seed in (0, 1):
        job.run("s3://news/results", "s3://news/incoming/", only="ngrams", seed=seed)
    assert prune(news / "results", 1).commits == [1]
    assert not job.litter("s3://news/results")
    with newsstand.serving() as site:
        site.pages["/a"] = newsstand.rss([newsstand.item(1)])
        mining.collect(to="s3://news/inbox", feeds=[f"{site.url}/a", f"{site.url}/dead"])
    job.run("s3://news/results", ["s3://news/incoming/", "s3://news/inbox"], only="ngrams").brief(
        to="s3://news/results/brief.html"
    )
    assert b"/dead failed" in news.read_bytes("results/brief.html")
    for inputs, out in [
        ("s3://news/private.csv", "s3://news/results2"),
        ("s3://news/incoming", "s3://news/incoming/out"),
    ]:
        with pytest.raises(mining.InputError, match="permission denied"):
            job.run(out, inputs, only="ngrams")
