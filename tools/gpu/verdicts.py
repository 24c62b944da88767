"""Runs checks against a deadline, each in a process of its own, and saves each verdict as it comes."""

import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

CATCH_SKIPPED_ALL = 4  # Catch2's exit status when every test was skipped.
SKIPPED = 77  # The usual one of any other program.
KEPT_BYTES = 50_000  # Of the end of each check's output.
POLL_SECONDS = 0.02


class Unavailable(Exception):
    """What a check needs will never come."""


@dataclass
class Check:
    name: str
    command: list[str]
    seconds: float  # After so long it is taken to hang.
    rank: int  # Of the checks that are ready, the lowest goes first.
    is_ready: Callable[[], bool] = lambda: True  # May raise Unavailable.
    alone: bool = False  # It measures time, so no other may run beside it.
    prints_to: Path | None = None  # Its standard output is added to this file, in place of the log.
    # Makes further checks from its output. Such a check has no verdict of its own unless it fails.
    leads_to: Callable[[str], list["Check"]] | None = None
    verdict: str | None = None


class Process:
    """A command and all that it starts."""

    def __init__(self, command: list[str], output: IO[bytes], errors: IO[bytes]) -> None:
        self.started = time.monotonic()
        self._leader = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=errors, start_new_session=True
        )

    def status(self) -> int | None:
        return self._leader.poll()

    def stop(self, how: signal.Signals = signal.SIGKILL) -> None:
        """It does not wait, since a process that is stuck in a driver may never end."""
        if self.status() is None:
            os.killpg(self._leader.pid, how)


@dataclass
class Running:
    check: Check
    process: Process
    log: IO[bytes]


@dataclass
class Report:
    """verdicts.txt has a line for each check, and log.txt what each printed."""

    folder: Path
    started: float = field(default_factory=time.monotonic)
    counts: dict[str, int] = field(default_factory=dict)

    def say(self, line: str, output: str = "") -> None:
        with (self.folder / "verdicts.txt").open("a") as verdicts:
            verdicts.write(line + "\n")
        with (self.folder / "log.txt").open("a") as log:
            log.write(f"== {line}\n{output}\n")
        print(line, flush=True)

    def add(self, check: Check, verdict: str, why: str = "", output: str = "") -> None:
        check.verdict = verdict
        self.counts[verdict] = self.counts.get(verdict, 0) + 1
        reason = f" ({why})" if why else ""
        self.say(f"{time.monotonic() - self.started:4.0f} s  {verdict:8} {check.name}{reason}", output)

    def all_passed(self) -> bool:
        return "PASS" in self.counts and self.counts.keys() <= {"PASS", "SKIP"}


def tail_of(file: IO[bytes]) -> str:
    size = file.seek(0, os.SEEK_END)
    file.seek(max(0, size - KEPT_BYTES))
    return file.read().decode(errors="replace")


class Runner:
    def __init__(self, checks: list[Check], report: Report, slots: int) -> None:
        self._waiting = list(checks)
        self._running: list[Running] = []
        self._report = report
        self._slots = slots

    def run(self, seconds: float) -> None:
        """Every check has a verdict when this returns, even if it was interrupted."""
        try:
            while (self._waiting or self._running) and time.monotonic() - self._report.started < seconds:
                self._start_what_is_ready()
                time.sleep(POLL_SECONDS)
                for each in list(self._running):
                    self._look_at(each)
        finally:
            for each in list(self._running):
                self._finish(each, "NO TIME", "stopped at the end")
            for check in sorted(self._waiting, key=lambda check: check.rank):
                self._report.add(check, "NO TIME", "not started")

    def _start_what_is_ready(self) -> None:
        for check in sorted(self._waiting, key=lambda check: check.rank):
            try:
                if not check.is_ready():
                    continue
                if not self._has_room_for(check):
                    return
                self._start(check)
            except (Unavailable, OSError) as reason:
                self._report.add(check, "NOT RUN", str(reason))
            self._waiting.remove(check)

    def _has_room_for(self, check: Check) -> bool:
        if check.alone:
            return not self._running
        return len(self._running) < self._slots and not any(each.check.alone for each in self._running)

    def _start(self, check: Check) -> None:
        log = tempfile.TemporaryFile()
        if check.prints_to is None:
            process = Process(check.command, log, log)
        else:
            with check.prints_to.open("ab") as output:
                process = Process(check.command, output, log)
        self._running.append(Running(check, process, log))

    def _look_at(self, each: Running) -> None:
        status = each.process.status()
        if status is None:
            if time.monotonic() - each.process.started > each.check.seconds:
                self._finish(each, "TIMEOUT", f"stopped after {each.check.seconds:g} s")
        elif status < 0:
            self._finish(each, "CRASH", signal.strsignal(-status) or f"signal {-status}")
        elif status == 0:
            self._finish(each, "PASS")
        elif status == SKIPPED or (status == CATCH_SKIPPED_ALL and is_all_skipped(tail_of(each.log))):
            self._finish(each, "SKIP")
        else:
            self._finish(each, "FAIL", f"exit status {status}")

    def _finish(self, each: Running, verdict: str, why: str = "") -> None:
        each.process.stop()
        self._running.remove(each)
        with each.log:
            output = tail_of(each.log)
        if verdict == "PASS" and each.check.leads_to is not None:
            self._waiting += each.check.leads_to(output)
        else:
            self._report.add(each.check, verdict, why, output)


def is_all_skipped(output: str) -> bool:
    """Some versions of Catch2 exit with the number of failures, which may be 4 too."""
    return "SKIPPED:" in output and "FAILED:" not in output
