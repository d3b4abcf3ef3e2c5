"""The triad census of networkx or igraph, on a graph that is already built."""

import igraph
import networkx as nx
import numpy as np

from harness import serve, timed


def census(setting: str, weights: str) -> tuple[float, object]:
    matrix = np.load(weights)
    # Entry (i, j) goes from j to i.
    edges = np.argwhere(matrix.T).tolist()
    if setting == "triad_census":
        seconds, counts = timed(igraph.Graph(len(matrix), edges, directed=True).triad_census)
        return seconds, {name: counts[name] for name in nx.algorithms.triads.TRIAD_NAMES}

    graph = nx.empty_graph(len(matrix), create_using=nx.DiGraph)
    graph.add_edges_from(edges)
    return timed(lambda: nx.triadic_census(graph))


if __name__ == "__main__":
    serve(census)
