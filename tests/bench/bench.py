"""make bench [BENCH='PART...'] [SETTING=VALUE...]

Parts, all but `record` by default:
  graph inlines flat samply   the pipeline against its peers, checking that totals equal perf's
  scaling                     ten times the samples (on cxx)
  engines                     libunwind without and with its cache, libdw, ours (on stress and cxx)
  branches                    branch history and block diff against perf 6.12
  symbolize                   pd-symbolize against llvm-symbolizer and addr2line
  record                      only make the recordings

Settings:
  WORKLOADS      some of: stress cxx python gcc cxx-fp
  RUNS           timed runs of each side, of which the median is shown (5)
  SCALE          length of the recordings (1); 0.1 gives a quick look
  PERF           one perf or several; the first records, and each race is against the fastest
  SAMPLY         samply 0.13.1
  BENCH_PYTHON   the interpreter to record, which should have debug info
  BENCH_DATA     where recordings are kept and reused (build/bench); they take about 4 GB

The exit status is 1 if a command failed or a total differed. A missed target is only shown.
"""
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Callable, Collection, NoReturn, Sequence

import branches
import engines
import races
import scaling
from measure import empty_scratch
from report import Report
from system import ROOT, Failed, Setting
from totals import Totals
from workloads import WORKLOADS, recording


def misuse(text: str) -> NoReturn:
    print(f"bench: {text}", file=sys.stderr)
    sys.exit(2)


def among(words: Sequence[str], valid: Collection[str], what: str) -> Sequence[str]:
    for word in words:
        if word not in valid:
            misuse(f"unknown {what} '{word}'; choose from {' '.join(valid)}")
    return words


def positive(name: str, default: str, pattern: str) -> float:
    text = os.environ.get(name) or default
    if not re.fullmatch(pattern, text) or not float(text):
        misuse(f"{name} must be a positive number such as {default}, not '{text}'")
    return float(text)


def setting_from_environment() -> Setting:
    build = Path(os.environ.get("PD_BUILD") or ROOT / "build").resolve()
    data = Path(os.environ.get("BENCH_DATA") or build / "bench").resolve()
    return Setting(build=build, data=data, scratch=data / f"scratch.{os.getpid()}",
                   perfs=os.environ.get("PERF", "").split() or ["perf"],
                   samply=os.environ.get("SAMPLY") or "samply",
                   python=os.environ.get("BENCH_PYTHON", ""),
                   runs=int(positive("RUNS", "5", r"\d+")),
                   scale=positive("SCALE", "1", r"\d*\.?\d+"))


def describe_machine(setting: Setting) -> None:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    print(f"{model[1] if model else os.uname().machine}, {os.cpu_count()} cores, "
          f"Linux {os.uname().release}, load {os.getloadavg()[0]:.1f}")
    for path in filter(None, map(shutil.which, [*setting.perfs, setting.samply])):
        print(f"{path}: {setting.run([os.path.abspath(path), '--version']).strip()}")
    print(f"Wall times are medians of {setting.runs} runs, taken in turns, with the files in the "
          f"page cache. Scale {setting.scale:g}.", flush=True)


def record(setting: Setting, report: Report, workloads: Sequence[str]) -> None:
    report.heading("record")
    for workload in workloads:
        with report.attempt(workload):
            path = recording(setting, workload)
            report.row(workload, f"{path.stat().st_size / 1e6:.0f} MB", remark=str(path))


def symbolize(report: Report) -> None:
    report.heading("symbolize")
    status = subprocess.run([ROOT / "tests/bench/symbolize.sh"], cwd=ROOT).returncode
    if status:
        raise Failed(f"symbolize.sh exited with {status}")


def main(words: Sequence[str]) -> int:
    if {"help", "--help"} & set(words):
        print(__doc__, end="")
        return 0
    setting, report = setting_from_environment(), Report()
    chosen = among(os.environ.get("WORKLOADS", "").split(), WORKLOADS, "workload")
    perf_totals: dict[Path, Totals] = {}

    def race(name: str) -> Callable[[], None]:
        return lambda: races.run(setting, report, name, chosen or list(WORKLOADS), perf_totals)

    parts = {
        **{name: race(name) for name in races.RACES},
        "scaling": lambda: scaling.run(setting, report, chosen or ["cxx"]),
        "engines": lambda: engines.run(setting, report, chosen or ["stress", "cxx"]),
        "branches": lambda: branches.run(setting, report),
        "symbolize": lambda: symbolize(report),
        "record": lambda: record(setting, report, chosen or list(WORKLOADS)),
    }
    names = among(words, parts, "part") or [name for name in parts if name != "record"]
    empty_scratch(setting)
    try:
        describe_machine(setting)
        for name in names:
            with report.attempt(name):
                parts[name]()
    finally:
        shutil.rmtree(setting.scratch)
    print(f"\nbench: {report.missed} targets missed, {report.skipped} skipped, {report.failed} failed")
    return 1 if report.failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
