"""What the layer costs the program, beside no layer and RADV's trace mode."""
import resource
import shutil
from collections.abc import Callable
from dataclasses import replace
from statistics import median

from harness import BARE, LAYER, NEVER, VARIANTS, WARM_FRAMES, Bench, Run, Tables, print_table, ratios

STALL_DRAWS = 10000
STALL_FRAME = 20
STALL_RUN_FRAMES = 300  # Long enough to hold the writing of the file and the freeing of the buffers.
SLOW_ROUNDS = 5

# Draws, submits, frames, and what else sqtt-draws is told.
SHAPES = [(100, 1, 1000, ""), (10000, 1, 100, ""), (10000, 50, 100, ""), (100000, 1, 25, ""),
          (10000, 1, 40, "bind-each"), (10000, 1, 100, "push-each"), (10000, 4, 40, "bind-each parallel")]

Figures = list[tuple[str, str, Callable[[Run], float]]]

PROGRAMS = {
    "vkcube": "vkcube --c 2000",
    "mpv": "mpv --no-config --vo=gpu --gpu-api=vulkan --gpu-sw=yes --gpu-context=x11vk --ao=null --frames=200 "
           "--untimed av://lavfi:testsrc",
    "ffmpeg": "ffmpeg -nostdin -init_hw_device vulkan=vk -filter_hw_device vk -f lavfi -i testsrc=s=320x240 "
              "-frames:v 500 -vf format=rgba,hwupload,gblur_vulkan,hwdownload,format=rgba -f null -",
}


def usual_ms(run: Run) -> float:
    return median(frame.thread_ms for frame in run.frames)


def measure_shapes(bench: Bench, env: dict[str, str], variants: tuple[str, ...]) -> None:
    # Where the scheduler puts the threads moves a small frame's time by a fifth.
    bench = replace(bench, one_core=True)
    rows = []
    for draws, submits, frames, more in SHAPES:
        options = ["--draws", str(draws), "--submits", str(submits), "--frames", str(frames)]
        runs = bench.rounds_of(NEVER, options + [f"--{word}" for word in more.split()], env, variants)
        bare, *others = ([usual_ms(run) for run in each] for each in runs)
        rows.append([f"{draws:,} {more}".strip(), str(submits), f"{median(bare):.3f} ms",
                     *(ratios(times, bare) for times in others)])
    print_table(["Draws", "Submits", *variants], rows)


def measure_idle(bench: Bench) -> None:
    print(f"Idle, RADV {bench.radv}: CPU time of a frame on the program's threads, and its ratio to no layer\n")
    measure_shapes(bench, {}, VARIANTS)


def measure_armed(bench: Bench) -> None:
    print(f"Armed, RADV {bench.radv}: the same under ALWAYS_ARMED\n")
    measure_shapes(replace(bench, rounds=min(bench.rounds, SLOW_ROUNDS)), {"VK_SQTT_CAPTURE_ALWAYS_ARMED": "1"},
                   (BARE, LAYER))


def children_cpu_ms() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (usage.ru_utime + usage.ru_stime) * 1000


def measure_programs(bench: Bench) -> None:
    bench = replace(bench, one_core=True)
    rows = []
    for name, line in PROGRAMS.items():
        program, *arguments = line.split()
        times: dict[str, list[float]] = {BARE: [], LAYER: []}
        for variant in bench.turns((BARE, LAYER)):
            before = children_cpu_ms()
            bench.simulate([shutil.which(program) or program, *arguments], bench.trigger(variant, NEVER))
            times[variant].append(children_cpu_ms() - before)
        rows.append([name, f"{median(times[BARE]):.0f} ms", ratios(times[LAYER], times[BARE])])
    print(f"Idle, RADV {bench.radv}: CPU time of a whole process, the simulator's included\n")
    print_table(["Program", BARE, LAYER], rows)


