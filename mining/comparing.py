"""Which settings give better clusters? Each variant is run with several seeds on one sample."""

from __future__ import annotations

import logging
import os
import shlex
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from dask.base import is_dask_collection
from numpy.typing import NDArray
from scipy.stats import ttest_ind
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from mining.algorithms.kmeans.sizes import default_k
from mining.analyses.clusters import ClusterSettings
from mining.errors import InputError
from mining.ingest.plan import plan_run
from mining.pipeline import carry_out
from mining.settings import Settings, field_name, flag
from mining.settings.text import TextSettings
from mining.sources import find_sources, read
from mining.store.folder import Folder

logger = logging.getLogger(__name__)

Variants = Sequence[str | Mapping[str, Any]] | Mapping[str, str | Mapping[str, Any]]
"""Each is settings, or text such as "stemmer=lemma tf=log"; a mapping gives them names."""

VARIABLE = [name for name in TextSettings.model_fields if name != "ngrams"]
VARIABLE += ["clusters", "restarts", "duplicates", "model", "embed_rows"]
MOST_SEEDS = 100
LARGEST_SAMPLE = 500_000
_ROUNDING_NOISE = 1e-10
_SWEEP_MEASURES = ["k", "wcss", "silhouette", "within", "between", "ratio", "npmi", "largest_share"]


@dataclass(frozen=True)
class Comparison:
    rows: int  # in the sample
    runs: pd.DataFrame  # variant, seed, and a column for each measure
    summary: pd.DataFrame  # variant, measure, mean, std
    tests: pd.DataFrame  # measure, variant, other, difference, t, p_value


def compare(
    inputs: Sequence[Any],
    variants: Variants,
    given: Mapping[str, Any],
    *,
    label_column: str | None,
    seeds: int,
    sample: int,
) -> Comparison:
    if not (2 <= seeds <= MOST_SEEDS and 2 <= sample <= LARGEST_SAMPLE):
        raise InputError(f"--seeds goes from 2 to {MOST_SEEDS}, and --sample from 2 to {LARGEST_SAMPLE:,}.")
    changes = _named(variants)
    settings = {name: ClusterSettings.of(given, changed) for name, changed in changes.items()}
    common = Settings.of(given, {"keep": label_column or ()})
    texts, labels = _draw_sample(inputs, common, sample)

    runs, stabilities = [], []
    for name, variant in settings.items():
        logger.info("variant: %s", name)
        k = variant.clusters or (labels.nunique() if label_column else default_k(texts.nunique()))
        found = []
        for seed in range(common.seed, common.seed + seeds):
            clusters, measures = _run(texts, variant, k, seed)
            runs.append({"variant": name, "seed": seed} | measures | _agreement(labels, clusters))
            found.append(clusters)
        stabilities += [(name, "stability", adjusted_rand_score(*pair)) for pair in combinations(found, 2)]

    values = pd.DataFrame(runs).drop(columns="seed").melt("variant", var_name="measure").astype({"value": float})
    with_stability = pd.concat([values, pd.DataFrame(stabilities, columns=values.columns)])
    summary = with_stability.groupby(["variant", "measure"], sort=False)["value"].agg(["mean", "std"])
    return Comparison(len(texts), pd.DataFrame(runs), summary.reset_index(), _welch_tests(values))


def _named(variants: Variants) -> dict[str, Mapping[str, Any]]:
    if isinstance(variants, Mapping):
        named = {name: _changes(variant) for name, variant in variants.items()}
    else:
        listed = map(_changes, [variants] if isinstance(variants, str) else variants)
        named = {" ".join(f"{key}={value}" for key, value in each.items()) or "default": each for each in listed}
    if len(named) < 2:
        raise InputError("Give two or more different variants, such as --variant default --variant stemmer=lemma.")
    return named


def _changes(variant: str | Mapping[str, Any]) -> Mapping[str, Any]:
    if isinstance(variant, str):
        try:
            variant = dict(entry.split("=", 1) for entry in shlex.split(variant) if entry != "default")
        except ValueError:
            raise InputError(f'--variant {variant}: write `default`, or pairs such as "stemmer=none tf=log".') from None
    for key in variant:
        if field_name(key) not in VARIABLE:
            allowed = ", ".join(flag(name).removeprefix("--") for name in VARIABLE)
            raise InputError(f'A variant cannot set "{key}". Choose from {allowed}.')
    return variant


