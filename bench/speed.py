"""Times mbsoup beside LAMMPS, in one run. Arguments select sections, as in `models readers`."""

import contextlib
import math
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path

import speed_inputs

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = ROOT / "build/mbsoup"
BENCH = ROOT / "build/bench"
SEED = 777  # not one that the kernel was tuned on
RUN_STEP_COUNT = 32768  # of a "LAMMPS run", which has 128 particles


def run_command(*command: object) -> str:
    arguments = [str(argument) for argument in command]
    return subprocess.run(arguments, check=True, capture_output=True, text=True).stdout


def measure_seconds(*command: object, run_count: int = 1) -> float:
    """Returns the minimum wall time of the whole process, since other load only adds to it."""
    times = []
    for _ in range(run_count):
        start = time.perf_counter()
        run_command(*command)
        times.append(time.perf_counter() - start)
    return min(times)


def measure_seconds_and_bytes(*command: object) -> tuple[float, int]:
    run_command("time", "-o", "usage", "-f", "%e %M", *command)
    seconds, kilobytes = Path("usage").read_text().split()
    return float(seconds), 1024 * int(kilobytes)


@cache
def measure_lammps(particle_count: int) -> float:
    """Returns nanoseconds a particle-step in its last loop: the minimum of three runs."""
    side = round(math.sqrt(particle_count / 2))
    step_count = max(128, 128 * RUN_STEP_COUNT // particle_count)
    command = ["lmp", "-log", "none", "-in", ROOT / "bench/lammps.in"]
    command += ["-var", "nx", side, "-var", "ny", side, "-var", "steps", step_count]
    loops = [float(re.findall(r"Loop time of (\S+)", run_command(*command))[-1]) for _ in range(3)]
    return 1e9 * min(loops) / (2 * side * side * step_count)


def format_settings(*settings: str) -> list[str]:
    return [argument for setting in settings for argument in ("--set", setting)]


def make_simulate_command(
    preset: str, particle_count: int, frame_count: int, *settings: str
) -> list[object]:
    sizes = (f"soup.particles={particle_count}", f"time.frames={frame_count}")
    options = format_settings(*sizes, *settings)
    return [PROGRAM, "simulate", preset, "--seed", SEED, "--threads", 1, *options]


def measure_particle_step(
    preset: str, particle_count: int, frame_count: int, *settings: str, run_count: int = 1
) -> float:
    """Returns nanoseconds a particle-step, for the whole process."""
    setup = (ROOT / f"runs/{preset}.ini").read_text()
    match = re.search(r"^substeps *= *(\d+)", setup, re.MULTILINE)
    step_count = frame_count * (int(match[1]) if match else 16)
    command = make_simulate_command(preset, particle_count, frame_count, *settings)
    return 1e9 * measure_seconds(*command, run_count=run_count) / (particle_count * step_count)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def time_dynamics() -> None:
    print_header("preset", "particles", "frames", "mbsoup", "LAMMPS", "ratio", "target")
    for preset, particle_count, frame_count, target in (
        ("friston2013", 128, 24576, 10),
        ("friston2013-text", 128, 24576, 10),
        ("friston2019", 128, 24576, 10),
        ("lantern", 128, 12288, 5),
        ("huygens", 128, 6144, 5),
        ("archipelago", 2000, 640, 5),
        ("friston2013", 10_000, 512, 10),
    ):
        reference = measure_lammps(particle_count)
        actual = measure_particle_step(preset, particle_count, frame_count, run_count=2)
        sizes = (f"{particle_count:,}", f"{frame_count:,}")
        times = (f"{actual:.1f} ns", f"{reference:.0f} ns", f"{reference / actual:.1f}")
        print_row(f"`{preset}`", *sizes, *times, str(target))


def time_experiments() -> None:
    print_header("work", "measured", "target")
    lammps_seconds = measure_lammps(128) * 128 * RUN_STEP_COUNT / 1e9

    def print_cost(work: str, seconds: float, target: str) -> None:
        print_row(work, f"{seconds:.2f} s, {seconds / lammps_seconds:.1f} LAMMPS runs", target)

    seed_count = 4
    Path("default.ini").write_text(f"[sweep]\nsetup = friston2013\nseeds = 1..{seed_count}\n")
    sweep = measure_seconds(PROGRAM, "sweep", "default.ini", "--threads", 1, "--out", "sweep")
    print_cost("an experiment in a default sweep, one core", sweep / seed_count, "2")
    for preset, target in (("friston2013", ""), ("lantern", "5")):
        command = (PROGRAM, "run", preset, "--threads", 2, "--force", "--out", "run")
        times = [measure_seconds(*command, "--seed", SEED + k) for k in range(3)]
        print_cost(f"`mbsoup run {preset}`, two cores", statistics.median(times), target)
    startup = measure_seconds(*make_simulate_command("friston2013", 128, 1), run_count=20)
    print_row("starting a headless command", f"{1e3 * startup:.1f} ms", "9 ms")


def time_contention() -> None:
    print_header("work", "measured", "target")
    text = subprocess.run([ROOT / "bench/contention"], check=False, capture_output=True).stdout
    one, two = map(int, re.findall(rb"(\d+) ms", text))
    print_row("two threads on a busy machine", f"{two / one:.2f} times the time of one", "1.3")


def time_memory() -> None:
    print_header("work", "time", "peak memory a particle", "target")
    run = (PROGRAM, "run", "--seed", SEED, "--set", "soup.particles=10000", "--out", "run")
    simulate = make_simulate_command("friston2013", 1_000_000, 4)
    for work, particle_count, command, target in (
        ("`mbsoup simulate`, 4 frames", 1_000_000, simulate, ""),
        ("`mbsoup run`", 10_000, run, "50 kB"),
    ):
        seconds, peak = measure_seconds_and_bytes(*command)
        memory = f"{peak / 1e3 / particle_count:.3g} kB"
        print_row(f"{work}, N = {particle_count:,}", f"{seconds:.1f} s", memory, target)


def time_threads() -> None:
    print_header("work", "one core", "two cores")
    text = run_command(BENCH / "dynamics", "friston2013", SEED, 96, 8, 1, 2, "soup.particles=1e5")
    print_row("`friston2013`, N = 100,000", *(f"{float(t):.1f} ns" for t in text.split()[1:]))


def time_models() -> None:
    print_header("model", "N = 500", "N = 10,000", "N = 10,000 in 3-D")
    for path in sorted((ROOT / "runs").glob("*.ini")):
        if "[model]" not in path.read_text():
            continue
        cells = []
        for particle_count, frame_count, *settings in (
            (500, 256),
            (10_000, 16),
            (10_000, 16, "soup.dimensions=3"),
        ):
            try:
                step = measure_particle_step(path.stem, particle_count, frame_count, *settings)
                cells.append(f"{step:.0f} ns")
            except subprocess.CalledProcessError as error:
                if not settings or error.returncode != 2:
                    raise
                cells.append("2-D only")
        print_row(f"`{path.stem}`", *cells)


def time_readers() -> None:
    print_header("input", "50,000 rows", "500,000 rows", "throughput")
    analyze = ("analyze", "--set", "experiment.stages=blanket", "--set", "tracks.range=1")
    for work, command, formats in (
        ("tracks", analyze, speed_inputs.TRACK_FORMATS),
        ("edges", ("blanket", "--undirected"), speed_inputs.GRAPH_FORMATS),
    ):
        for extension, generate_lines in formats.items():
            path = Path(f"{work}.{extension}")
            times = []
            for row_count in (50_000, 500_000):
                path.write_text("\n".join(generate_lines(row_count)) + "\n")
                options = ("--json", "--force", "--out", work)
                times.append(measure_seconds(PROGRAM, *command, path, *options))
            throughput = f"{path.stat().st_size / 1e6 / times[-1]:.0f} MB/s"
            print_row(f"{work}, `.{extension}`", *(f"{t:.2f} s" for t in times), throughput)


def time_window() -> None:
    print_header("scene", "frames a second", "load on one core")
    text = run_command("xvfb-run", "-a", "-s", "-screen 0 3840x2160x24", BENCH / "window")
    pattern = r"(.*?) +(\S+) \w+/s +(\S+) frames/s .* (\S+%) of a core"
    for work, image_rate, frame_rate, load in re.findall(pattern, text):
        print_row(work, f"{min(float(image_rate), float(frame_rate)):.0f}", load)


def time_graphs() -> None:
    print_header("graph", "edges", "time", "peak memory")
    text = run_command(BENCH / "blanket", PROGRAM, 1, 4)
    for shape, size, seconds, peak in re.findall(
        r"(.*?) +(\S+ million) edges +(\S+) s +(\d+)", text
    ):
        print_row(shape, size, f"{seconds} s", f"{int(peak) * 1024 / 1e6:.0f} MB")


def time_commands() -> None:
    print_header("work", "N = 128", "N = 1,280")
    soup = f"huygens --seed {SEED} --set soup.particles={{n}}"
    jobs = {
        "`simulate`, storing the run": f"simulate {soup} --out run{{n}}",
        "`export` as CSV": "export run{n}/run.h5 --out tracks{n}.csv",
        "`analyze` that run, with the report but no new soups": "analyze run{n} "
        "--set decode.null=shifts --set lesion.replicates=0 --out again{n}",
        "`render` an image": f"render {soup} --out image{{n}}.png",
    }
    for work, arguments in jobs.items():
        times = [measure_seconds(PROGRAM, *arguments.format(n=n).split()) for n in (128, 1280)]
        print_row(work, *(f"{seconds:.2f} s" for seconds in times))


DEFAULT_SECTIONS = ("dynamics", "experiments", "contention")
SECTIONS: dict[str, Callable[[], None]] = {
    "dynamics": time_dynamics,
    "experiments": time_experiments,
    "contention": time_contention,
    "memory": time_memory,
    "threads": time_threads,
    "models": time_models,
    "readers": time_readers,
    "commands": time_commands,
    "window": time_window,
    "graphs": time_graphs,
}

if __name__ == "__main__":
    names = sys.argv[1:] or DEFAULT_SECTIONS
    if not SECTIONS.keys() >= set(names):
        sys.exit("The sections are: " + " ".join(SECTIONS))
    for name in names:
        with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
            SECTIONS[name]()
