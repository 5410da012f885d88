"""What STREAM and FORMAT=att cost, beside a plain capture of the same frame."""
from dataclasses import replace
from statistics import median

from harness import LAYER, WARM_FRAMES, Bench, Run, Tables, print_table, ratios

MOST_ROUNDS = 5
DRAWS = 1000
ENGINES = 4
CHOICES = {
    "plain": {"BUFFER_MIB": "64"},
    "STREAM=1, BUFFER_MIB=4": {"STREAM": "1", "BUFFER_MIB": "4"},
    "FORMAT=att": {"FORMAT": "att", "BUFFER_MIB": "64"},
}


def capture(bench: Bench, choice: str) -> Run:
    env = {f"VK_SQTT_CAPTURE_{name}": value for name, value in CHOICES[choice].items()} | {"SQTT_SIM_CHIP": "gfx1201"}
    return bench.run_draws(LAYER, WARM_FRAMES + 2, ["--draws", str(DRAWS), "--frames", str(WARM_FRAMES + 4)], env)


def measure_controls(bench: Bench) -> None:
    rows = []
    for mib in [16, 192]:
        sized = replace(bench, rounds=min(bench.rounds, MOST_ROUNDS), filler_bytes=(mib << 20) // ENGINES // DRAWS)
        runs: dict[str, list[Run]] = {choice: [] for choice in CHOICES}
        for choice in sized.turns(tuple(CHOICES)):
            runs[choice].append(capture(sized, choice))
        saved = {choice: [run.saved_after_ms for run in each] for choice, each in runs.items()}
        busy = {choice: [max(frame.thread_ms for frame in run.frames) for run in each] for choice, each in runs.items()}
        for choice, each in runs.items():
            rows.append([f"{mib} MiB", choice, ratios(busy[choice], busy["plain"]),
                         ratios(saved[choice], saved["plain"]), f"{median(run.peak_mib for run in each):.0f} MiB"])
    print(f"Trace controls on gfx1201, RADV {bench.radv}, against a plain capture\n")
    print_table(["Trace", "Settings", "CPU of the program's worst frame", "Time to the last file", "Peak memory"], rows)


TABLES: Tables = {"controls": measure_controls}
