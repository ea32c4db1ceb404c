"""Grows an RRT* tree of Dubins paths among round obstacles, and plots it.

python examples/rrt_star.py [PICTURE [SAMPLES]]
"""

import math
import sys
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.patches import Circle
from numpy.typing import NDArray

import samebits as sb

Array = NDArray[np.floating[Any]]

RADIUS = 1.0
SIZE = 20.0
START = np.array([2.0, 2.0, math.pi / 2])
GOAL = np.array([18.0, 17.0, -math.pi / 2])
# Each is x, y and a radius.
OBSTACLES = np.array([[5, 8, 2.5], [11, 4, 2], [11, 12, 2.5], [5, 16, 1.5], [16.5, 10, 2]])
LONGEST_STEP = 4.0
CHECK_SPACING = 0.1


def is_clear(paths: sb.dubins.Path) -> NDArray[np.bool_]:
    """Whether each path stays on the map and off the obstacles."""
    along = np.arange(0, paths.length.max() + CHECK_SPACING, CHECK_SPACING)
    points = paths[:, None].at(along)[..., None, :2]
    outside = np.linalg.norm(points - OBSTACLES[:, :2], axis=-1) > OBSTACLES[:, 2]
    inside = (points > 0) & (points < SIZE)
    return np.asarray(outside.all(axis=(1, 2)) & inside.all(axis=(1, 2, 3)))


class Tree:
    def __init__(self, capacity: int) -> None:
        self.index = sb.dubins.Index(RADIUS)
        self.poses, self.costs = np.empty((capacity, 3)), np.zeros(capacity)
        self.parents = np.full(capacity, -1)
        self.poses[self.index.add(START)] = START

    def steer(self, target: Array) -> Array:
        _, ids = self.index.nearest(target, direction="to")
        return sb.dubins.path(self.poses[ids[0]], target, RADIUS).at(LONGEST_STEP)

    def connect(self, pose: Array) -> int | None:
        """Adds a pose below its cheapest parent, and reroutes the poses that it brings closer."""
        k = math.ceil(2 * math.e * math.log(len(self.index) + 1))
        # The distance is not symmetric: parents drive to the pose, and children from it.
        lengths, ids = self.index.nearest(pose, k, direction="to")
        clear = is_clear(sb.dubins.path(self.poses[ids], pose, RADIUS))
        if not clear.any():
            return None
        costs = np.where(clear, self.costs[ids] + lengths, np.inf)
        parent = ids[costs.argmin()]

        lengths, ids = self.index.nearest(pose, k, direction="from")
        new: int = self.index.add(pose)
        self.poses[new], self.costs[new], self.parents[new] = pose, costs.min(), parent
        clear = is_clear(sb.dubins.path(pose, self.poses[ids], RADIUS))
        for child, length in zip(ids[clear], lengths[clear], strict=True):
            saving = self.costs[child] - (self.costs[new] + length)
            if saving > 1e-9:
                self.parents[child] = new
                below = np.array([child])
                while below.size:
                    self.costs[below] -= saving
                    below = np.flatnonzero(np.isin(self.parents, below))
        return new

    def edges(self, ids: list[int]) -> list[Array]:
        paths = sb.dubins.path(self.poses[self.parents[ids]], self.poses[ids], RADIUS)
        return [path.sample(CHECK_SPACING)[:, :2] for path in paths]


def main() -> None:
    picture = sys.argv[1] if len(sys.argv) > 1 else "rrt_star.png"
    samples = int(sys.argv[2]) if len(sys.argv) > 2 else 1500
    tree, random = Tree(samples + 2), np.random.default_rng(1)
    for target in random.uniform([0, 0, -math.pi], [SIZE, SIZE, math.pi], (samples, 3)):
        tree.connect(tree.steer(target))
    goal = tree.connect(GOAL)
    if goal is None:
        sys.exit("the tree did not reach the goal: give it more samples")
    route = [goal]
    while tree.parents[route[-1]] > 0:
        route.append(tree.parents[route[-1]])

    title = f"{len(tree.index)} poses, and a route of length {tree.costs[goal]:.2f}"
    _, axes = plt.subplots(figsize=(7, 7), layout="constrained")
    branches = tree.edges(list(range(1, len(tree.index))))
    axes.add_collection(LineCollection(branches, color="tab:blue", linewidth=0.4, alpha=0.6))
    axes.add_collection(LineCollection(tree.edges(route), color="tab:red", linewidth=2.5))
    for x, y, radius in OBSTACLES:
        axes.add_patch(Circle((x, y), radius, color="0.4"))
    for x, y, heading in (START, GOAL):
        axes.arrow(x, y, math.cos(heading), math.sin(heading), width=0.1, color="black", zorder=3)
    axes.set(xlim=(0, SIZE), ylim=(0, SIZE), aspect="equal", title=title)
    plt.savefig(picture, dpi=120)
    print(f"{picture}: {title}")


if __name__ == "__main__":
    main()
