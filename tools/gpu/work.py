"""The work that a program's kernels do on the simulated device."""

import json
import os
import re
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import sass

WARP_SIZE = 32


@dataclass
class Work:
    """Of all the launches of one kernel. Instructions and requests are counted once for each warp."""

    source: str  # The definition, or a kernel that is not pleat's.
    number: int  # Among the definition's kernels.
    threads: int
    registers: int
    shared_bytes: int = 0
    global_bytes: int = 0
    shared_requests: int = 0
    bank_conflicts: int = 0
    opcodes: Counter[str] = field(default_factory=Counter)

    def count(self, pattern: str = "") -> int:
        """Of the instructions whose opcode starts so."""
        return sum(runs for opcode, runs in self.opcodes.items() if re.match(pattern, opcode))

    def conflicts_per_request(self) -> float:
        return self.bank_conflicts / max(self.shared_requests, 1)

    def resident_warps(self) -> int:
        """On one of an A100's multiprocessors, which gives out registers 8 at a time and keeps 1 KB for each block."""
        threads = -(-self.threads // WARP_SIZE) * WARP_SIZE
        registers = -(-self.registers // 8) * 8
        blocks = min(32, 2048 // threads, 65536 // (registers * threads), (164 << 10) // (self.shared_bytes + 1024))
        return blocks * threads // WARP_SIZE


def source_and_number(kernel: str) -> tuple[str, int]:
    name = subprocess.check_output(["c++filt", kernel], text=True)
    if of_pleat := re.search(r"::of<&\(?(?:void )?(.*?)(?:\(pleat::graph&\)\))?>, (\d+),", name):
        return of_pleat[1], int(of_pleat[2])
    return name.removeprefix("void ").partition("(")[0], 0


def work_of(command: list[str]) -> list[Work]:
    """Runs a program that is linked to the simulated runtime."""
    with tempfile.NamedTemporaryFile("r") as counts:
        subprocess.run(command, env={**os.environ, "PLEAT_SIMULATED_COUNTS": counts.name}, check=True)
        launches = [json.loads(line) for line in counts]

    program = Path(command[0]).read_bytes()
    kernels: dict[str, sass.Kernel] = {}
    found: dict[str, Work] = {}
    for launch in launches:
        name = launch["kernel"]
        if name not in kernels:
            kernels[name] = sass.assembled(program, name)
            found[name] = Work(*source_and_number(name), launch["threads"], kernels[name].registers)
        work = found[name]
        work.shared_bytes = max(work.shared_bytes, launch["shared_bytes"])
        work.global_bytes += launch["global_bytes"]
        work.shared_requests += launch["shared_requests"]
        work.bank_conflicts += launch["bank_conflicts"]
        work.opcodes += kernels[name].executed(Counter(dict(launch["issues_by_line"])))
    return list(found.values())
