"""compile_library.py SECONDS: compile the standard library in memory, for that much CPU time."""
import itertools
import marshal
import sys
import sysconfig
import time
import warnings
from pathlib import Path


def main(seconds: float) -> None:
    warnings.simplefilter("ignore")
    library = Path(sysconfig.get_path("stdlib"))
    # The library's own tests hold files that are wrong on purpose.
    sources = sorted(path for path in library.rglob("*.py")
                     if not {"test", "tests", "site-packages"} & set(path.relative_to(library).parts))
    for path in itertools.cycle(sources):
        marshal.dumps(compile(path.read_bytes(), path, "exec"))
        if time.process_time() >= seconds:
            return


main(float(sys.argv[1]))
