"""Annotation against perf annotate, from recording to result."""
import re
from collections import Counter
from pathlib import Path
from typing import Optional, Sequence

import totals
from measure import Pipeline, output_of, pipeline
from peers import NoPeer
from races import Ratios, compare, comparison_heading
from report import Report
from system import Failed, Setting, Skipped, require
from workloads import recording

SAMPLES = "pd-decode --no-callers {} | pd-symbolize --code"
ANNOTATE = "pd-aggregate --annotate --dsos {}"
PEER = "perf annotate -i {} --stdio --show-nr-samples --dsos {}"
NAMED = "pd-decode --no-callers {} | pd-symbolize --no-inline | pd-aggregate --sort dso,sym"
TARGET = Ratios(10, 10)


def hottest(setting: Setting, path: Path) -> tuple[str, str]:
    """The binary with the most samples in named functions, and its hottest function in C."""
    rows = [row for row in totals.table_rows(output_of(setting, pipeline(NAMED, path)))
            if "+0x" not in row["sym"] and not row["dso"].startswith("[")]
    samples: Counter[str] = Counter()
    for row in rows:
        samples[row["dso"]] += int(row["samples"])
    for binary, _ in samples.most_common():
        for row in rows:
            if row["dso"] == binary and row["sym"].isidentifier():
                return binary, row["sym"]
    raise Failed("no sampled function has a name")


def check(table: str, listing: str) -> str:
    ours = {int(row["vaddr"], 16): int(row["samples"]) for row in totals.table_rows(table)}
    theirs = {int(address, 16): int(samples) for samples, address in
              re.findall(r"^ +([1-9]\d*) +: +([0-9a-f]+): ", listing, re.MULTILINE)}
    if not theirs:
        raise Failed("perf annotated no sample")
    for address, samples in theirs.items():
        if ours.get(address) != samples:
            raise Failed(f"we count {ours.get(address, 0)} samples at {address:#x}; perf {samples}")
    return f"of {len(ours)} instructions, the {len(theirs)} with samples in perf have the same"


def race(setting: Setting, report: Report, name: str, ours: Pipeline, theirs: Pipeline,
         target: Optional[Ratios]) -> None:
    with report.attempt(name):
        try:
            result = compare(setting, report, name, [*ours, ["pd-format"]], setting.perfs, theirs,
                             target)
        except NoPeer as why:  # perf 6.12 crashes on some functions
            raise Skipped(f"no perf here can annotate this: {why}") from why
        report.row("  checked",
                   remark=check(output_of(setting, ours), output_of(setting, result.peer)))


def race_workload(setting: Setting, report: Report, workload: str) -> None:
    path = recording(setting, workload)
    binary, function = hottest(setting, path)
    files = path, Path(binary)
    # A perf that disassembles by itself shows neither lines nor source, unless objdump is named.
    with_lines = f"{PEER} --objdump {require('objdump')}"
    every = "--top 1000000"
    report.row(workload, remark=f"{function} in {binary}")
    race(setting, report, "  all", pipeline(f"{SAMPLES} | {ANNOTATE} {every}", *files),
         pipeline(with_lines, *files), TARGET)
    race(setting, report, "  one", pipeline(f"{SAMPLES} | {ANNOTATE} -S {function}", *files),
         pipeline(f"{with_lines} {function}", *files), None)
    race(setting, report, "  bare", pipeline(f"{SAMPLES} --no-inline | {ANNOTATE} {every}", *files),
         pipeline(PEER, *files), None)


def run(setting: Setting, report: Report, workloads: Sequence[str]) -> None:
    report.heading("annotate: all sampled functions of a binary, one of them, and all without lines",
                   f"ours: {SAMPLES} | {ANNOTATE} | pd-format".format("F", "BINARY"),
                   f"peer: {PEER}".format("F", "BINARY"))
    comparison_heading(report)
    for workload in workloads:
        with report.attempt(workload):
            race_workload(setting, report, workload)