def measure_start(bench: Bench) -> None:
    bare, ours = replace(bench, rounds=3 * bench.rounds).rounds_of(NEVER, ["--frames", "20"], None, (BARE, LAYER))
    figures: Figures = [
        ("Device and first frame, wall", "ms", lambda run: run.device.whole_ms + run.all_frames[0].wall_ms),
        ("Peak memory", "MiB", lambda run: run.peak_mib),
    ]
    rows = []
    for name, unit, figure in figures:
        added = median(figure(one) - figure(other) for one, other in zip(ours, bare))
        rows.append([name, f"{median(map(figure, bare)):.1f} {unit}", f"{added:+.2f} {unit}"])
    bench = replace(bench, rounds=min(bench.rounds, SLOW_ROUNDS))
    options = ["--frames", "1", "--pipelines", "1000"]
    for cache, disabled in [("cold", "true"), ("warm", "false")]:
        env = {"MESA_SHADER_CACHE_DISABLE": disabled, "MESA_SHADER_CACHE_DIR": str(bench.scratch / "cache")}
        bench.run_draws(BARE, NEVER, options, env)
        bare_ms, our_ms = ([run.pipelines.thread_ms for run in each]
                           for each in bench.rounds_of(NEVER, options, env, (BARE, LAYER)))
        rows.append([f"1,000 pipelines, {cache} cache, CPU", f"{median(bare_ms):.0f} ms", ratios(our_ms, bare_ms)])
    print(f"Start, RADV {bench.radv}: what the idle layer adds, or its ratio to no layer\n")
    print_table(["What", BARE, LAYER], rows)


def measure_stall(bench: Bench) -> None:
    runs = bench.rounds_of(STALL_FRAME, ["--draws", str(STALL_DRAWS), "--frames", str(STALL_RUN_FRAMES)])
    figures: Figures = [
        ("Worst frame: wall, less the simulator's", "ms", lambda run: max(frame.wall_ms for frame in run.frames)),
        ("Worst frame: CPU, program's thread", "ms", lambda run: max(frame.thread_ms for frame in run.frames)),
        ("From the traced frame's start to the finished file", "ms",
         lambda run: max(0, run.saved_after_ms - sum(frame.whole_ms for frame in run.all_frames[:STALL_FRAME - 1]))),
        ("Peak memory", "MiB", lambda run: run.peak_mib),
    ]
    rows = []
    for name, unit, figure in figures:
        values = [[figure(run) for run in each] for each in runs]
        rows.append([name, *(f"{median(each):.1f} {unit}" for each in values), ratios(values[1], values[2])])
    print(f"Capture, RADV {bench.radv}: a run that traces 48 MiB in {STALL_DRAWS:,} draws\n")
    print_table(["What", *VARIANTS, "layer / RADV"], rows)


def measure_editing(bench: Bench) -> None:
    """The captured frame less the usual one, which also counts the start, the timestamps and the reading of code."""
    bench = replace(bench, filler_bytes=0, rounds=min(bench.rounds, SLOW_ROUNDS))
    rows = []
    for draws, pipelines in [(10000, 20), (50000, 20), (100000, 20), (10000, 1000), (100000, 10000)]:
        options = ["--draws", str(draws), "--pipelines", str(pipelines), "--frames", str(STALL_FRAME + 2)]
        bench.run_draws(BARE, NEVER, options)  # Fills the shader cache.
        bare_mib = bench.run_draws(BARE, NEVER, options).peak_mib
        runs, = bench.rounds_of(STALL_FRAME, options, None, (LAYER,))
        added_ms = median(run.frames[STALL_FRAME - 1 - WARM_FRAMES].thread_ms - usual_ms(run) for run in runs)
        rows.append([f"{draws:,}", f"{pipelines:,}", f"{added_ms:.2f} ms",
                     f"{median(run.peak_mib for run in runs) - bare_mib:.0f} MiB"])
    print(f"Editing, RADV {bench.radv}: what a capture adds to its frame's CPU time and to the peak memory\n")
    print_table(["Draws", "Pipelines", "Time", "Memory"], rows)


TABLES: Tables = {"idle": measure_idle, "programs": measure_programs, "armed": measure_armed, "start": measure_start,
                  "stall": measure_stall, "editing": measure_editing}
