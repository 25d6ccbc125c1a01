"""From a history's changes to alarms: which are confirmed, which stand, and what caused them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from offloadbench.history import changes
from offloadbench.history.changes import Change
from offloadbench.history.series import History, Moment, Series
from offloadbench.store.night import Acceptance

REGRESSION, IMPROVEMENT = "regression", "improvement"
CHANGE = "change"
# How `git describe` marks a checkout with uncommitted changes.
DIRTY = "-dirty"
# Later points may move a change's date by as many.
_REDATED_POINTS = 3
_MACHINE_FACTS = ("kernel", "openssl", "openssl_built", "governor", "cpu", "cpus", "node")
# A fact's name -> its old and new value.
Differences = dict[str, tuple[str, str]]


@dataclass(frozen=True)
class Alarm:
    series: Series
    # CHANGE, or the kind of the series' lapse.
    kind: str
    verdict: str
    first: Moment
    # The last moment that was surely before it, and the first that was surely after.
    span: tuple[Moment | None, Moment]
    change: Change | None = None
    reason: str | None = None
    # The index of the moment at which it was known for sure. None for a mere suspect.
    raised: int | None = None
    # Whether a later change has brought the old level back.
    undone: bool = False
    acceptance: Acceptance | None = None

    @property
    def stands(self) -> bool:
        open_regression = self.verdict == REGRESSION and not self.undone and not self.acceptance
        return open_regression and self.raised is not None

    @property
    def commits(self) -> str | None:
        """The commits that may have caused it, as a git range."""
        old, new = (
            each and each.commit and each.commit.removesuffix(DIRTY)[:12] for each in self.span
        )
        return f"{old}..{new}" if old and new and old != new else None

    @property
    def differences(self) -> Differences:
        old, new = self.span
        if old is None:
            return {}
        before, after = _facts(self.series, old), _facts(self.series, new)
        shared = (name for name in before if name in after)
        return {name: (before[name], after[name]) for name in shared if before[name] != after[name]}


def _facts(series: Series, moment: Moment) -> dict[str, str]:
    # A simulation does not depend on the machine that it is for.
    machine = {} if series.exact else moment.machines.get(series.machine or "", {})
    facts = {name: str(machine[name]) for name in _MACHINE_FACTS if name in machine}
    for label in filter(moment.artefacts.__contains__, series.artefacts):
        facts[label.partition(":")[0]] = moment.artefacts[label][:12]
    return facts


def judge(history: History) -> list[Alarm]:
    """Every change and lapse, in order of series and time. Suspects are among them."""
    accepted: dict[str, list[Acceptance]] = defaultdict(list)
    for acceptance in history.acceptances:
        accepted[acceptance.series].append(acceptance)
    alarms: list[Alarm] = []
    for name in sorted(history.series):
        series = history.series[name]
        alarms += _change_alarms(history, series, accepted[name])
        if series.lapse:
            first = history.moments[series.lapse.moment]
            good = history.moments[series.moments[-1]] if series.moments else None
            matching = (each for each in accepted[name] if each.time == first.time)
            alarms.append(
                Alarm(
                    *(series, series.lapse.kind, REGRESSION, first, (good, first)),
                    reason=series.lapse.reason,
                    raised=series.lapse.moment,
                    acceptance=next(matching, None),
                )
            )
    return alarms


def _change_alarms(history: History, series: Series, accepted: list[Acceptance]) -> Iterator[Alarm]:
    values, least = np.asarray(series.values), 0 if series.exact else history.least_change
    if series.exact:
        found = changes.exact_changes(values)
    else:
        found = changes.find_changes(values, least, _confirmed_regressions(history, series))

    def moment(point: int) -> Moment:
        return history.moments[series.moments[point]]

    def is_worse(level: float, than: float, by: float = least) -> bool:
        percent = changes.percent_change(than, level)
        return (-percent if series.higher_is_better else percent) > by

    def acceptance_of(change: Change) -> Acceptance | None:
        reach = 0 if series.exact else _REDATED_POINTS
        near = range(max(0, change.start - reach), min(len(values), change.start + reach + 1))
        times = {moment(point).time for point in near}
        for each in accepted:
            if (
                each.time in times
                and each.level is not None
                and not is_worse(change.after, each.level)
            ):
                return each
        return None

    for index, change in enumerate(found):
        worse = is_worse(change.after, change.before, by=0)
        yield Alarm(
            series,
            CHANGE,
            REGRESSION if worse else IMPROVEMENT,
            first=moment(change.start),
            span=(moment(change.window[0] - 1), moment(change.window[1])),
            change=change,
            raised=_confirmation(history, series, change),
            undone=worse and any(not is_worse(c.after, change.before) for c in found[index + 1 :]),
            acceptance=acceptance_of(change),
        )


def _confirmed_regressions(history: History, series: Series) -> list[int]:
    """The points whose nights raised one."""
    worse = -1 if series.higher_is_better else 1
    nights = (history.moments[index].night for index in series.moments)
    return [
        point
        for point, night in enumerate(nights)
        if night and worse * night.confirmed.get(series.name, 0) > 0
    ]


def _confirmation(history: History, series: Series, change: Change) -> int | None:
    """Only a night has a confirming pass, and an exact change needs none."""
    if series.exact or not history.last_night:
        return series.moments[change.start]
    for index in series.moments[change.start : change.end]:
        night = history.moments[index].night
        if night and night.confirmed.get(series.name, 0) * change.percent > 0:
            return index
    return None


def suspects(history: History, alarms: Iterable[Alarm]) -> list[Alarm]:
    """The changes that measuring again now could confirm."""
    tonight = len(history.moments) - 1
    return [
        alarm
        for alarm in alarms
        if alarm.raised is None
        and alarm.change
        and alarm.series.moments[alarm.change.end - 1] == tonight
    ]


def is_confirmed(history: History, suspect: Alarm, again: float) -> bool:
    assert suspect.change
    noisy = sum(not series.exact for series in history.series.values())
    values = np.asarray(suspect.series.values)
    return changes.confirms(values, suspect.change, again, history.least_change, noisy)


def news(history: History, alarms: Iterable[Alarm]) -> list[Alarm]:
    """What was raised since the last night whose news was delivered."""
    told = [i for i, each in enumerate(history.moments[:-1]) if not each.night or each.night.told]
    since = told[-1] if told else -1
    return [a for a in alarms if a.raised is not None and a.raised > since and not a.acceptance]


def by_cause(alarms: Iterable[Alarm]) -> list[list[Alarm]]:
    """Groups, with regressions before improvements, and then the newest and the largest first."""
    groups: dict[object, list[Alarm]] = defaultdict(list)
    for alarm in alarms:
        groups[alarm.verdict, _cause(alarm)].append(alarm)
    for group in groups.values():
        group.sort(key=lambda alarm: -abs(alarm.change.percent) if alarm.change else -math.inf)
    newest = sorted(groups.values(), key=lambda group: group[0].first.time, reverse=True)
    return sorted(newest, key=lambda group: group[0].verdict != REGRESSION)


def _cause(alarm: Alarm) -> object:
    if alarm.kind != CHANGE:
        return alarm.first.run, alarm.reason
    differences = alarm.differences
    # One upgrade is one cause on every machine, and on whichever night it shows.
    if upgrades := [(name, differences[name]) for name in _MACHINE_FACTS if name in differences]:
        return tuple(upgrades)
    # One commit gives each architecture and design another hash, so only the kinds count.
    if differences or alarm.series.exact:
        return alarm.first.time, tuple(differences)
    return alarm.first.time, alarm.series.machine
