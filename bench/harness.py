"""What the benchmarks share. Each other module here has TABLES, which names its functions of a Bench."""
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TRACES = ROOT.parent / "shared/reference/traces"
NEVER = 1000000
WARM_FRAMES = 8
FILLER_BYTES_PER_DRAW = 1600  # With navi21's three engines and 10,000 draws, a trace of 48 MiB.
BARE, LAYER, RADV = VARIANTS = ("no layer", "this layer", "RADV's trace mode")


@dataclass
class Frame:
    wall_ms: float  # Less the simulator's time: a present waits for the frame's work, so the two never overlap.
    thread_ms: float
    whole_ms: float


@dataclass
class Run:
    """One run of sqtt-draws."""
    device: Frame  # Creating the instance, the device and the swapchain.
    pipelines: Frame
    all_frames: list[Frame]
    peak_mib: float
    saved_after_ms: float  # From the start of the first frame to the last write of a capture.

    @property
    def frames(self) -> list[Frame]:
        return self.all_frames[WARM_FRAMES:]


@dataclass
class Bench:
    build: Path
    radv: str
    rounds: int
    scratch: Path
    one_core: bool = False
    filler_bytes: int = FILLER_BYTES_PER_DRAW

    @property
    def sqtt(self) -> str:
        return str(self.build / "bin/sqtt")

    def trigger(self, variant: str, frame: int) -> dict[str, str]:
        if variant == LAYER:
            return {"XDG_DATA_DIRS": str(self.build / "share"), "VK_SQTT_CAPTURE": "1",
                    "VK_SQTT_CAPTURE_FRAMES": str(frame), "VK_SQTT_CAPTURE_OUTPUT_NAME": "capture"}
        if variant == BARE:
            return {}
        if self.radv == "22.3":
            return {"RADV_THREAD_TRACE": str(frame)}
        return {"MESA_VK_TRACE": "rgp", "MESA_VK_TRACE_FRAME": str(frame)}

    def simulate(self, program: list[str], env: dict[str, str]) -> subprocess.CompletedProcess[str]:
        """Leaves the peak memory in KiB in the file "usage"."""
        command = ["/usr/bin/time", "--format=%M", "--output=usage", str(ROOT / "scripts/simulate"), "--build",
                   str(self.build), "--radv", self.radv, "--", *program]
        if self.one_core:
            command = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0))), *command]
        env = os.environ | {"SQTT_SIM_BYTES_PER_DRAW": str(self.filler_bytes)} | env
        done = subprocess.run(command, env=env, cwd=self.scratch, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{program[0]} failed:\n{done.stderr}")
        return done

    def read_times(self, name: str) -> list[Frame]:
        rows = [[int(word) / 1e6 for word in line.split()] for line in (self.scratch / name).read_text().splitlines()]
        return [Frame(wall - simulator, thread, wall) for wall, thread, simulator in rows]

    def run_draws(self, variant: str, capture_frame: int, options: list[str], env: dict[str, str] | None = None) -> Run:
        """This layer's capture stays in the scratch folder, as capture.rgp, until the next run."""
        for old in self.scratch.glob("capture*"):
            old.unlink()
        done = self.simulate([str(self.build / "bin/sqtt-draws"), "--pipelines", "20", "--times", "times",
                              "--setup-times", "setup", *options], self.trigger(variant, capture_frame) | (env or {}))
        saved_by_radv = [Path(path) for path in re.findall(r"RGP capture saved to '(.*)'", done.stderr)]
        saved = saved_by_radv + (list(self.scratch.glob("capture*")) if ": complete: saved" in done.stderr else [])
        if bool(saved) != (variant != BARE and capture_frame != NEVER):
            sys.exit(f"{variant}: the run did not go as planned:\n{done.stderr}")
        start = (self.scratch / "setup").stat().st_mtime
        saved_after_ms = max((path.stat().st_mtime - start for path in saved), default=0) * 1000
        for path in saved_by_radv:
            path.unlink()
        device, pipelines = self.read_times("setup")
        peak_mib = int((self.scratch / "usage").read_text()) / 1024
        return Run(device, pipelines, self.read_times("times"), peak_mib, saved_after_ms)

    def turns(self, variants: tuple[str, ...] = VARIANTS) -> list[str]:
        """The variants take turns, so that a drift in the machine's speed falls on all alike."""
        return [variants[(turn + i) % len(variants)] for turn in range(self.rounds) for i in range(len(variants))]

    def rounds_of(self, capture_frame: int, options: list[str], env: dict[str, str] | None = None,
                  variants: tuple[str, ...] = VARIANTS) -> list[list[Run]]:
        """The runs of each variant."""
        runs: dict[str, list[Run]] = {variant: [] for variant in variants}
        for variant in self.turns(variants):
            runs[variant].append(self.run_draws(variant, capture_frame, options, env))
        return list(runs.values())


Tables = dict[str, Callable[[Bench], None]]


def print_table(heading: list[str], rows: list[list[str]]) -> None:
    for row in [heading, ["---"] * len(heading), *rows]:
        print("| " + " | ".join(row) + " |")
    print(flush=True)


def ratios(values: list[float], bases: list[float]) -> str:
    low, middle, high = statistics.quantiles([value / base for value, base in zip(values, bases)], method="inclusive")
    return f"{middle:.3f} ({low:.3f} to {high:.3f})"


def seconds_of(command: list[str]) -> float:
    begin = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    return time.perf_counter() - begin
