"""Tests of the installed package. The program on the PATH is the reference."""

import concurrent.futures
import gc
import json
import multiprocessing
import os
import pickle
import signal
import subprocess
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import mbsoup
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

ROOT = Path(__file__).resolve().parents[2]
SMALL = {"soup.particles": 48, "time.frames": 300, "experiment.stages": "blanket"}


@pytest.fixture(autouse=True)
def enter_scratch_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_program(*arguments, settings=None):
    options = [f"--set={key}={value}" for key, value in (settings or {}).items()]
    command = ["mbsoup", *map(str, arguments), *options, "--json"]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def run_small(seed):
    return mbsoup.run(seed=seed, settings=SMALL)


def test_whole_experiment_equals_the_program():
    settings = {"soup.noise": 0.1, "soup.particles": 64}
    result = mbsoup.run("lantern", seed=7, settings=settings)
    assert os.listdir() == []
    assert "lantern" in mbsoup.list_presets()
    assert result.to_dict() == run_program(
        "run", "lantern", "--seed=7", "--out=a", settings=settings
    )
    assert result.decoding.heldout_r == result.to_dict()["decoding"]["heldout_r"]
    assert result.positions.shape == (2049, 64, 2)
    stored = mbsoup.analyze("a", settings={"experiment.stages": "blanket"})
    assert stored.blanket == result.blanket
    np.testing.assert_array_equal(stored.positions, result.positions)


def test_output_directory_is_not_overwritten_by_default():
    mbsoup.run(settings=SMALL, out="a")
    assert {"run.h5", "result.json", "report.html"} <= set(os.listdir("a"))
    with pytest.raises(mbsoup.InputError):
        mbsoup.run(seed=2, settings=SMALL, out="a")
    assert mbsoup.run(seed=2, settings=SMALL, out="a", overwrite=True).seed == 2


def test_tables_figures_and_summary():
    result = run_small(1)
    assert result.to_frame("roles").role.value_counts()["internal"] == 8
    assert result.to_frame().set_index("measure").value["blanket.edges"] == result.blanket.edges
    trajectory = result.to_frame("trajectory")
    assert list(trajectory) == ["frame", "particle", "x", "y", "q1", "q2", "q3"]
    assert trajectory.y.iloc[-1] == result.positions[-1, -1, 1]
    assert result.figures["soup"].png.startswith(b"\x89PNG")
    assert "&lt;html" in result._repr_html_()
    assert "Blanket" in repr(result)
    with pytest.raises(AttributeError, match="blanket"):
        _ = result.blankett
    with pytest.raises(ValueError, match="read-only"):
        result.arrays["blanket.roles"][0] = 1


def test_soup_steps_as_the_experiment_does():
    soup = mbsoup.Soup(seed=3, settings=SMALL)
    positions = soup.positions
    soup.step(299)
    soup.step()
    assert soup.frame == 300
    np.testing.assert_array_equal(positions.astype(np.float32), run_small(3).positions[-1])


def test_edits_lesions_and_copies():
    soup = mbsoup.Soup("lantern", settings={"soup.particles": 32})
    soup.step(100)
    twin, lesioned, moved = soup.copy(), soup.copy(), pickle.loads(pickle.dumps(soup))
    lesioned.lesion(range(16))
    moved.positions[0] = (40, 0)
    for each in (soup, twin, lesioned, moved):
        each.step(2)
    np.testing.assert_array_equal(twin.states, soup.states)
    assert not np.array_equal(lesioned.states, soup.states)
    assert 35 < moved.positions[0, 0] < 40
    moved.states[0, 0] = np.nan
    with pytest.raises(mbsoup.InputError):
        moved.step()


def test_model_as_a_string():
    model = """
        [soup]
        particles = 4
        boundary = periodic
        density = 0.1
        [model]
        decay = 1
        state c ~ 1
        dp/dt = [0, 0]
        dc/dt = -decay * c
    """
    soup = mbsoup.Soup(model, settings={"model.decay": 2, "time.frame": 0.01})
    soup.step(100)
    np.testing.assert_allclose(soup.states, np.exp(-2), rtol=0.01)
    with pytest.raises(mbsoup.InputError, match=r"^model\.ini.*decai"):
        mbsoup.Soup(model.replace("-decay", "-decai"))


