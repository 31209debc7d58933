"""The recordings. Each is made once, and reused until its folder is deleted."""
import hashlib
import shutil
from pathlib import Path
from typing import Callable

import debian
from system import Command, Failed, Setting, Skipped, progress, require

PROGRAMS = Path(__file__).resolve().parent / "programs"
DWARF = ["--call-graph", "dwarf"]
COMPRESSED = "cxx-z"
# Prints the interpreter, then the file that holds its code.
FIND_PYTHON = """import sys
print(sys.executable)
print(next((line.split(None, 5)[5].strip() for line in open("/proc/self/maps")
            if "/libpython" in line), sys.executable))"""


def compiled(setting: Setting, compiler: str, source: str, *flags: str) -> Path:
    """A program is named after its source and flags, so older recordings keep their binary."""
    path = PROGRAMS / source
    digest = hashlib.sha256(path.read_bytes() + repr(flags).encode()).hexdigest()[:8]
    program = setting.data / "programs" / digest / path.stem
    if not program.exists():
        program.parent.mkdir(parents=True, exist_ok=True)
        setting.run([require(compiler), "-g", *flags, path, "-o", program])
    return program


def templates(setting: Setting) -> Path:
    return compiled(setting, "g++", "templates.cc", "-std=c++17", "-O2", "-pthread",
                    "-fno-omit-frame-pointer")


def python_with_debug_info(setting: Setting) -> str:
    """An optimised build, as people run. The stacks of python3-dbg are nearly twice as deep, which
    costs perf much more than it costs pd."""
    names = [setting.python] if setting.python else ["python3", "/usr/bin/python3"]
    for name in filter(shutil.which, names):
        python, code = setting.run([require(name), "-c", FIND_PYTHON]).splitlines()
        if (setting.python or setting.debug_file(code).exists()
                or ".debug_info" in setting.run([require("readelf"), "-SW", code])):
            return python
    raise Skipped("there is no Python with debug info; install python3-dbg, or set BENCH_PYTHON")


def stress(setting: Setting, scale: float) -> Command:
    return [*DWARF, "--", require("stress"), "--cpu", "2", "--io", "2", "--vm", "2",
            "--timeout", f"{max(1, round(10 * scale))}s"]


def cxx(setting: Setting, scale: float) -> Command:
    return [*DWARF, "--", templates(setting), str(2.65 * scale)]


def python(setting: Setting, scale: float) -> Command:
    return [*DWARF, "--", python_with_debug_info(setting), "-I", "-B",
            PROGRAMS / "parse_library.py", str(8 * scale)]


def gcc(setting: Setting, scale: float) -> Command:
    loop = 'for ((i = 0; i < $1; i++)); do "$2" -O1 -c "$3" -o compiled.o || exit; done'
    return [*DWARF, "--", require("bash"), "-c", loop, "loop", str(max(1, round(300 * scale))),
            require("gcc"), PROGRAMS / "compiled.c"]


def cxx_fp(setting: Setting, scale: float) -> Command:
    return ["-g", "-F", "25000", "--", templates(setting), str(7.3 * scale)]


def ceph(setting: Setting, scale: float) -> Command:
    osdmaptool = debian.osdmaptool(setting)
    setting.run([*osdmaptool, "--createsimple", "300", "--with-default-pool", "--clobber", "osdmap"])
    return [*DWARF, "--", *osdmaptool, "osdmap", "--mark-up-in", "--test-map-pgs",
            "--pg-num", str(max(1, round(200_000 * scale)))]


def cxx_z(setting: Setting, scale: float) -> Command:
    return ["-z", *DWARF, "--", templates(setting), str(8 * scale)]


WORKLOADS: dict[str, Callable[[Setting, float], Command]] = {
    "stress": stress, "cxx": cxx, "python": python, "gcc": gcc, "cxx-fp": cxx_fp, "ceph": ceph,
    COMPRESSED: cxx_z}


def kept(setting: Setting, name: str, scale: float, command: Callable[[Path], Command]) -> Path:
    """The recording of that name; if there is none yet, `command` writes it to a given path."""
    path = setting.data / (f"{name}.data" if scale == 1 else f"{name}-x{scale:g}.data")
    if not path.exists():
        partial = path.with_suffix(".partial")
        partial.unlink(missing_ok=True)
        words = command(partial)
        progress(f"recording {path.name}")
        try:
            setting.run(words)
        except Failed as why:
            raise Failed(f"cannot record {name}: {why}") from None
        partial.rename(path)
    return path


def recording(setting: Setting, name: str, times: int = 1) -> Path:
    scale = setting.scale * times
    return kept(setting, name, scale, lambda path: [
        require(setting.perfs[0]), "record", "-N", "-e", "cpu-clock", "-o", path,
        *WORKLOADS[name](setting, scale)])
