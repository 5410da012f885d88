"""The streaming counters: decoding a full ring, and what they cost the program's thread."""
import statistics
import subprocess

from harness import LAYER, WARM_FRAMES, Bench, Tables, print_table

RING_MIB = (32, 128, 512)
SETS = (("navi31", "default"), ("vangogh", "default"), ("navi31", "TCP_REQ,TCP_REQ_MISS,SQ_WAVE_CYCLES"))
CLOCKS_TO_FILL_RING = 18000 * 4096  # With navi21's samples, just under 32 MiB.


def decode_ms(bench: Bench, chip: str, counters: str, mib: int) -> float:
    command = [str(bench.build / "bin/sqtt-bench-counters"), chip, counters, str(mib)]
    return 1000 * statistics.median(float(subprocess.check_output(command).split()[1]) for _ in range(3))


def decoding(bench: Bench) -> None:
    rows = []
    for chip, counters in SETS:
        times = [decode_ms(bench, chip, counters, mib) for mib in RING_MIB]
        growth = times[-1] / RING_MIB[-1] / (times[0] / RING_MIB[0])
        rows.append([chip, f"`{counters}`", *(f"{ms:.0f} ms" for ms in times), f"{growth:.2f}"])
    print("Counters: decoding a full ring\n")
    print_table(["Chip", "Counters", *(f"{mib} MiB" for mib in RING_MIB), "Time per MiB, largest to smallest"], rows)


def thread_time(bench: Bench) -> None:
    frame = WARM_FRAMES + 2
    times: dict[str, list[float]] = {"none": [], "default": []}
    for counters in bench.turns(tuple(times)):
        env = {"VK_SQTT_CAPTURE_COUNTERS": counters, "SQTT_SIM_COUNTER_CLOCKS": str(CLOCKS_TO_FILL_RING)}
        run = bench.run_draws(LAYER, frame, ["--draws", "1000", "--frames", str(frame + 4)], env)
        times[counters].append(sum(one.thread_ms for one in run.all_frames[frame - 5:]))
    none_ms, full_ms = (statistics.median(ms) for ms in times.values())
    ring_ms = decode_ms(bench, "navi21", "default", 32)
    print("Counters: what they cost the program\n")
    print_table(["CPU time of the program's thread in 9 frames round a capture, no counters", "With a full ring",
                 "Decoding that ring", "Added to the thread, as a share of the decoding"],
                [[f"{none_ms:.1f} ms", f"{full_ms:.1f} ms", f"{ring_ms:.0f} ms",
                  f"{(full_ms - none_ms) / ring_ms:.2f}"]])


TABLES: Tables = {"counter-decoding": decoding, "counter-cost": thread_time}
