"""What the pictures contribute, found by choosing again among the candidates that a run saved."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from statistics import fmean

import numpy as np

import zlavi
from zlavi_report.compare.datasets import Dataset, Run, Voter
from zlavi_report.compare.results import measures
from zlavi_report.compare.table import Cells, Chart, Table, percentage

_COUNTS = (1, 2, 3, 5, 10, 15, 20, 30, 50, 75, 100, 200, 500)
_PLOTTED = ("accuracy", "f1", "spearman", "accuracy with language")


class RunPictures:
    """Every candidate picture of a run."""

    def __init__(self, run: Run, scorer: Voter) -> None:
        """`scorer` is the one that looked at the pictures."""
        self.run, self.scorer = run, scorer
        self.texts = {row: _by_text(run.result.answers[row]) for row in scorer.scores}
        """For each row and each text that it pictured, what each imaginer found."""
        pooled = list(chain.from_iterable(self.texts.values()))
        self.distinct = list({found[0].text: found for found in pooled}.values())
        found = list(chain.from_iterable(self.distinct))
        self.imaginers = list(dict.fromkeys(one.imaginer for one in found))
        self.most_candidates = max((len(one.pictures) for one in found), default=0)
        self.keep = max((sum(map(_kept, found)) for found in self.distinct), default=0)
        """The paper's K."""

    def voter(self, imaginers: Collection[str], candidates: int | None = None) -> Voter:
        """Equation 6, had there been only these imaginers, and only their first candidates."""
        scores: dict[int, list[float | None]] = {}
        for row, texts in self.texts.items():
            width = len(self.scorer.scores[row])
            total, count = np.zeros(width), np.zeros(width)
            for found in texts:
                allowed = [one for one in found if one.imaginer in imaginers]
                if best := self._best(allowed, candidates):
                    options = slice(None) if found[0].option is None else [found[0].option]
                    total[options] += np.mean(best, axis=0)
                    count[options] += 1
            if count.any():
                pairs = zip(total.tolist(), count.tolist(), strict=True)
                scores[row] = [summed / times if times else None for summed, times in pairs]
        return Voter(self.scorer.name, self.scorer.card, scores)

    def _best(
        self, found: Sequence[zlavi.Imagination], candidates: int | None
    ) -> list[list[float]]:
        """The scores of the top K."""
        match = [value for one in found for value in one.match[:candidates]]
        scores = [values for one in found for values in one.scores[:candidates]]
        ranked = sorted(range(len(match)), key=match.__getitem__, reverse=True)
        return [scores[index] for index in ranked[: self.keep]]


def pools(dataset: Dataset) -> Iterator[RunPictures]:
    """The candidates of each run that kept any. Runs with the same pictures count once."""
    for run, voter in dataset.voters.values():
        if voter.card.role == "pictures" and (pool := RunPictures(run, voter)).keep:
            yield pool


def ablation(dataset: Dataset, pool: RunPictures) -> Table:
    """Tables 5 and 11. A run without the control borrows it from a paired run."""
    controls = [
        voter
        for _, voter in dataset.voters.values()
        if voter.card.role == "vision-text" and voter.card.model == pool.scorer.card.model
    ]
    variants: dict[str, Voter] = {}
    if controls:
        variants["no picture"] = max(controls, key=lambda one: one in pool.run.voters)
    variants |= {imaginer: pool.voter([imaginer]) for imaginer in pool.imaginers}
    if len(pool.imaginers) > 1:
        variants["all imaginers"] = pool.voter(pool.imaginers)
    rows = {name: _measured(pool, voter) for name, voter in variants.items()}
    title = f"Pictures by imaginer, mean of the top {pool.keep}"
    chart = Chart("bars", "%", _PLOTTED)
    return Table("ablation", pool.run.name, title, "pictures", rows if len(rows) > 1 else {}, chart)


def curve(pool: RunPictures) -> Table:
    """Figure 6: the metrics as each imaginer offers more candidates."""
    counts = [count for count in _COUNTS if count < pool.most_candidates] + [pool.most_candidates]
    rows = {str(count): _measured(pool, pool.voter(pool.imaginers, count)) for count in counts}
    title = f"Pictures by number of candidates, mean of the top {pool.keep}"
    chart = Chart("lines", "%", _PLOTTED)
    return Table("candidates", pool.run.name, title, "candidates per imaginer", rows, chart)


def shares(all_pools: Sequence[RunPictures]) -> Table:
    """Figure 5: each imaginer's share of the kept pictures, over the distinct pictured texts."""
    rows: dict[str, Cells] = {}
    imaginers: dict[str, None] = {}
    for pool in (pool for pool in all_pools if len(pool.imaginers) > 1):
        kept: Counter[str] = Counter()
        for one in chain.from_iterable(pool.distinct):
            kept[one.imaginer] += _kept(one)
        length = fmean(len(found[0].text.split()) for found in pool.distinct)
        share = {name: percentage(count, kept.total()) for name, count in kept.items()}
        rows[pool.run.name] = {"words per text": length, **share}
        imaginers |= dict.fromkeys(kept)
    chart = Chart("bars", "Share of the kept pictures (%)", tuple(imaginers))
    return Table("share", "", "Each imaginer's share of the top K", "run", rows, chart)


def _measured(pool: RunPictures, voter: Voter) -> Cells:
    run, rows = pool.run, voter.scores.keys() & pool.texts.keys()
    cells = measures(run.alone(voter, rows))
    if rows and run.language:
        fused = run.fuse([*run.language, voter], rows)
        cells["accuracy with language"] = fused.metrics["accuracy"]
    return cells


def _by_text(answer: zlavi.Answer) -> list[list[zlavi.Imagination]]:
    texts: defaultdict[tuple[int | None, str], list[zlavi.Imagination]] = defaultdict(list)
    for found in answer.imagined:
        texts[found.option, found.text].append(found)
    return list(texts.values())


def _kept(found: zlavi.Imagination) -> int:
    return len(found.weight) - found.weight.count(0)
