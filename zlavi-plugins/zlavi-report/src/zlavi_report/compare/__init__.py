"""The paper's analyses of saved runs. None of them needs a model."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import zlavi
from zlavi_report.compare import complementarity, pictures, results
from zlavi_report.compare.datasets import Dataset, gather
from zlavi_report.compare.table import Comparison, Table

_PAPERS_CONTROL = "simcse"


def analyse(runs: Mapping[str, zlavi.Result], control: str | None = None) -> Comparison:
    """Every table that these named runs hold the scores for."""
    datasets = gather(runs)
    language = {one.name for dataset in datasets for run in dataset.runs for one in run.language}
    if control and control not in language:
        held = ", ".join(sorted(language)) or "none"
        raise zlavi.InputError(f"No run has the language scorer {control!r}. They have: {held}.")
    tables: list[Table] = []
    gains: list[Table] = []
    pools: list[pictures.RunPictures] = []
    for dataset in datasets:
        tables += results.runs(dataset), results.scorers(dataset), results.imagination(dataset)
        gains.append(complementarity.gain(dataset, control or _PAPERS_CONTROL))
        tables += gains[-1], *complementarity.overlaps(dataset), *map(results.words, dataset.runs)
        for pool in pictures.pools(dataset):
            pools.append(pool)
            tables += pictures.ablation(dataset, pool), pictures.curve(pool)
    tables += complementarity.mean_gain(gains), pictures.shares(pools)
    return Comparison([table for table in tables if table.rows], list(_notes(datasets)))


def _notes(datasets: Sequence[Dataset]) -> Iterator[str]:
    tasks = Counter(dataset.runs[0].result.config.task for dataset in datasets)
    for task in (task for task, count in tasks.items() if count > 1):
        yield f"The runs of {task} differ in rows or gold labels. Only those that agree are paired."
    for run in (run for dataset in datasets for run in dataset.runs):
        result = run.result
        gaps = [
            f"{name} skipped {skipped['rows']:,} of {result.items:,} rows"
            f" ({skipped['options']:,} options in all)"
            for name, skipped in result.skipped.items()
            if skipped["options"]
        ]
        if gaps:
            note = f"In {run.name}, {', '.join(gaps)}. A scorer is measured only on what it saw."
            if result.config.settings.on_demand:
                note += " On demand, those are the hard rows: --no-on-demand gives a complete run."
            yield note
