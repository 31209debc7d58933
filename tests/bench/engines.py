"""The experiment of 2014, when caching made perf's libunwind 2.1 times as fast, and libdw was 5
times as fast again."""
import re
import statistics
from typing import Sequence

from measure import Measurement, pipeline, side_by_side
from report import Report
from system import Failed, Setting
from workloads import recording

ENGINES = {
    "libunwind": "--engine libunwind --cache none",
    "libunwind, cache": "--engine libunwind --cache global",
    "libdw": "--engine libdw",
    "fast": "--engine fast",
}


def statistic(measured: Measurement, name: str) -> float:
    found = [re.search(rf"^{name}\t([\d.]+)$", text, re.MULTILINE) for text in measured.messages]
    if not all(found):
        raise Failed(f"pd-unwind --stats gave no {name}")
    return statistics.median(float(match[1]) for match in found if match)


def run(setting: Setting, report: Report, workloads: Sequence[str]) -> None:
    report.heading("engines", "pd-decode F | pd-unwind --stats --engine ENGINE [--cache POLICY]",
                   "The time a frame leaves out reading and writing; gain is over the row above.")
    for workload in workloads:
        with report.attempt(workload):
            path = recording(setting, workload)
            results = side_by_side(setting, [pipeline(f"pd-decode {{}} | pd-unwind --stats {flags}",
                                                      path) for flags in ENGINES.values()])
            times = [statistic(measured, "ns-per-frame") for measured in results]
            report.row(workload, "seconds", "frames", "ns a frame", "gain", "own MB")
            for name, measured, own, above in zip(ENGINES, results, times, [0.0, *times]):
                report.row(f"  {name}", f"{measured.seconds:.3f}",
                           f"{statistic(measured, 'frames'):.0f}", f"{own:.1f}",
                           f"{above / own:.1f}x" if above else "",
                           f"{measured.peaks['pd-unwind']:.0f}")
            lead = min(times[:-1]) / times[-1]
            report.row("  fast, over best", "", "", "", f"{lead:.1f}x", "",
                       remark=report.at_least(lead, 10) if workload == "cxx" else "")
