"""The reading commands: beside gzip, and on captures of up to 1 GiB."""
import statistics
import struct
import subprocess
import sys
from pathlib import Path

from harness import LAYER, TRACES, Bench, Tables, print_table, ratios, seconds_of

GFX1200 = TRACES / "tinygrad_gfx1200_gemm_large"
GFX950 = TRACES / "rocm_gfx950"
TOKEN_CHUNK = 2
MIB = 1 << 20


def has_traces() -> bool:
    if not TRACES.exists():
        print(f"skipped, since {TRACES} is missing", file=sys.stderr)
    return TRACES.exists()


def measure_readers(bench: Bench) -> None:
    if not has_traces():
        return
    bench.run_draws(LAYER, 2, ["--draws", "10000", "--frames", "2"])
    simulated, small = bench.scratch / "capture.rgp", TRACES / "radv_gfx1100_four_wave/capture.rgp"
    cases = [
        ("dump waves", "gfx1200", GFX1200 / "run2_se1.sqtt", ["--chip", "gfx1200"]),
        ("dump waves", "gfx950", GFX950 / "d5_se0.sqtt", ["--chip", "gfx950"]),
        ("dump waves", "gfx950", GFX950 / "d6_se0.sqtt", ["--chip", "gfx950"]),
        ("dump instructions", "gfx1200", GFX1200 / "run2_se1.sqtt",
         ["--chip", "gfx1200", "--code", str(GFX1200 / "code2.elf")]),
        ("dump instructions", "gfx950", GFX950 / "d5_se0.sqtt",
         ["--chip", "gfx950", "--code", str(GFX950 / "code_id4.elf")]),
    ]
    tables = ("queue", "labels", "events", "waves", "pipelines", "instructions", "counters")
    cases += [(command, source, path, []) for source, path in (("gfx1100", small), ("simulated", simulated))
              for command in ("check", "info", *(f"dump {table}" for table in tables))]
    gzip_seconds = {path: [seconds_of(["gzip", "-1c", str(path)]) for _ in range(bench.rounds)]
                    for path in {case[2] for case in cases}}
    rows = []
    for command, source, path, options in cases:
        ours = [seconds_of([bench.sqtt, *command.split(), str(path), *options]) for _ in range(bench.rounds)]
        rows.append([f"`sqtt {command}`", source, f"{path.stat().st_size:,}",
                     f"{statistics.median(ours) * 1000:.1f} ms", ratios(ours, gzip_seconds[path])])
    print("Reading: wall time of the whole process\n")
    print_table(["Command", "Capture", "Bytes", "Time", "Ratio to `gzip -1`"], rows)


def write_long_capture(path: Path, size_bytes: int) -> None:
    """RADV's file for a GFX12 chip, with a real stream over and over in each of its four engines."""
    model = (TRACES.parent / "radv/gfx1201/capture.rgp").read_bytes()
    stream = (GFX1200 / "run2_se1.sqtt").read_bytes()
    repeats = round(size_bytes / 4 / len(stream))
    (at,) = struct.unpack_from("<I", model, 16)
    with path.open("wb") as out:
        out.write(model[:at])
        while at < len(model):
            (chunk_bytes,) = struct.unpack_from("<I", model, at + 8)
            if model[at] == TOKEN_CHUNK:
                token_bytes = repeats * len(stream)
                out.write(model[at:at + 8] + struct.pack("<4I", 24 + token_bytes, 0, out.tell() + 24, token_bytes))
                out.writelines([stream] * repeats)
            else:
                out.write(model[at:at + chunk_bytes])
            at += chunk_bytes


def measure_long_captures(bench: Bench) -> None:
    if not has_traces():
        return
    path, rows = bench.scratch / "long.rgp", []
    for size_bytes in (128 * MIB, 1024 * MIB):
        write_long_capture(path, size_bytes)
        mib = path.stat().st_size / MIB
        for command in ("dump queue", "info", "dump waves", "dump instructions"):
            done = subprocess.run(["/usr/bin/time", "--format=%e %U %S %M", bench.sqtt, *command.split(), str(path)],
                                  stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=True)
            wall, user, system, peak_kib = map(float, done.stderr.splitlines()[-1].split())
            rows.append([f"`sqtt {command}`", f"{mib:.0f} MiB", f"{wall:.2f} s",
                         f"{(user + system) * 1000 / mib:.2f} ms", f"{peak_kib / 1024:.0f} MiB"])
    path.unlink()
    print("Long captures, of a real GFX12 stream repeated\n")
    rows.sort(key=lambda row: row[0])
    print_table(["Command", "File", "Wall time", "CPU time for each MiB", "Peak memory"], rows)


TABLES: Tables = {"readers": measure_readers, "long-captures": measure_long_captures}
