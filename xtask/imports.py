"""Fails if the modules of a crate import one another in a cycle.

It looks at files, and at the folders that hold them. A name that `lib.rs` exports counts as an import
of its own module.
"""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

CRATES = Path(__file__).parent.parent / "crates"
RADAR = ["samebits-focus", "samebits-sar", "samebits-geo", "samebits-raster"]

Module = tuple[str, ...]
Graph = dict[Module, set[Module]]


def paths(text: str) -> Iterator[list[str]]:
    """The paths that start at `crate` or `super`, with braces multiplied out."""
    code = re.sub(r"//.*", "", text.split("#[cfg(test)]\nmod tests")[0])
    group = re.compile(r"([\w:]+)::\{([^{}]*)\}")
    while group.search(code):
        code = group.sub(
            lambda m: " ".join(f"{m[1]}::{p}" for p in re.findall(r"[\w:*]+", m[2])), code
        )
    for path in re.findall(r"\b(?:crate|super)(?:::\w+)+", code):
        yield path.split("::")


def imports(source: Path) -> Graph:
    files = {
        tuple(
            part for part in file.relative_to(source).with_suffix("").parts if part != "mod"
        ): file
        for file in source.rglob("*.rs")
    }
    root = re.sub(r"pub use (?!crate)", "crate::", files.pop(("lib",)).read_text())
    exported = {path[-1]: path[1:] for path in paths(root)}

    def target(module: Module, path: list[str]) -> Module:
        ups = path.count("super")
        whole = [*module[: len(module) - ups], *path[ups:]] if ups else path[1:]
        if whole and (whole[0],) not in files:
            whole = exported.get(whole[0], [])
        prefixes = (tuple(whole[:end]) for end in range(len(whole), 0, -1))
        return next((prefix for prefix in prefixes if prefix in files), module)

    return {
        module: {target(module, path) for path in paths(file.read_text())} - {module}
        for module, file in files.items()
    }


def folded(graph: Graph, depth: int) -> Graph:
    """The same imports between the modules at this depth."""
    folders: Graph = {}
    for module, targets in graph.items():
        own = module[:depth]
        folders.setdefault(own, set()).update({target[:depth] for target in targets} - {own})
    return folders


def cycle(graph: Graph) -> str | None:
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return " <- ".join("::".join(module) for module in error.args[1])
    return None


def main() -> int:
    graphs: dict[tuple[str, int], Graph] = {}
    for crate in RADAR:
        graph = imports(CRATES / crate / "src")
        graphs |= {(crate, depth): folded(graph, depth) for depth in range(1, 5)}
    # The math is written in lanes, and gives them methods in turn.
    core = folded(imports(CRATES / "samebits/src"), 1)
    graphs["samebits", 1] = {own: targets - {("math",)} for own, targets in core.items()}
    found = {f"{crate}: {text}" for (crate, _), graph in graphs.items() if (text := cycle(graph))}
    print("\n".join(sorted(found)) or "no cycles of imports")
    return len(found)


if __name__ == "__main__":
    sys.exit(main())
