"""Tests tools/check_on_gpu with shell scripts in place of the programs, the build and the sanitizer."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import checks
from verdicts import Check, Report, Runner

LISTS_TWO_TESTS = """if [ "$1" = --list-tests ]; then printf 'one, [with] marks\\ntwo\\n'; exit; fi"""


def write_script(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


class WithFolder(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)


class RunnerTest(WithFolder):
    def verdicts_of(self, given: list[Check], slots: int = 1, seconds: float = 60) -> list[str | None]:
        Runner(given, Report(self.folder), slots).run(seconds)
        return [check.verdict for check in given]

    def shell(self, text: str, rank: int, seconds: float = 30, alone: bool = False) -> Check:
        return Check(text, ["sh", "-c", f"cd '{self.folder}'; {text}"], seconds, rank, alone=alone)

    def test_no_failure_stops_the_rest(self) -> None:
        given = [
            self.shell("exit 1", 0),
            self.shell("kill -SEGV $$", 1),
            self.shell("sleep 600", 2, seconds=0.2),
            Check("absent", [str(self.folder / "absent")], 30, 3),
            self.shell("echo SKIPPED:; exit 4", 4),
            self.shell("echo SKIPPED: FAILED:; exit 4", 5),
            self.shell("true", 6),
        ]
        self.assertEqual(self.verdicts_of(given), ["FAIL", "CRASH", "TIMEOUT", "NOT RUN", "SKIP", "FAIL", "PASS"])

    def test_a_verdict_is_saved_before_a_later_rank_starts(self) -> None:
        given = [self.shell("grep -q FAIL verdicts.txt && grep -qx why log.txt", 1), self.shell("echo why; false", 0)]
        self.assertEqual(self.verdicts_of(given), ["PASS", "FAIL"])

    def test_the_deadline_gives_every_check_a_verdict(self) -> None:
        given = [self.shell("sleep 600", 0, seconds=600), self.shell("true", 1)]
        self.assertEqual(self.verdicts_of(given, seconds=0.2), ["NO TIME", "NO TIME"])

    def test_nothing_runs_beside_a_benchmark(self) -> None:
        holds_lock = "mkdir lock && sleep 0.2 && rmdir lock"
        given = [self.shell(holds_lock, 0), self.shell(holds_lock, 1, alone=True), self.shell(holds_lock, 2)]
        self.assertEqual(self.verdicts_of(given, slots=4), ["PASS"] * 3)


class ScriptTest(WithFolder):
    """The script runs from a copy of the few files that it reads, so that its build folder is a temporary one."""

    def setUp(self) -> None:
        super().setUp()
        for part in ("tools", "tests/cuda"):
            shutil.copytree(checks.ROOT / part, self.folder / part)
        (self.folder / "bench/gpu").mkdir(parents=True)
        (self.folder / "bench/gpu/peers.py").write_text("import sys; assert 'blur' in open(sys.argv[1]).read()")
        write_script(self.folder / "bin/compute-sanitizer", 'shift 6; exec "$@"')
        self.programs = self.folder / "stand_ins"
        for name in checks.test_programs():
            write_script(self.programs / name, f'{LISTS_TWO_TESTS}\necho "ran $1"; [ -n "$PLEAT_REQUIRE_GPU" ]')
        for name in (checks.EXAMPLE, *checks.BENCHMARKS):
            write_script(self.programs / name, "echo blur,pleat,1,1")

    def check(self, *arguments: str) -> tuple[int, str]:
        command = [sys.executable, "tools/check_on_gpu", "kit", *arguments, "--results", "out", "--seconds", "60"]
        environment = os.environ | {"PATH": f"{self.folder}/bin:{os.environ['PATH']}"}
        status = subprocess.run(command, cwd=self.folder, env=environment, stdout=subprocess.DEVNULL).returncode
        return status, (self.folder / "out/verdicts.txt").read_text()

    def pack_programs(self) -> None:
        shutil.make_archive(str(self.folder / "kit/programs"), "gztar", self.programs)
        (self.folder / "kit/version").write_text("abc1234\n")

    def test_a_kit_of_programs_needs_no_build(self) -> None:
        self.pack_programs()
        status, verdicts = self.check()
        self.assertEqual(status, 0)
        self.assertIn("built from abc1234", verdicts)
        self.assertIn(f"\n{4 * len(checks.test_programs()) + 6} PASS;", verdicts)
        self.assertIn(r"ran one\, \[with\] marks", (self.folder / "out/log.txt").read_text())
        self.assertEqual((self.folder / "out/times.csv").read_text(), "blur,pleat,1,1\n" * 3)

    def test_a_crash_in_one_test_spares_the_next_of_its_program(self) -> None:
        write_script(self.programs / "test_cuda_calls", f'{LISTS_TWO_TESTS}\n[ "$1" = two ] || kill -ABRT $$')
        self.pack_programs()
        status, verdicts = self.check("tests")
        self.assertEqual(status, 1)
        self.assertRegex(verdicts, "CRASH +test_cuda_calls: one")
        self.assertRegex(verdicts, "PASS +test_cuda_calls: two")

    def test_a_program_runs_while_others_compile_and_a_failed_compile_stops_no_other(self) -> None:
        (self.folder / "kit/include").mkdir(parents=True)
        write_script(self.folder / "build/gpu/programs/test_cuda_operations", "echo left by an earlier build")
        (self.programs / "test_cuda_operations").unlink()
        (self.programs / "bench_gpu_large").unlink()
        build = """[ "$1" = --build ] || exit 0
            ln -s "$PWD/stand_ins/test_cuda_first_call" build/gpu/programs
            until grep -qs 'first_call: two' out/verdicts.txt; do sleep 0.05; done
            ln -sf "$PWD"/stand_ins/* build/gpu/programs
            echo 'operations.cu: error'; exit 1"""
        write_script(self.folder / "bin/cmake", build)
        status, verdicts = self.check()
        self.assertEqual(status, 1)
        self.assertRegex(verdicts, r"NOT RUN +test_cuda_operations \(it did not build")
        self.assertRegex(verdicts, r"NOT RUN +times beside jax \(bench_gpu_large did not pass")
        self.assertRegex(verdicts, "PASS +racecheck of test_cuda_calls")
        self.assertRegex(verdicts, "PASS +bench_gpu_stencils")
        self.assertIn("operations.cu: error", (self.folder / "out/build.txt").read_text())


if __name__ == "__main__":
    unittest.main(buffer=True, warnings="ignore")
