"""Timing pipelines side by side, and finding each stage's peak memory."""
import hashlib
import os
import re
import shutil
import signal
import statistics
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Optional, Sequence, Union

from system import Failed, Setting

Pipeline = Sequence[Sequence[Union[str, Path, "Substituted"]]]
Process = subprocess.Popen[bytes]

# The kernel keeps no peak of anonymous memory, so it is sampled. A stage gains a few MB at most in
# this time.
WATCH_SECONDS = 0.001
# A rival that has run for this long in all is not run again.
ENOUGH_SECONDS = 8


class CutOff(Exception):
    """A pipeline was stopped at its time limit."""


@dataclass(frozen=True)
class Substituted:
    """An argument that names a pipeline's output, as <(...) does in bash."""
    stages: Pipeline


@dataclass(frozen=True)
class Run:
    seconds: float  # wall time from the first start to the last exit
    messages: str  # the standard error
    peaks: dict[str, float]  # megabytes of anonymous memory by program, if it was watched
    digest: str = ""  # of the output, if it was checked


@dataclass(frozen=True)
class Measurement:
    seconds: float  # wall time, the median of the runs
    peaks: dict[str, float]  # megabytes of anonymous memory, by program
    messages: list[str]  # the standard error of each timed run


def pipeline(text: str, *files: Union[Path, Substituted]) -> Pipeline:
    """Split at spaces and bars. Each {} stands for the next file."""
    rest = iter(files)
    return [[next(rest) if word == "{}" else word for word in stage.split()]
            for stage in text.split(" | ")]


def empty_scratch(setting: Setting) -> None:
    shutil.rmtree(setting.scratch, ignore_errors=True)
    setting.scratch.mkdir(parents=True)


def start(setting: Setting, stages: Pipeline, sink: int, errors: int, processes: list[Process],
          own_group: bool) -> Process:
    """Add the stages to `processes`, and return the last."""
    last: Optional[Process] = None
    for number, stage in enumerate(stages, 1):
        feeds = [last.stdout] if last and last.stdout else []
        source: Union[IO[bytes], int] = feeds[0] if feeds else subprocess.DEVNULL
        words: list[Union[str, Path]] = []
        for word in stage:
            if isinstance(word, Substituted):
                feed = start(setting, word.stages, subprocess.PIPE, errors, processes,
                             own_group).stdout
                assert feed
                feeds.append(feed)
                word = f"/dev/fd/{feed.fileno()}"
            words.append(word)
        last = subprocess.Popen(words, stdin=source, stderr=errors, start_new_session=own_group,
                                stdout=sink if number == len(stages) else subprocess.PIPE,
                                pass_fds=[feed.fileno() for feed in feeds],
                                env=setting.environment(), cwd=setting.scratch)
        processes.append(last)
        for feed in feeds:
            feed.close()
    assert last
    return last


def anonymous_megabytes(process: Process) -> float:
    with suppress(FileNotFoundError, ProcessLookupError):
        found = re.search(rb"RssAnon:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_bytes())
        if found and process.returncode is None:
            return int(found[1]) * 1024 / 1e6
    return 0


def watch(processes: Sequence[Process], peaks: dict[str, float], interval: float,
          over: threading.Event) -> None:
    while True:
        for process in processes:
            assert isinstance(process.args, list)
            name = Path(process.args[0]).name
            peaks[name] = max(peaks.get(name, 0), anonymous_megabytes(process))
        if over.wait(interval):
            return


def stop_groups(processes: Sequence[Process]) -> None:
    """With their children, since perf's addr2line would go on and disturb the next run."""
    for process in processes:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def execute(setting: Setting, stages: Pipeline, output: Optional[Path] = None,
            watch_every: Optional[float] = None, limit: Optional[float] = None) -> Run:
    processes: list[Process] = []
    peaks: dict[str, float] = {}
    over = threading.Event()
    watcher = threading.Thread(target=watch, args=(processes, peaks, watch_every, over))
    timer = threading.Timer(limit or 0, stop_groups, [processes])
    with open(output or os.devnull, "wb") as sink, \
            tempfile.TemporaryFile(dir=setting.scratch) as errors:
        began = time.perf_counter()
        start(setting, stages, sink.fileno(), errors.fileno(), processes, bool(limit))
        try:
            if watch_every:
                watcher.start()
            if limit:
                timer.start()
            statuses = [process.wait() for process in processes]
            seconds = time.perf_counter() - began
        finally:
            over.set()
            timer.cancel()
            if limit:
                stop_groups(processes)
        errors.seek(0)
        messages = errors.read().decode(errors="replace")
    if watch_every:
        watcher.join()
    if limit and seconds >= limit:
        raise CutOff
    if any(statuses):
        raise Failed(f"the stages up to {stages[-1][0]} exited with {statuses}: "
                     f"{messages.strip()[-300:]}")
    return Run(seconds, messages, peaks)


def output_of(setting: Setting, stages: Pipeline) -> str:
    path = setting.scratch / "output"
    execute(setting, stages, path)
    return path.read_text(errors="replace")


def checked_run(setting: Setting, stages: Pipeline) -> Run:
    """A run for its memory and its output, and not for its time. It also fills the page cache."""
    with tempfile.NamedTemporaryFile(dir=setting.scratch) as output:
        run = execute(setting, stages, Path(output.name), WATCH_SECONDS)
        return replace(run, digest=hashlib.sha256(output.read()).hexdigest())


def in_turns(setting: Setting, rivals: Sequence[tuple[Setting, Pipeline]],
             head_start: Optional[Run] = None) -> list[list[Run]]:
    """The timed runs of each rival. `head_start` is one that the last rival has made already."""
    runs: list[list[Run]] = [[] for _ in rivals]
    if head_start:
        runs[-1].append(head_start)
    for _ in range(setting.runs):
        for rival, own in zip(rivals, runs):
            if len(own) < setting.runs and sum(run.seconds for run in own) < ENOUGH_SECONDS:
                empty_scratch(setting)
                own.append(execute(*rival))
    return runs


def side_by_side(setting: Setting, rivals: Sequence[Pipeline]) -> list[Measurement]:
    peaks = [checked_run(setting, rival).peaks for rival in rivals]
    runs = in_turns(setting, [(setting, rival) for rival in rivals])
    return [Measurement(statistics.median(run.seconds for run in own), peak,
                        [run.messages for run in own]) for own, peak in zip(runs, peaks)]