def test_arrays_outlive_their_owners():
    soup, result = mbsoup.Soup(), run_small(1)
    views = soup.positions[::2], result.positions[-1], result.arrays["blanket.scores"]
    expected = [view.copy() for view in views]
    del soup, result
    gc.collect()
    others = [run_small(2), mbsoup.Soup(seed=2)]
    for view, values in zip(views, expected, strict=True):
        np.testing.assert_array_equal(view, values)
    assert len(others) == 2


def test_every_form_of_a_directed_graph():
    path = ROOT / "examples/data/chest-clinic.csv"
    settings = {"blanket.internal": 1}
    expected = run_program("blanket", path, settings=settings)["blanket"]
    edges = pd.read_csv(path)
    graph = nx.DiGraph(list(edges.itertuples(index=False, name=None)))
    matrix = nx.to_numpy_array(graph)
    for source, options in [
        (path, {}),
        (edges, {}),
        (graph, {}),
        (list(graph.edges), {}),
        (nx.to_pandas_adjacency(graph), {"layout": "source-rows"}),
        (matrix, {"layout": "source-rows", "names": graph}),
        (matrix.T, {"layout": "target-rows", "names": graph}),
        (scipy.sparse.csc_array(matrix), {"layout": "source-rows", "names": graph}),
    ]:
        assert mbsoup.partition(source, settings=settings, **options).blanket == expected
    with pytest.raises(mbsoup.InputError, match="orientation"):
        mbsoup.partition(matrix)


def test_undirected_graphs_use_the_neighbours_rule():
    chain = nx.path_graph(7)
    for source in (chain, nx.to_numpy_array(chain)):
        roles = mbsoup.partition(source, internal=[3]).roles
        assert {node for node, role in roles.items() if role != "external"} == {2, 3, 4}


def test_decoding_arrays_and_frames():
    random = np.random.default_rng(1)
    inside, noise = random.normal(size=(2, 600, 2))
    assert mbsoup.decode(inside, inside @ [[1, 1], [0, 1]] + noise).decoding.heldout_r > 0.6
    clock = np.cumsum(random.uniform(0.9, 1.1, 600))
    tables = [pd.DataFrame({"time": clock, "a": values[:, 0]}) for values in (inside, noise)]
    assert abs(mbsoup.decode(*tables).decoding.heldout_r) < 0.2
    paths = [ROOT / f"examples/data/us-{name}.csv" for name in ("people", "spending")]
    result = mbsoup.decode(*map(pd.read_csv, paths))
    assert result.to_dict() == run_program("decode", *paths)
    assert result.figures


def test_discovery_and_the_test_of_a_partition():
    random = np.random.default_rng(1)
    series = random.normal(size=(4000, 5))
    for t in range(1, len(series)):
        series[t] += 0.7 * series[t - 1] + 0.2 * np.append(0, series[t - 1, :-1])
    table = pd.DataFrame(series, columns=list("abcde"))
    expected = {("a", "b"), ("b", "c"), ("c", "d"), ("d", "e")}
    for result in (
        mbsoup.discover(table),
        mbsoup.discover(series[:2000], series[2000:], names="abcde"),
    ):
        assert set(map(tuple, result.graph.edges)) >= expected
    leaky = dict(a="sensory", b="internal", c="external", d="external", e="external")
    assert mbsoup.discover(series, names="abcde", roles=leaky).independence.p < 0.01


def test_tracks_as_an_array_or_a_frame():
    run = run_small(1)
    settings = {"tracks.range": 1, "experiment.stages": "blanket"}
    from_array = mbsoup.analyze(run.positions, settings=settings)
    from_frame = mbsoup.analyze(run.to_frame("trajectory").astype(float), settings=settings)
    assert from_array.blanket.internal == from_frame.blanket.internal
    np.testing.assert_array_equal(from_array.positions, run.positions)


def test_sweep_rows_equal_single_runs():
    settings = SMALL | {"sweep.seeds": "1..2", "vary.soup.noise": np.array([0.5, 1])}
    del settings["experiment.stages"]
    result = mbsoup.sweep("[sweep]\nstages = blanket\n", settings=settings, out="sweep")
    rows = result.to_frame().set_index(["soup.noise", "seed"])
    assert len(rows) == 4
    assert rows.loc[(1, 2), "blanket.eigenvalue"] == run_small(2).blanket.eigenvalue
    assert result.figures


