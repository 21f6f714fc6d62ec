"""Mark each question, and count them by cluster."""

import pyarrow as pa
import pyarrow.compute as pc

from headline_questions import QuestionSettings
from mining.algorithms.totals import sum_by
from mining.steps import Columns, Corpus, Journal, Partition, Steps, Tables


class Questions(Steps):
    settings: QuestionSettings

    def annotate(self, partition: Partition) -> Columns:
        return {"is_question": pc.ends_with(partition.cleaned, self.settings.question_mark)}

    def tally(self, partition: Partition) -> Tables:
        clusters = partition.column("cluster") if partition.has("cluster") else pa.nulls(len(partition), pa.int32())
        rows = pa.table({"cluster": clusters, "questions": partition.column("is_question")})
        return {"counts": sum_by([rows.filter(partition.counted)], ["cluster"])}

    def merge(self, tallies: list[Tables]) -> Tables:
        return {"counts": sum_by((tally["counts"] for tally in tallies), ["cluster"])}

    def finish(self, tally: Tables, corpus: Corpus, journal: Journal) -> Tables:
        return {"questions": tally["counts"]}
