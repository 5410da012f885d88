"""`sqtt export`, `report` and `diff` beside gzip, and the report in a browser."""
import statistics
import subprocess
import sys

from harness import LAYER, ROOT, TRACES, Bench, Tables, print_table, ratios, seconds_of

MOST_ROUNDS = 5

# Each does the page's work at once, as the next frame would, and makes the browser lay it out.
PAGE_ACTIONS = {
    "draw the timeline": "timeline.drawTracks(); byId('tracks').getContext('2d').getImageData(0, 0, 1, 1)",
    "list the events": "byId('tab-events').click()",
    "sort by duration": "document.querySelector('th[data-column=Duration]').click()",
    "sort by pipeline": "document.querySelector('th[data-column=Pipeline]').click()",
    "filter": "byId('filter').value = 'draw'; table.update(); byId('filter').value = ''",
}


def capture_draws(bench: Bench, draws: int) -> None:
    bench.run_draws(LAYER, 6, ["--draws", str(draws), "--frames", "6"], {"SQTT_SIM_BYTES_PER_DRAW": "0"})


def rows_for(bench: Bench, name: str, path: str) -> list[list[str]]:
    out = bench.scratch / "out"
    rows = []
    for command, arguments in [("export", ["-o", str(out)]), ("report", ["-o", str(out)]), ("diff", [path])]:
        ours, gzip = zip(*[(seconds_of([bench.sqtt, command, path, *arguments]), seconds_of(["gzip", "-1c", path]))
                           for _ in range(min(bench.rounds, MOST_ROUNDS))])
        rows.append([f"`sqtt {command}`, {name}", "" if command == "diff" else f"{out.stat().st_size:,}",
                     f"{statistics.median(ours) * 1000:.1f} ms", ratios(list(ours), list(gzip))])
    return rows


def measure_views(bench: Bench) -> None:
    real = TRACES / "radv_gfx1100_four_wave/capture.rgp"
    rows = rows_for(bench, "gfx1100", str(real)) if real.exists() else []
    for draws in [100, 10000, 100000]:
        capture_draws(bench, draws)
        rows += rows_for(bench, f"{draws:,} simulated draws", str(bench.scratch / "capture.rgp"))
    print("Views: wall time of the whole process. `diff` reads the file twice\n")
    print_table(["Command", "Bytes written", "Time", "Ratio to `gzip -1`"], rows)


def measure_page(bench: Bench) -> None:
    steps = ["print", "performance.getEntriesByType('navigation')[0].loadEventStart"]
    for action in PAGE_ACTIONS.values():
        steps += ["print", f"""Array.from({{length: {MOST_ROUNDS}}}, () => {{
            const begin = performance.now();
            {action};
            document.body.offsetHeight;
            return performance.now() - begin;
        }}).sort((a, b) => a - b)[{MOST_ROUNDS // 2}]"""]
    rows = []
    for draws in [1000, 100000]:
        capture_draws(bench, draws)
        subprocess.run([bench.sqtt, "report", "capture.rgp", "-o", "out.html"], cwd=bench.scratch, check=True)
        done = subprocess.run([str(ROOT / "tests/views/browse"), str(bench.scratch), "out.html", *steps],
                              capture_output=True, text=True)
        if done.returncode:
            print(f"page: skipped, since the browser did not run: {done.stderr}", file=sys.stderr)
            return
        rows.append([f"{draws:,}", *(f"{float(line):.0f} ms" for line in done.stdout.split())])
    print("The report in headless Chromium, without a GPU\n")
    print_table(["Draws", "open", *PAGE_ACTIONS], rows)


TABLES: Tables = {"views": measure_views, "page": measure_page}
