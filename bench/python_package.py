"""Times the installed Python package against the C library, and checks for memory growth.

Run it in an environment that has the package, after building with -DMBSOUP_BENCH=ON.
"""

import resource
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import mbsoup

BENCH = Path(__file__).resolve().parent.parent / "build/bench"
SEED = 777


def measure_seconds(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def compare_with_library(preset: str) -> None:
    library, package = [], []
    for _ in range(3):
        library.append(float(subprocess.check_output([BENCH / "experiment", preset, str(SEED)])))
        package.append(measure_seconds(lambda: mbsoup.run(preset, seed=SEED, progress=False)))
    ratio = min(package) / min(library)
    print(f"run({preset!r}): {min(package):.3f} s against {min(library):.3f} s in C; {ratio:.3f}")


def measure_growth(label: str, function: Callable[[], object]) -> None:
    peaks = []
    for call_count in (1000, 10000):
        seconds = sum(measure_seconds(function) for _ in range(call_count)) / call_count
        peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    print(f"{label}: {1e6 * seconds:.0f} us a call; {peaks[1] - peaks[0]} kB more after 10,000")


if __name__ == "__main__":
    compare_with_library("friston2013")
    small = {"soup.particles": 16, "time.frames": 4, "experiment.stages": "blanket"}
    measure_growth("a small run", lambda: mbsoup.run(settings=small).positions)
    measure_growth("Soup.step()", mbsoup.Soup().step)
