"""Where the benchmark keeps its files, which programs it races, and how it starts them."""
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Optional, Sequence, Union

ROOT = Path(__file__).resolve().parents[2]
Command = Sequence[Union[str, Path]]


class Skipped(Exception):
    """Something that a measurement needs is not on this machine."""


class Failed(Exception):
    """A command failed, or gave a wrong result."""


def require(program: str) -> str:
    path = shutil.which(program)
    if not path:
        raise Skipped(f"{program} is not installed")
    return os.path.abspath(path)


def progress(text: str) -> None:
    print(f"bench: {text}", file=sys.stderr, flush=True)


@dataclass(frozen=True)
class Setting:
    build: Path
    data: Path  # recordings and the programs in them, kept between runs
    scratch: Path  # the home folder; emptied before each timed run, so nobody finds a cache
    perfs: Sequence[str]  # the first records; a race is against the fastest
    samply: str
    python: str  # the interpreter to record; empty to look for one
    runs: int
    scale: float
    baseline: Optional[Path]  # the programs of another build of pd
    cache: Optional[Path] = None  # PD_CACHE_DIR

    def environment(self) -> dict[str, str]:
        """None of the user's: it would end up in recordings, and could point to caches."""
        return {"PATH": f"{self.build / 'bin'}:{os.environ['PATH']}", "HOME": str(self.scratch),
                "TMPDIR": str(self.scratch), "LC_ALL": "C.UTF-8", "PERF_CONFIG": os.devnull,
                "PD_CACHE_DIR": str(self.cache or "")}

    def run(self, command: Command) -> str:
        """Return the output of a command that must succeed."""
        done = subprocess.run(command, env=self.environment(), cwd=self.scratch, text=True,
                              errors="replace", stdin=subprocess.DEVNULL, capture_output=True)
        if done.returncode:
            raise Failed(f"{Path(command[0]).name} exited with {done.returncode}: "
                         f"{done.stderr.strip()[-300:]}")
        return done.stdout

    def debug_file(self, binary: Union[str, Path]) -> Path:
        """Where a package would install the binary's debug file."""
        found = re.search(r"Build ID: (\w\w)(\w+)", self.run([require("readelf"), "-n", binary]))
        name = f"{found[1]}/{found[2]}" if found else "none"
        return Path(f"/usr/lib/debug/.build-id/{name}.debug")