def test_agents_and_pymdp_arrays():
    result = mbsoup.run_agent("reaching")
    assert result.to_dict() == run_program("agent", "reaching", "--out=a")
    assert len(result.to_frame("traces").query("trace == 'hand'")) == result.arrays["hand"].size
    path = ROOT / "runs/models/pymdp-tmaze.json"
    model = json.loads(path.read_text())
    for key in "ABD":
        factors = np.empty(len(model[key]), object)
        factors[:] = [np.array(factor) for factor in model[key]]
        model[key] = factors
    assert mbsoup.run_agent(model).agent == mbsoup.run_agent(path).agent
    assert mbsoup.run_agent(SimpleNamespace(**{key: model[key] for key in "ABD"})).figures


@pytest.mark.parametrize(
    "call",
    [
        lambda: mbsoup.run("no-such-preset"),
        lambda: mbsoup.run("a\0b"),
        lambda: mbsoup.run(None),
        lambda: mbsoup.run(seed=-1),
        lambda: mbsoup.run(seed=1.5),
        lambda: mbsoup.run(out=7),
        lambda: mbsoup.run(settings=["soup.noise=1"]),
        lambda: mbsoup.run(settings={"soup.nois": 1}),
        lambda: mbsoup.run(settings={"soup.noise": None}),
        lambda: mbsoup.Soup().step(-1),
        lambda: mbsoup.Soup().lesion([128]),
        lambda: mbsoup.Soup().lesion([0.5]),
        lambda: mbsoup.analyze(np.zeros((3, 4))),
        lambda: mbsoup.analyze(np.zeros((3, 4, 5))),
        lambda: mbsoup.analyze(np.zeros((3, 4, 2)), states=np.zeros((2, 4, 1))),
        lambda: mbsoup.analyze(np.full((3, 4, 2), np.inf)),
        lambda: mbsoup.analyze(np.zeros((3, 4, 2)), names="abc"),
        lambda: mbsoup.partition(np.zeros((3, 4))),
        lambda: mbsoup.partition(np.full((3, 3), np.nan)),
        lambda: mbsoup.partition(np.eye(3, dtype=complex)),
        lambda: mbsoup.partition(nx.Graph()),
        lambda: mbsoup.partition(nx.path_graph(3), internal=["x"]),
        lambda: mbsoup.partition(nx.path_graph(3), internal=[1]).positions,
        lambda: mbsoup.decode(np.zeros((0, 2)), np.zeros((0, 2))),
        lambda: mbsoup.decode([["a"]], [["b"]]),
        lambda: mbsoup.discover(),
        lambda: mbsoup.discover(np.zeros((9, 2)), np.zeros((9, 3))),
        lambda: mbsoup.discover(np.full((500, 3), np.nan)),
        lambda: mbsoup.discover(np.eye(3), roles={"0": "inside"}),
        lambda: mbsoup.sweep("[sweep]\nseeds = x\n"),
        lambda: mbsoup.run_agent({"A": [[1]]}),
        lambda: mbsoup.run_agent(3),
    ],
)
def test_bad_input_raises(call):
    with pytest.raises((mbsoup.InputError, TypeError)):
        call()


def test_divergence_has_its_own_exception():
    with pytest.raises(mbsoup.DivergenceError, match=r"time\.substeps"):
        mbsoup.run(settings={"time.substeps": 1, "time.frame": 1})


def test_interrupt_stops_a_call_that_released_the_gil():
    def interrupt_when_running(task, fraction):
        if task == "simulating" and fraction > 0 and not sent:
            sent.append(threading.Timer(0, os.kill, (os.getpid(), signal.SIGINT)))
            sent[0].start()
            time.sleep(60)

    sent = []
    soup = mbsoup.Soup()
    with pytest.raises(KeyboardInterrupt):
        soup.step(10**9, progress=interrupt_when_running)
    frame = soup.frame
    soup.step()
    assert 0 < frame == soup.frame - 1


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", ["threads", "fork", "spawn"])
def test_concurrency(method):
    settings = SMALL | {"experiment.stages": "lesion", "lesion.frames": 16}
    expected = mbsoup.run(seed=2, settings=settings)  # starts the thread pool before any fork
    pool = (
        concurrent.futures.ThreadPoolExecutor(2)
        if method == "threads"
        else concurrent.futures.ProcessPoolExecutor(2, multiprocessing.get_context(method))
    )
    with pool:
        futures = [pool.submit(mbsoup.run, seed=seed, settings=settings) for seed in (1, 2)]
        result = futures[1].result(timeout=120)
    assert result.to_dict() == expected.to_dict()
    np.testing.assert_array_equal(result.positions, expected.positions)
