"""A race counts only if both sides found the same samples."""
import json
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from measure import Pipeline, output_of
from system import Failed, Setting

HOTTEST = 5


@dataclass(frozen=True)
class Totals:
    samples: int
    period: int
    symbols: Optional[Counter[str]]  # samples by name, where the output gives them


def plain(symbol: str) -> str:
    """One name for glibc's aliases of a function, among which perf may choose another than we."""
    return re.sub(r"^(__GI_)?_*(libc_)?|@.*", "", symbol)


def of_rows(rows: list[tuple[str, str, str]]) -> Totals:
    symbols: Counter[str] = Counter()
    for samples, _, symbol in rows:
        symbols[symbol if symbol.endswith("@plt") else plain(symbol)] += int(samples)
    return Totals(sum(symbols.values()), sum(int(period) for _, period, _ in rows), symbols)


def of_perf(setting: Setting, perf: str, recording: Path) -> Totals:
    text = setting.run([perf, "report", "-i", recording, "--stdio", "--no-inline", "--no-children",
                        "-g", "none", "--sort", "sym", "--fields", "sample,period,sym"])
    return of_rows(re.findall(r"^ *(\d+) +(\d+) +\[.\] (.*?) *$", text, re.MULTILINE))


def table_rows(text: str) -> list[dict[str, str]]:
    lines = [line.split("\t") for line in text.split("\n") if line]
    columns = next(line[1:] for line in lines if line[0] == "#columns")
    return [dict(zip(columns, line)) for line in lines if not line[0].startswith("#")]


def of_pipeline(setting: Setting, stages: Pipeline) -> Totals:
    """Add up the rows or samples that the raced pipeline writes, not what it says their sum is."""
    if "--speedscope" in stages[-1]:
        weights = [weight for profile in json.loads(output_of(setting, stages))["profiles"]
                   for weight in profile["weights"]]
        return Totals(len(weights), sum(weights), None)
    if stages[0][0] == "pd-report":
        rows = map(json.loads, output_of(setting, [[*stages[0], "--json"]]).splitlines())
        return of_rows([(row["samples"], row["period"], row["sym"]) for row in rows])
    tabular = stages[:-1] if stages[-1][0] == "pd-format" else stages
    return of_rows([(row["samples"], row["period"], row["sym"])
                    for row in table_rows(output_of(setting, tabular))
                    if row.get("depth", "0") == "0"])


def check(ours: Totals, theirs: Totals, hottest_too: bool) -> None:
    if (ours.samples, ours.period) != (theirs.samples, theirs.period):
        raise Failed(f"we count {ours.samples} samples and a period of {ours.period}, "
                     f"perf {theirs.samples} and {theirs.period}")
    if not hottest_too or ours.symbols is None or theirs.symbols is None:
        return
    named = [row for row in theirs.symbols.most_common() if not row[0].startswith("0x")]
    for symbol, samples in named[:HOTTEST]:
        if ours.symbols[symbol] != samples:
            raise Failed(f"we count {ours.symbols[symbol]} samples in {symbol}, perf {samples}")
