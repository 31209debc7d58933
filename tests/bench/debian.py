"""Programs from Debian's packages, unpacked among the recordings. Nothing is installed, so this
needs no privileges."""
import os
import shlex
import subprocess
import tempfile
from pathlib import Path
from typing import Callable, Sequence

from system import Setting, Skipped, progress, require

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
Fetch = Callable[[Path], None]  # downloads packages into a folder


def apt(folder: Path, *words: str) -> str:
    """In the user's environment, which may name a proxy."""
    done = subprocess.run([require("apt-get"), "-qq", "-o", "Debug::NoLocking=1",
                           "-o", f"Dir::Cache={folder}", "-o", f"Dir::Cache::Archives={folder}",
                           *words], cwd=folder, text=True, capture_output=True)
    if done.returncode:
        raise Skipped(f"apt-get exited with {done.returncode}: {done.stderr.strip()[-300:]}")
    return done.stdout


def with_dependencies(package: str) -> Sequence[str]:
    return ["install", "-y", "--download-only", "--no-install-recommends", package]


def unpacked(setting: Setting, name: str, fetch: Fetch) -> Path:
    root = setting.data / "programs" / name
    if not root.exists():
        progress(f"downloading {name}")
        root.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=root.parent) as temporary:
            folder = Path(temporary)
            fetch(folder)
            for package in folder.glob("*.deb"):
                setting.run([require("dpkg"), "-x", package, folder / "root"])
            (folder / "root").rename(root)
    return root


def library_path(root: Path) -> str:
    folders = ("lib/*-linux-*", "usr/lib/*-linux-*", "usr/lib/*-linux-*/ceph")
    return ":".join(str(path) for folder in folders for path in root.glob(folder))


def osdmaptool(setting: Setting) -> Sequence[str]:
    """The command that runs Ceph's osdmaptool, from this system's release."""
    def fetch(folder: Path) -> None:
        apt(folder, *with_dependencies("librados2"))
        apt(folder, "download", "librados2", "librados2-dbg", "ceph-base", "ceph-base-dbg")

    root = unpacked(setting, "ceph", fetch)
    program = root / "usr/bin/osdmaptool"
    for binary in [program, *root.glob("usr/lib/*/ceph/libceph-common.so.*")]:
        # Debian's .gnu_debuglink is this file's name, and profilers seek it beside the binary.
        debug = root / setting.debug_file(binary).relative_to("/")
        if not debug.exists():
            raise Skipped(f"Ceph's packages have no debug file for {binary.name}")
        if not (binary.parent / debug.name).exists():
            os.link(debug, binary.parent / debug.name)
    return [require("env"), f"LD_LIBRARY_PATH={library_path(root)}", str(program)]


def unstable_perf(setting: Setting) -> str:
    """A script that runs the perf of Debian unstable, with that release's loader and libraries."""
    def fetch(folder: Path) -> None:
        mirrors = apt(folder, "indextargets", "--format", "$(REPO_URI)", "Origin: Debian",
                      "Label: Debian").split()
        if not mirrors:
            raise Skipped("apt knows no mirror of Debian")
        (folder / "sources.list").write_text(f"deb [signed-by={KEYRING}] {mirrors[0]} sid main\n")
        (folder / "lists").mkdir()
        (folder / "status").touch()
        empty_system = [f"-oDir::Etc::SourceList={folder}/sources.list", "-oDir::Etc::SourceParts=-",
                        f"-oDir::State::Lists={folder}/lists", f"-oDir::State::Status={folder}/status"]
        apt(folder, *empty_system, "update")
        apt(folder, *empty_system, *with_dependencies("linux-perf"))

    root = unpacked(setting, "perf-unstable", fetch)
    words = [str(next(root.glob("usr/lib/*-linux-*/ld-linux*"))), "--library-path",
             library_path(root), str(root / "usr/bin/perf")]
    script = root / "perf"
    script.write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
    script.chmod(0o755)
    return str(script)
