"""The whole pipeline against perf report and samply, without a cache and with one."""
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Optional, Sequence

import cache
import inflating
import peers
import totals
from measure import Pipeline, checked_run, in_turns, pipeline
from report import Report
from system import Setting, require
from workloads import COMPRESSED, WORKLOADS, recording

SAMPLES = "pd-decode {} | pd-unwind | pd-symbolize"
GRAPH = "pd-aggregate --sort sym --children -g | pd-format"
REPORT = "perf report -i {} --stdio --sort sym"
FLAT_REPORT = f"{REPORT} --no-inline --no-children -g none"
MOST_MB = 128


class Ratios(NamedTuple):
    """How many times as fast as the peer."""
    cold: float
    warm: float


@dataclass(frozen=True)
class Race:
    ours: str
    peer: str
    mean_target: Ratios
    each_target: Ratios  # for every workload but the compressed one


@dataclass(frozen=True)
class Result:
    ratios: Ratios
    cold_seconds: float
    warm_seconds: float
    peak: float  # megabytes, of the largest stage
    peer: Pipeline  # the fastest


RACES = {
    "graph": Race(f"{SAMPLES} --no-inline | {GRAPH}", f"{REPORT} --no-inline",
                  Ratios(12, 15), Ratios(5, 6)),
    "inlines": Race(f"{SAMPLES} | {GRAPH}", f"{REPORT} --inline", Ratios(20, 32), Ratios(9, 10)),
    "flat": Race("pd-decode --no-callers {} | pd-symbolize --no-inline | pd-aggregate --sort sym",
                 FLAT_REPORT, Ratios(2, 3), Ratios(1.5, 2)),
    "report": Race("pd-report --sort sym {}", FLAT_REPORT, Ratios(2, 3), Ratios(1.5, 2)),
    "first": Race(f"{SAMPLES} | pd-aggregate --sort sym", FLAT_REPORT,
                  Ratios(1.1, 1.5), Ratios(0.5, 1)),
    "samply": Race(f"{SAMPLES} --no-inline | pd-format --speedscope",
                   "samply import --save-only {}", Ratios(5, 7), Ratios(2.5, 3.5)),
}


def comparison_heading(report: Report) -> None:
    report.row("", "cold (s)", "warm (s)", "peer (s)", "cold", "warm",
               remark=f"{'target, cold':<12} {'warm':<12} peak of own MB")


def ratio_row(report: Report, name: str, times: Sequence[str], ratios: Ratios,
              target: Optional[Ratios], remark: str) -> None:
    verdicts = map(report.at_least, ratios, target) if target else ["", ""]
    report.row(name, *times, *(f"{ratio:.{1 if ratio >= 10 else 2}f}x" for ratio in ratios),
               remark=" ".join([*(f"{verdict:<12}" for verdict in verdicts), remark]))


def compare(setting: Setting, report: Report, name: str, ours: Pipeline, programs: Sequence[str],
            theirs: Pipeline, target: Optional[Ratios]) -> Result:
    """Print a row for ours against the fastest of the programs."""
    with cache.empty_cache(setting) as cached:
        checked = [checked_run(each, ours) for each in (setting, cached, cached)]
        cache.expect_same(checked[0].digest, [run.digest for run in checked], "with a cache")
        peer = peers.fastest(setting, programs, theirs)
        runs = in_turns(setting, [(setting, ours), (cached, ours), (setting, peer.stages)],
                        peer.first_run)
    cold, warm, other = (statistics.median(run.seconds for run in own) for own in runs)
    peaks = {stage: max(run.peaks[stage] for run in checked) for stage in checked[0].peaks}
    shown = ", ".join(f"{stage.removeprefix('pd-')} {peak:.0f}" for stage, peak in peaks.items())
    ratios = Ratios(other / cold, other / warm)
    ratio_row(report, name, [f"{seconds:.3f}" for seconds in (cold, warm, other)], ratios, target,
              f"{shown}; {peer.name}: {max(peer.first_run.peaks.values()):.0f}")
    return Result(ratios, cold, warm, max(peaks.values()), peer.stages)


def show_inflating(setting: Setting, report: Report, path: Path, result: Result) -> None:
    alone = inflating.seconds(setting, path)
    report.row("  inflating alone", f"{alone:.3f}",
               remark=f"the pipeline takes {result.cold_seconds / alone:.2f} times that cold, "
                      f"and {result.warm_seconds / alone:.2f} warm")


def summarize(report: Report, race: Race, results: Sequence[Result], possible: int) -> None:
    means = Ratios(*map(statistics.geometric_mean, zip(*(result.ratios for result in results))))
    ratio_row(report, "geometric mean", ["", "", ""], means, race.mean_target,
              f"over {len(results)} of {possible} workloads")
    peak = max(result.peak for result in results)
    report.row("largest stage", f"{peak:.0f} MB",
               remark=report.judged(peak <= MOST_MB, f"at most {MOST_MB} MB"))
    report.row("checked", remark=f"in those {len(results)}, samples and period equal perf's, "
                                 "and the report is the same cold and warm")


def run(setting: Setting, report: Report, name: str, workloads: Sequence[str],
        perf_totals: dict[Path, totals.Totals]) -> None:
    race = RACES[name]
    report.heading(name, "ours: " + race.ours.format("F"), "peer: " + race.peer.format("F"))
    programs = [require(setting.samply)] if name == "samply" else setting.perfs
    # samply cannot read a compressed recording.
    readable = [each for each in WORKLOADS if (name, each) != ("samply", COMPRESSED)]
    comparison_heading(report)
    results = []
    for workload in (each for each in workloads if each in readable):
        with report.attempt(workload):
            path = recording(setting, workload)
            ours = pipeline(race.ours, path)
            if path not in perf_totals:
                perf_totals[path] = totals.of_perf(setting, require(setting.perfs[0]), path)
            totals.check(totals.of_pipeline(setting, ours), perf_totals[path], workload == "stress")
            results.append(compare(setting, report, workload, ours, programs,
                                   pipeline(race.peer, path),
                                   None if workload == COMPRESSED else race.each_target))
            if workload == COMPRESSED:
                show_inflating(setting, report, path, results[-1])
    if results:
        summarize(report, race, results, len(readable))
