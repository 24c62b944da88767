"""Holds the kernels of a test program to what their machine code does today. Usage: check.py <program>"""

import sys
from collections.abc import Iterator
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[3] / "tools/gpu"))

from work import Work, work_of  # noqa: E402

# The most instructions, over those of the kernel by hand.
BESIDE_HAND = {"readme_blur": 1.15, "harris": 1.2, "heat": 1.35, "histogram": 2.05, "nv12_tensor": 1.3}
MOST_BYTES_BESIDE_HAND = 1.05

# Most of what these load from global memory comes 16 bytes at a time.
WIDE = {"readme_blur", "blur", "harris", "heat", "stencil_chain_of<13>", "histogram"}


def name_of(work: Work) -> str:
    return work.source.partition("::")[2]


def share_loaded_wide(kernels: list[Work]) -> float:
    sizes = {r"LDG\.E\.[US]8": 1, r"LDG\.E\.[US]16": 2, r"LDG\.E(\.CONSTANT)?$": 4, r"LDG\.E\.64": 8}
    narrow = sum(size * work.count(pattern) for work in kernels for pattern, size in sizes.items())
    wide = sum(16 * work.count(r"LDG\.E\.128") for work in kernels)
    return wide / (wide + narrow)


def faults_of_definition(name: str, kernels: list[Work]) -> Iterator[str]:
    def share(pattern: str) -> float:
        return sum(work.count(pattern) for work in kernels) / sum(work.count() for work in kernels)

    if share("LDL|STL") > 0:
        yield "uses local memory"
    # Each takes some twenty instructions, and starts with this one. Only a tile's border needs any.
    if (divisions := share(r"U?I2F.*\.RP")) > 0.005:
        yield f"divides by a value that the call gives, in {divisions:.1%} of its instructions"
    if (carries := share(r".*\.(X|EX|[US]64)\b")) > (0.03 if name in WIDE else 0.2):
        yield f"works on the upper halves of 64-bit integers in {carries:.1%} of its instructions"
    if name in WIDE and (wide := share_loaded_wide(kernels)) < 0.5:
        yield f"loads only {wide:.0%} of its bytes 16 at a time"
    for work in kernels:
        if work.resident_warps() < 12:
            yield f"has room for only {work.resident_warps()} warps of kernel {work.number} on a multiprocessor"
        if work.conflicts_per_request() > 0.5:
            yield f"has {work.conflicts_per_request():.2f} bank conflicts for each request of kernel {work.number}"


def faults_beside_hand(name: str, kernels: list[Work], by_hand: Work) -> Iterator[str]:
    instructions = sum(work.count() for work in kernels) / by_hand.count()
    global_bytes = sum(work.global_bytes for work in kernels) / by_hand.global_bytes
    print(f"{name}: {instructions:.2f} times the instructions by hand, and {global_bytes:.2f} times the bytes")
    if instructions > BESIDE_HAND[name] or global_bytes > MOST_BYTES_BESIDE_HAND:
        yield "does too much more than the kernel by hand"


def main() -> None:
    all_kernels = work_of([sys.argv[1], "[counted]"])
    by_hand = {name_of(work): work for work in all_kernels if work.source.startswith("by_hand::")}
    definitions: dict[str, list[Work]] = {}
    for work in all_kernels:
        if work.source.startswith(("gallery::", "frames::")):
            definitions.setdefault(name_of(work), []).append(work)

    faults = [] if definitions else ["no kernel of pleat's ran"]
    for name, kernels in definitions.items():
        faults += [f"{name} {fault}" for fault in faults_of_definition(name, kernels)]
    for name, peer in by_hand.items():
        faults += [f"{name} {fault}" for fault in faults_beside_hand(name, definitions[name], peer)]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
