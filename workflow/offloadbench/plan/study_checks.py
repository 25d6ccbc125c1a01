"""Checks a study's claims and the user's references, before anything is measured."""

from collections.abc import Collection, Iterable
from pathlib import Path

from offloadbench.errors import BadInput
from offloadbench.kinds.algorithms import own_algorithms
from offloadbench.kinds.workloads import UNITS
from offloadbench.names import unknown
from offloadbench.spec.cell import Cell
from offloadbench.spec.lab import Machine
from offloadbench.spec.target import target_names
from offloadbench.store.published import AREA_UNITS, read_published
from offloadbench.study.study import Study


def check_references(cells: Iterable[Cell]) -> None:
    for algorithm in own_algorithms(*{cell.algorithm for cell in cells}):
        algorithm.check_reference()


def check_claims(study: Study, machines: dict[str, Machine], file: Path) -> None:
    def need(what: str, name: str | None, known: Collection[str]) -> None:
        if name is not None and name not in known:
            raise BadInput(f"{file}: {unknown(what, name, known)}")

    targets = dict.fromkeys([*target_names(), *(each.target_name for each in machines.values())])
    for parts in (study.matrix, study.exhibits, study.claims):
        for target in (target for part in parts for target in part.target):
            need("target", target, targets)
    if not (study.paper or study.series or study.exhibits or study.claims):
        return
    uses = [(exhibit.series, exhibit.metric) for exhibit in study.exhibits]
    uses += [([*filter(None, [claim.of, claim.over])], claim.metric) for claim in study.claims]
    for names, metric in uses:
        for name in names:
            need("series", name, study.series)
            need("metric", metric, AREA_UNITS if study.series[name].design else UNITS)
    cited = {name: series.published for name, series in study.series.items() if series.published}
    if not cited and not study.paper:
        return
    published = read_published()
    need("paper", study.paper or "", dict.fromkeys(each.study for each in published))
    for name, wanted_rows in cited.items():
        for column in wanted_rows:
            need("column", column, published[0].printed)
        if not any(each.study == study.paper and each.is_like(wanted_rows) for each in published):
            raise BadInput(
                f"{file}: no figure of {study.paper} is like the series {name}. "
                "Compare its `published` with published.csv."
            )
