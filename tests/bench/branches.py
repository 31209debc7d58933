"""Branch history and the block diff against perf, on recordings with modelled cycles."""
from pathlib import Path

import peers
import totals
from measure import Substituted, output_of, pipeline
from races import Ratios, compare, comparison_heading
from report import Report
from system import Failed, Setting, Skipped
from workloads import compiled, kept

SAMPLES = "pd-decode {} | pd-symbolize"
HISTORY = f"{SAMPLES} | pd-aggregate --branch-history"
PERF_HISTORY = "perf report -i {} --stdio --branch-history --no-children"
DIFF = "pd-blockdiff {} {} | pd-format"
PERF_DIFF = "perf diff -c cycles {} {}"
COUNT = 100_000
TARGET = Ratios(15, 15)


def capable_perfs(setting: Setting) -> list[str]:
    found = [perf for perf in setting.perfs if peers.version(setting, perf) >= [6, 12]]
    if not found:
        raise Skipped("name perf 6.12 or later in PERF; 6.1 crashes on branches that carry cycles")
    return found


def branch_recording(setting: Setting, name: str, samples: int, *model: str) -> Path:
    return kept(setting, name, setting.scale, lambda path: [
        setting.build / "tests/recorder", "-o", path, "-b", "32", "-g", "-c", "200", "--jitter",
        "100", "--noise", "3", "--samples", str(samples), *model,
        compiled(setting, "gcc", "branchy.c", "-O2")])


def run(setting: Setting, report: Report) -> None:
    samples = max(1, round(COUNT * setting.scale))
    report.heading(f"branches: {samples} samples of 32",
                   f"history: {HISTORY.format('F')} | pd-format",
                   f"   peer: {PERF_HISTORY.format('F')}",
                   "   diff: " + DIFF.format(*(f"<({SAMPLES.format(f)})" for f in ("OLD", "NEW"))),
                   f"   peer: {PERF_DIFF.format('OLD', 'NEW')}")
    perfs = capable_perfs(setting)
    old = branch_recording(setting, "branches-old", samples)
    new = branch_recording(setting, "branches-new", samples, "--seed", "2", "--divide-cost", "40")
    comparison_heading(report)
    with report.attempt("history"):
        rows = totals.table_rows(output_of(setting, pipeline(HISTORY, old)))
        counted = sum(int(row["samples"]) for row in rows if row["depth"] == "0")
        if counted != samples:
            raise Failed(f"the history holds {counted} of {samples} samples")
        compare(setting, report, "history", pipeline(f"{HISTORY} | pd-format", old),
                perfs, pipeline(PERF_HISTORY, old), TARGET)
    with report.attempt("diff"):
        sides = [Substituted(pipeline(SAMPLES, path)) for path in (old, new)]
        compare(setting, report, "diff", pipeline(DIFF, *sides),
                perfs, pipeline(PERF_DIFF, old, new), TARGET)