def _draw_sample(inputs: Sequence[Any], settings: Settings, size: int) -> tuple[pd.Series, pd.Series]:
    """Texts drawn evenly from all inputs in one reading, and the kept column's values where they are not blank."""
    if not inputs:
        raise InputError("No input. Name a file, folder, glob or URL, or list `inputs` in the job file.")
    random, rejected = np.random.default_rng(settings.seed), 0
    drawn, tickets = None, np.empty(0)
    for source in find_sources(inputs, settings, out=os.devnull):  # nothing is published
        frame: Any = source.frame
        in_memory = replace(source, frame=frame.compute()) if is_dask_collection(frame) else source
        for batch in read(in_memory, settings):
            rows = batch.rows.select(["text", *settings.keep])
            rows = rows if drawn is None else pa.concat_tables([drawn, rows])
            tickets = np.append(tickets, random.random(len(batch.rows)))
            lowest = np.sort(np.argsort(tickets)[:size])
            drawn, tickets, rejected = rows.take(lowest), tickets[lowest], rejected + len(batch.rejects)
    if not drawn:
        raise InputError("The inputs have no rows with text to compare on.")
    if rejected:
        logger.warning("%s records could not be read, and are left out.", f"{rejected:,}")
    labels = drawn[settings.keep[0]].to_pandas().replace("", None).dropna() if settings.keep else pd.Series()
    if settings.keep and labels.nunique() < 2:
        column = settings.keep[0].rstrip("_")  # "source" is kept as "source_"
        raise InputError(f"--label-column {column}: the sample has fewer than two different labels in it.")
    return drawn["text"].to_pandas(), labels


def _run(texts: pd.Series, variant: Settings, k: int | str, seed: int) -> tuple[NDArray[np.int32], dict[str, float]]:
    """Each text's cluster and the measures, from the job itself. A range of one value makes it measure that k."""
    settings = variant.model_dump(include=set(VARIABLE)) | {"clusters": k if isinstance(k, str) else f"{k}..{k}"}
    settings |= {"seed": seed, "only": "clusters", "report": False, "workers": 0}
    with tempfile.TemporaryDirectory(prefix="headlines-") as out:
        snapshot = carry_out(plan_run([texts.to_frame("text")], Folder.at(out), settings)).snapshot
        if "cluster_sweep" not in snapshot.manifest.tables:
            raise InputError("A variant leaves no text with a usable term. Loosen its stop words or limits on terms.")
        clusters = np.asarray(snapshot.table("documents", ["cluster"])["cluster"])
        chosen = next(row for row in snapshot.table("cluster_sweep").to_pylist() if row["chosen"])
    unassigned = float(np.mean(clusters < 0))
    return clusters, {name: chosen[name] for name in _SWEEP_MEASURES} | {"unassigned_share": unassigned}


def _agreement(labels: pd.Series, clusters: NDArray[np.int32]) -> dict[str, float]:
    measures = {"nmi": normalized_mutual_info_score, "ari": adjusted_rand_score} if len(labels) else {}
    return {name: measure(labels, clusters[labels.index]) for name, measure in measures.items()}


def _welch_tests(values: pd.DataFrame) -> pd.DataFrame:
    """Each pair of variants on each measure. Where neither varies from seed to seed there is nothing to test."""
    tests = []
    for measure, of_measure in values.groupby("measure", sort=False):
        for (variant, first), (other, second) in combinations(of_measure.groupby("variant", sort=False)["value"], 2):
            t = p_value = np.nan
            if max(first.std(), second.std()) > _ROUNDING_NOISE:
                with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # one side may be constant
                    t, p_value = ttest_ind(first, second, equal_var=False)
            tests.append((measure, variant, other, first.mean() - second.mean(), t, p_value))
    return pd.DataFrame(tests, columns=["measure", "variant", "other", "difference", "t", "p_value"])
