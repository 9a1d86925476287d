"""Runs the example notebooks."""

from pathlib import Path

import nbclient
import nbformat
import pytest


@pytest.mark.parametrize("name", ["experiment", "model"])
def test_notebook_runs_and_shows_a_figure(name, tmp_path):
    notebook = nbformat.read(Path(__file__).parents[1] / f"notebooks/{name}.ipynb", 4)
    nbclient.execute(notebook, cwd=tmp_path, timeout=300)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
