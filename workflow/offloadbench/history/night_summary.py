"""How a night went: as Markdown for people, and as JUnit XML for a CI server."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree

from offloadbench.history import words
from offloadbench.history.alarms import Alarm, by_cause, news, suspects
from offloadbench.history.series import History
from offloadbench.history.stored_runs import NOT_REACHED
from offloadbench.report.words import plural

MAX_GROUPS, MAX_EXAMPLES = 10, 5


def _text(text: str) -> str:
    """Markdown that shows `text` as it is."""
    return re.sub(r"[\\`*\[\]<>&|~]|(?<!\w)_|_(?!\w)", r"\\\g<0>", words.printable(text))


def caveats(history: History, alarms: list[Alarm]) -> Iterator[str]:
    """What the verdict does not cover."""
    tonight = history.moments[-1]
    if unreached := sum(states[NOT_REACHED] for states in tonight.tally.values()):
        remedy = " Raise `time` in the lab file, or shorten the study." if tonight.night else ""
        yield f"The run ended before {plural(unreached, 'cell')}.{remedy}"
    if waiting := suspects(history, alarms):
        yield f"Not raised, for lack of confirmation: {plural(len(waiting), 'suspected change')}."
    yield from history.passed_over


def markdown(history: History, alarms: list[Alarm]) -> str:
    new = news(history, alarms)
    seen = set(map(id, new))
    old = [alarm for alarm in alarms if alarm.stands and id(alarm) not in seen]
    lines = [f"# {_text(history.moments[-1].run or '')}: {words.verdict(history, alarms)}"]
    for title, section in (("New", new), ("Still standing", old)):
        groups = by_cause(section)
        lines += ["", f"## {title}"] if groups else []
        for group in groups[:MAX_GROUPS]:
            lines += ["", f"**{_text(words.heading(group))}.** {_text(words.cause(group))}", ""]
            lines += [
                f"- {_text(words.subject(alarm))}: {_text(words.size(alarm))}"
                for alarm in group[:MAX_EXAMPLES]
            ]
            lines += [f"- and {len(group) - MAX_EXAMPLES:,} more"] * (len(group) > MAX_EXAMPLES)
        if len(groups) > MAX_GROUPS:
            lines += ["", f"The dashboard has {plural(len(groups) - MAX_GROUPS, 'more group')}."]
    for caveat in caveats(history, alarms):
        lines += ["", _text(caveat.replace("`", ""))]
    if any(alarm.stands for alarm in alarms):
        lines += ["", "`offloadbench regress` lists them all; `offloadbench accept` accepts one."]
    return "\n".join(lines) + "\n"


def junit(history: History, alarms: list[Alarm]) -> str:
    """One test for each series, which fails while a regression stands in it."""
    standing = {alarm.series.name: alarm for alarm in alarms if alarm.stands}
    tonight = len(history.moments) - 1
    suite = ElementTree.Element("testsuite", name="offloadbench", errors="0")
    for name, series in sorted(history.series.items()):
        case = ElementTree.SubElement(
            suite, "testcase", classname=series.machine or "synthesis", name=name
        )
        if alarm := standing.get(name):
            message = words.printable(f"{words.subject(alarm)}: {words.size(alarm)}")
            failure = ElementTree.SubElement(case, "failure", type=alarm.kind, message=message)
            failure.text = words.printable(f"{words.heading([alarm])}. {words.cause([alarm])}")
        elif tonight not in series.moments[-1:]:
            ElementTree.SubElement(case, "skipped", message="It gave no number tonight.")
    suite.attrib |= {
        "timestamp": history.moments[-1].time.removesuffix("Z"),
        "tests": str(len(suite)),
        "failures": str(len(standing)),
        "skipped": str(len(suite.findall("*/skipped"))),
    }
    root = ElementTree.Element("testsuites")
    root.append(suite)
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode", xml_declaration=False) + "\n"
