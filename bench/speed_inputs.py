"""Generates the lines of synthetic track and graph files of a given row count, for speed.py."""

import random
from collections.abc import Callable, Iterator
from functools import cache, partial

PARTICLE_COUNT = 500
BOX_SIZE = 24


@cache
def sample_frames(row_count: int) -> list[list[tuple[float, float]]]:
    """Returns particles that jitter about random positions."""
    generator = random.Random(1)
    centres = [(generator.uniform(1, 23), generator.uniform(1, 23)) for _ in range(PARTICLE_COUNT)]
    return [
        [(x + generator.random() / 4, y + generator.random() / 4) for x, y in centres]
        for _ in range(row_count // PARTICLE_COUNT)
    ]


def generate_tracks(header: str, frame_header: str, row: str, row_count: int) -> Iterator[str]:
    yield from header.splitlines()
    for frame, positions in enumerate(sample_frames(row_count)):
        yield from frame_header.format(frame=frame).splitlines()
        for index, (x, y) in enumerate(positions, 1):
            yield row.format(frame=frame, id=index, x=round(x, 5), y=round(y, 5))


@cache
def sample_edges(edge_count: int) -> list[tuple[int, int]]:
    generator = random.Random(2)
    nodes = range(1, edge_count // 5 + 1)
    return [(generator.choice(nodes), generator.choice(nodes)) for _ in range(edge_count)]


def generate_graph(header: str, node: str, edge: str, footer: str, count: int) -> Iterator[str]:
    yield from header.format(nodes=count // 5, edges=count).splitlines()
    if node:
        yield from map(node.format, range(1, count // 5 + 1))
    yield from (edge.format(*pair) for pair in sample_edges(count))
    yield from footer.splitlines()


LAMMPS_HEADER = (
    f"ITEM: TIMESTEP\n{{frame}}\nITEM: NUMBER OF ATOMS\n{PARTICLE_COUNT}\n"
    f"ITEM: BOX BOUNDS pp pp pp\n0 {BOX_SIZE}\n0 {BOX_SIZE}\n-0.5 0.5\nITEM: ATOMS id type x y"
)

TRACK_FORMATS: dict[str, Callable[[int], Iterator[str]]] = {
    "csv": partial(generate_tracks, "frame,particle,x,y", "", "{frame},{id},{x},{y}"),
    "lammpstrj": partial(generate_tracks, "", LAMMPS_HEADER, "{id} 1 {x} {y}"),
    "xyz": partial(generate_tracks, "", f"{PARTICLE_COUNT}\nframe {{frame}}", "C {x} {y} 0"),
}

GRAPH_FORMATS: dict[str, Callable[[int], Iterator[str]]] = {
    "csv": partial(generate_graph, "source,target", "", "n{},n{}", ""),
    "sif": partial(generate_graph, "", "", "n{} pd n{}", ""),
    "mtx": partial(
        generate_graph,
        "%%MatrixMarket matrix coordinate pattern general\n{nodes} {nodes} {edges}",
        "",
        "{} {}",
        "",
    ),
    "gml": partial(
        generate_graph, "graph [ directed 1", "node [ id {} ]", "edge [ source {} target {} ]", "]"
    ),
    "graphml": partial(
        generate_graph,
        '<graphml><graph edgedefault="directed">',
        '<node id="n{}"/>',
        '<edge source="n{}" target="n{}"/>',
        "</graph></graphml>",
    ),
}
