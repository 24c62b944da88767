"""What is checked on a GPU, most telling first."""

import re
import sys
from collections.abc import Callable
from enum import IntEnum
from functools import partial
from pathlib import Path

from verdicts import Check, Unavailable

ROOT = Path(__file__).resolve().parents[2]

# Any other file in tests/cuda/ comes after these.
FIRST_TESTS = ("first_call", "constructs", "operations", "calls", "random_cases", "gradients")
BENCHMARKS = ("bench_gpu_large", "bench_gpu_stencils", "bench_gpu_photographs")
EXAMPLE = "cool_down"

TEST_SECONDS = 45
SLOW_SECONDS = 90  # For a whole program under a sanitizer, a benchmark or a peer.


class Rank(IntEnum):
    """Each leaves room for the order of the programs within it."""

    TEST = 0
    MEMCHECK = 100
    RACECHECK = 200
    BENCHMARK = 300
    PEER = 400


def test_programs() -> list[str]:
    others = sorted({path.stem for path in (ROOT / "tests/cuda").glob("*.cu")} - set(FIRST_TESTS))
    return [f"test_cuda_{name}" for name in (*FIRST_TESTS, *others)]


def all_programs() -> list[str]:
    return [*test_programs(), EXAMPLE, *BENCHMARKS]


def one_for_each_test(program: Path, rank: int, listing: str) -> list[Check]:
    """An error in a kernel spoils every later call of its process, so each test case has its own."""
    checks = []
    for name in listing.splitlines():
        escaped = re.sub(r'([\\,\[\]"*~])', r"\\\1", name)
        checks.append(Check(f"{program.name}: {name}", [str(program), escaped], TEST_SECONDS, rank))
    return checks


def tests(folder: Path, is_built: Callable[[str], bool]) -> list[Check]:
    checks = []
    for place, name in enumerate(test_programs()):
        listing = [str(folder / name), "--list-tests", "--verbosity", "quiet"]
        cases = partial(one_for_each_test, folder / name, Rank.TEST + place)
        checks.append(Check(name, listing, TEST_SECONDS, Rank.TEST + place, partial(is_built, name), leads_to=cases))
    example = Check(EXAMPLE, [str(folder / EXAMPLE)], TEST_SECONDS, Rank.TEST + len(checks), partial(is_built, EXAMPLE))
    return [*checks, example]


def sanitizers(folder: Path, is_built: Callable[[str], bool]) -> list[Check]:
    checks = []
    for tool, rank in (("memcheck", Rank.MEMCHECK), ("racecheck", Rank.RACECHECK)):
        # Some tests make CUDA calls fail on purpose.
        sanitizer = ["compute-sanitizer", "--tool", tool, "--report-api-errors", "no", "--error-exitcode", "1"]
        for place, name in enumerate(test_programs()):
            command = [*sanitizer, str(folder / name), "~[unsanitized]"]
            checks.append(Check(f"{tool} of {name}", command, SLOW_SECONDS, rank + place, partial(is_built, name)))
    return checks


def benchmarks(folder: Path, is_built: Callable[[str], bool], times: Path) -> list[Check]:
    own = []
    for place, name in enumerate(BENCHMARKS):
        is_ready = partial(is_built, name)
        own.append(
            Check(name, [str(folder / name)], SLOW_SECONDS, Rank.BENCHMARK + place, is_ready, True, prints_to=times)
        )

    def has_times() -> bool:
        """The peers run the first benchmark's workloads, and compare their answers with its."""
        if own[0].verdict not in (None, "PASS"):
            raise Unavailable(f"{own[0].name} did not pass")
        return own[0].verdict == "PASS"

    peers = []
    for place, name in enumerate(("torch", "jax")):
        command = [sys.executable, "-B", str(ROOT / "bench/gpu/peers.py"), str(times), name]
        peers.append(Check(f"times beside {name}", command, SLOW_SECONDS, Rank.PEER + place, has_times, alone=True))
    return own + peers
