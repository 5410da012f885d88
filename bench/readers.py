"""The reading commands, beside gzip."""
import statistics
import sys

from harness import LAYER, TRACES, Bench, Tables, print_table, ratios, seconds_of


def measure_readers(bench: Bench) -> None:
    sqtt, decode = bench.sqtt, str(bench.build / "bin/sqtt-bench-decode")
    bench.run_draws(LAYER, 2, ["--draws", "10000", "--frames", "2"])
    simulated = bench.scratch / "capture.rgp"
    small = TRACES / "radv_gfx1100_four_wave/capture.rgp"
    cases = [
        ("`sqtt check`, simulated", [sqtt, "check"], simulated),
        ("`sqtt info`, simulated", [sqtt, "info"], simulated),
        ("`sqtt check`, gfx1100", [sqtt, "check"], small),
        ("`sqtt info`, gfx1100", [sqtt, "info"], small),
        ("decoder, gfx1200", [decode, "5"], TRACES / "tinygrad_gfx1200_gemm_large/run2_se1.sqtt"),
        ("decoder, gfx950", [decode, "0"], TRACES / "rocm_gfx950/d5_se0.sqtt"),
    ]
    rows = []
    for name, command, path in cases:
        if not path.exists():
            print(f"{name}: skipped, since {path} is missing", file=sys.stderr)
            continue
        pairs = [(seconds_of([*command, str(path)]), seconds_of(["gzip", "-1c", str(path)]))
                 for _ in range(bench.rounds)]
        ours, gzip = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
        rows.append([name, f"{path.stat().st_size:,}", f"{statistics.median(ours) * 1000:.1f} ms", ratios(ours, gzip)])
    print("Reading: wall time of the whole process\n")
    print_table(["Reader", "Bytes", "Time", "Ratio to `gzip -1`"], rows)


TABLES: Tables = {"readers": measure_readers}
