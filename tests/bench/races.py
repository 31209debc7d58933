"""The whole pipeline against perf report and samply."""
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

import totals
from measure import Measurement, Pipeline, pipeline, side_by_side
from report import Report
from system import Setting, require
from workloads import recording

SAMPLES = "pd-decode {} | pd-unwind | pd-symbolize"
GRAPH = "pd-aggregate --sort sym --children -g | pd-format"
REPORT = "perf report -i {} --stdio --sort sym"


@dataclass(frozen=True)
class Race:
    ours: str
    peer: str
    mean_target: float
    each_target: float


RACES = {
    "graph": Race(f"{SAMPLES} --no-inline | {GRAPH}", f"{REPORT} --no-inline", 15, 6),
    "inlines": Race(f"{SAMPLES} | {GRAPH}", f"{REPORT} --inline", 15, 6),
    "flat": Race("pd-decode {} | pd-symbolize --no-inline | pd-aggregate --sort sym",
                 f"{REPORT} --no-inline --no-children -g none", 1.5, 1),
    "samply": Race(f"{SAMPLES} --no-inline | pd-format --speedscope",
                   "samply import --save-only {}", 4, 2),
}


def with_program(program: str, command: Pipeline) -> Pipeline:
    return [[require(program), *command[0][1:]]]


def peaks_shown(measured: Measurement) -> str:
    return ", ".join(f"{name.removeprefix('pd-')} {peak:.0f}"
                     for name, peak in measured.peaks.items())


def compare(setting: Setting, report: Report, name: str, ours: Pipeline,
            peers: Sequence[Pipeline], target: float) -> tuple[float, Measurement]:
    """Print a row for ours against the fastest peer; return the ratio and our measurement."""
    own, *others = side_by_side(setting, [ours, *peers])
    peer = min(others, key=lambda other: other.seconds)
    ratio = peer.seconds / own.seconds
    report.row(name, f"{own.seconds:.3f}", f"{peer.seconds:.3f}", f"{ratio:.1f}x",
               remark=f"{report.at_least(ratio, target):<11} {peaks_shown(own)}; {peaks_shown(peer)}")
    return ratio, own


def comparison_heading(report: Report) -> None:
    report.row("", "ours (s)", "peer (s)", "ratio", remark=f"{'target':<11} peak resident MB")


def run(setting: Setting, report: Report, name: str, workloads: Sequence[str],
        perf_totals: dict[Path, totals.Totals]) -> None:
    race = RACES[name]
    report.heading(name, "ours: " + race.ours.format("F"), "peer: " + race.peer.format("F"))
    programs = [require(setting.samply)] if name == "samply" else setting.perfs
    comparison_heading(report)
    ratios, fullest = [], 0.0
    for workload in workloads:
        with report.attempt(workload):
            path = recording(setting, workload)
            ours = pipeline(race.ours, path)
            if path not in perf_totals:
                perf_totals[path] = totals.of_perf(setting, require(setting.perfs[0]), path)
            totals.check(totals.of_pipeline(setting, ours), perf_totals[path], workload == "stress")
            peers = [with_program(program, pipeline(race.peer, path)) for program in programs]
            ratio, own = compare(setting, report, workload, ours, peers, race.each_target)
            ratios.append(ratio)
            fullest = max(fullest, max(own.peaks.values()) / (256 if workload == "cxx-fp" else 128))
    if not ratios:
        return
    mean = statistics.geometric_mean(ratios)
    report.row("geometric mean", "", "", f"{mean:.1f}x",
               remark=f"{report.at_least(mean, race.mean_target)}, over {len(ratios)} of 5 workloads")
    report.row("largest stage", "", "", f"{fullest:.0%}",
               remark=report.judged(fullest <= 1, "its limit: 128 MB, or 256 MB on cxx-fp"))
    report.row("totals", remark=f"samples and period equal perf's in the {len(ratios)} timed")
