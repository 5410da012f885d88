"""What waiting for a trigger costs, and how soon one gives a file."""
import os
import subprocess
import time
from dataclasses import replace
from statistics import median

from harness import BARE, LAYER, NEVER, ROOT, Bench, Run, Tables, print_table, ratios, seconds_of

WAYS: dict[str, tuple[str, dict[str, str]]] = {
    BARE: (BARE, {}),
    "`sqtt trigger` alone": (LAYER, {"VK_SQTT_CAPTURE_HOTKEY": "none"}),
    "and the X11 hotkey": (LAYER, {}),
    "and a trigger file": (LAYER, {"VK_SQTT_CAPTURE_TRIGGER_FILE": "shoot"}),
}


def measure_waiting(bench: Bench) -> None:
    bench = replace(bench, one_core=True)
    runs: dict[str, list[Run]] = {way: [] for way in WAYS}
    for way in bench.turns(tuple(WAYS)):
        variant, env = WAYS[way]
        runs[way].append(bench.run_draws(variant, NEVER, ["--draws", "100", "--frames", "500"], env))
    frames = {way: [median(frame.thread_ms for frame in run.frames) for run in runs[way]] for way in WAYS}
    rows = []
    for way in list(WAYS)[1:]:
        pairs = list(zip(runs[way], runs[BARE]))
        rows.append([way, f"{median(ours.device.wall_ms - bare.device.wall_ms for ours, bare in pairs):+.2f} ms",
                     f"{median(ours.peak_mib - bare.peak_mib for ours, bare in pairs):+.2f} MiB",
                     ratios(frames[way], frames[BARE])])
    print(f"Waiting for a trigger, RADV {bench.radv}: against no layer, with 100 draws in a frame\n")
    print_table(["Listening for", "Start-up", "Peak memory", "CPU time of a frame"], rows)


def seconds_for_trigger_file(bench: Bench) -> float:
    begin = time.perf_counter()
    (bench.scratch / "shoot").touch()
    while not (bench.scratch / "capture.json").exists():
        time.sleep(0.001)
    return time.perf_counter() - begin


def measure_latency(bench: Bench) -> None:
    rows = []
    env = os.environ | bench.trigger(LAYER, NEVER) | {"VK_SQTT_CAPTURE_TRIGGER_FILE": "shoot"}
    for draws in (100, 10000):
        command = [str(ROOT / "scripts/simulate"), "--build", str(bench.build), "--radv", bench.radv, "--",
                   str(bench.build / "bin/sqtt-draws"), "--draws", str(draws), "--frames", str(NEVER - 100)]
        with subprocess.Popen(command, env=env, cwd=bench.scratch, stdout=subprocess.PIPE,
                              stderr=subprocess.DEVNULL) as program:
            seconds: dict[str, list[float]] = {"command": [], "file": []}
            try:
                ask = [bench.sqtt, "trigger", "--wait", "--frames=1", str(program.pid)]
                seconds_of(ask)
                for way in bench.turns(tuple(seconds)):
                    for old in bench.scratch.glob("capture*"):
                        old.unlink()
                    seconds[way].append(seconds_of(ask) if way == "command" else seconds_for_trigger_file(bench))
            finally:
                program.kill()
        rows.append([f"{draws:,}", *(f"{median(times) * 1000:.0f} ms" for times in seconds.values())])
    print(f"From a trigger to its finished file, RADV {bench.radv}: wall time, with the simulator's\n")
    print_table(["Draws", "`sqtt trigger`", "Trigger file"], rows)


TABLES: Tables = {"waiting": measure_waiting, "trigger-latency": measure_latency}
