"""Which of the programs at hand is the one to race."""
import re
import subprocess
from dataclasses import dataclass
from typing import Optional, Sequence

from measure import CutOff, Pipeline, Run, empty_scratch, execute
from system import Failed, Setting, progress, require

# Often enough to see a peer's memory, and too seldom to slow it.
WATCH_SECONDS = 0.02


class NoPeer(Failed):
    """Every program failed at the job."""


@dataclass(frozen=True)
class Peer:
    name: str  # with its version
    stages: Pipeline
    first_run: Run


def version(setting: Setting, program: str) -> list[int]:
    return [int(n) for n in re.findall(r"\d+", setting.run([require(program), "--version"]))[:2]]


def at_its_best(setting: Setting, program: str, command: Pipeline) -> Pipeline:
    """perf 7 finds lines and inlined functions much sooner through libdw, but has to be told to."""
    words = [require(program), *command[0][1:]]
    if {"--inline", "--branch-history"} & set(words):
        usage = subprocess.run([require(program), "report", "-h"], env=setting.environment(),
                               capture_output=True)
        if b"--addr2line-style" in usage.stdout + usage.stderr:
            words += ["--addr2line-style", "libdw"]
    return [words, *command[1:]]


def fastest(setting: Setting, programs: Sequence[str], command: Pipeline) -> Peer:
    """Run the command once with each program, and stop those that pass the best time so far.
    The newest goes first, since an old perf can take many minutes."""
    best: Optional[Peer] = None
    for numbers, program in sorted(((version(setting, p), p) for p in programs), reverse=True):
        stages = at_its_best(setting, program, command)
        empty_scratch(setting)
        try:
            run = execute(setting, stages, watch_every=WATCH_SECONDS,
                          limit=best.first_run.seconds if best else None)
        except CutOff:
            continue
        except Failed as why:
            if len(programs) == 1:
                raise NoPeer(str(why)) from why
            progress(f"{program} is left out of this race: {why}")
            continue
        if not best or run.seconds < best.first_run.seconds:
            best = Peer(f"{command[0][0]} {'.'.join(map(str, numbers))}", stages, run)
    if not best:
        raise NoPeer("there is no peer to race")
    return best
