"""Checks that other people's readers find, in a folder's exports, the state that mbsoup wrote."""

import sys
from pathlib import Path

import ase.io
import h5py
import MDAnalysis
import numpy as np
from numpy.testing import assert_array_equal


def compare(folder: Path) -> None:
    state = np.loadtxt(folder / "state.csv", delimiter=",", skiprows=1, dtype=np.float32)
    position, velocity, chemistry = state[:, 0:2], state[:, 2:4], state[:, 4:7]

    with h5py.File(folder / "run.h5") as run:
        assert list(run["h5md"].attrs["version"]) == [1, 1]
        frames = run["parameters"].attrs["time.frames"] + 1
        periodic = run["parameters"].attrs["soup.boundary"] == b"periodic"
        assert_array_equal(run["particles/soup/chemistry/step"], np.arange(frames))
        assert_array_equal(run["particles/soup/position/value"][-1, :, :2], position)
        assert_array_equal(run["particles/soup/chemistry/value"][-1], chemistry)
        assert run["influences/count"][:].sum() == len(run["influences/pairs"]) > 0

    soup = MDAnalysis.Universe.empty(len(state))
    soup.load_new(str(folder / "run.h5"), format="H5MD", convert_units=False)
    last = soup.trajectory[-1]
    assert len(soup.trajectory) == frames
    assert (last.dimensions is not None) == periodic
    assert_array_equal(last.positions[:, :2], position)
    assert_array_equal(last.velocities[:, :2], velocity)

    pictures = ase.io.read(folder / "run.xyz", index=":")
    assert len(pictures) == frames
    assert list(pictures[-1].pbc) == [periodic, periodic, False]
    assert_array_equal(pictures[-1].positions[:, :2].astype(np.float32), position)
    assert_array_equal(pictures[-1].arrays["chemistry"].astype(np.float32), chemistry)


if __name__ == "__main__":
    compare(Path(sys.argv[1]))
