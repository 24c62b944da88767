"""The machine instructions that a kernel runs, worked out from how often it ran each line of its PTX."""

import re
import statistics
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

ARCHITECTURE = "sm_80"

SOURCE_LINE = re.compile(r'//## File "\.nv_debug_ptx_txt.*", line (\d+)')
INSTRUCTION = re.compile(r"/\*[0-9a-f]+\*/\s+(@\S+ )?([A-Z][\w.]*)")
ENDS_BLOCK = ("BRA", "BRX", "EXIT", "RET")


@dataclass
class Instruction:
    opcode: str  # With its modifiers, as in LDG.E.128.
    is_predicated: bool
    line: int  # Of the PTX, counted from the one that names the kernel.


@dataclass
class Kernel:
    registers: int
    basic_blocks: list[list[Instruction]]

    def executed(self, issues_by_line: Counter[int]) -> Counter[str]:
        """ptxas moves some instructions between basic blocks, so each block runs as often as most of its lines did."""
        opcodes: Counter[str] = Counter()
        for block in self.basic_blocks:
            unconditional = [each for each in block if not each.is_predicated or each is block[-1]]
            runs = statistics.median_high(issues_by_line[each.line] for each in unconditional)
            for each in block:
                opcodes[each.opcode] += runs
        return +opcodes


def basic_blocks_in(listing: str, first_line: int) -> list[list[Instruction]]:
    blocks: list[list[Instruction]] = [[]]
    line = 0
    for text in listing.splitlines():
        if text.startswith("$"):  # The subroutines for rare cases, such as a division of subnormals, come last.
            break
        if source := SOURCE_LINE.search(text):
            line = int(source[1]) - first_line
        elif text.startswith(".L_"):
            blocks.append([])
        elif found := INSTRUCTION.search(text):
            blocks[-1].append(Instruction(found[2], found[1] is not None, line))
            if found[2].startswith(ENDS_BLOCK):
                blocks.append([])
    *reached, _endless_loop = [block for block in blocks if block and not is_never_run(block)]
    return reached


def is_never_run(block: list[Instruction]) -> bool:
    """Padding, and the calls of those subroutines, which have the line of the usual case."""
    return block[-1].opcode.startswith(("NOP", "CALL"))


def assembled(program: bytes, name: str) -> Kernel:
    """`program` holds the kernel's PTX as plain text."""
    entry = program.index(f".entry {name}(".encode())
    begin = program.rindex(b".version ", 0, entry)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "ptx").write_bytes(program[begin : program.index(b"\0", entry)])
        assemble = ["ptxas", f"-arch={ARCHITECTURE}", "-lineinfo", "--entry", name, "ptx", "-o", "cubin"]
        subprocess.run(assemble, cwd=folder, check=True)
        disassemble = ["nvdisasm", "--print-code", "--print-line-info-ptx", "cubin"]
        listing = subprocess.check_output(disassemble, cwd=folder, text=True)
    (registers,) = re.findall(r"SHI_REGISTERS=(\d+)", listing)
    return Kernel(int(registers), basic_blocks_in(listing, 1 + program.count(b"\n", begin, entry)))
