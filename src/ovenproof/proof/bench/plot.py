"""Latency against throughput: a panel for each workload, and a line for each profile."""

from pathlib import Path

from matplotlib.figure import Figure

from ovenproof.proof.bench.results import Results


def draw(results: Results, path: Path) -> None:
    points = sorted(results.points, key=lambda point: point.key)
    workloads = sorted({point.key[1] for point in points})
    figure = Figure(figsize=(10, 0.6 + 3.6 * len(workloads)), layout="constrained")
    for workload, row in zip(workloads, figure.subplots(len(workloads), 2, squeeze=False), strict=True):
        for axes, (name, meaning) in zip(
            row, (("ttft", "to the first token"), ("tpot", "per later token")), strict=True
        ):
            for profile in dict.fromkeys(point.key[0] for point in points):
                line = [point for point in points if point.key[:2] == (profile, workload)]
                places = [
                    (point.figure("output_throughput"), point.figure(f"median_{name}_ms")) for point in line
                ]
                axes.plot([x for x, _ in places], [y for _, y in places], marker="o", label=profile)
                for point, place in zip(line, places, strict=True):
                    axes.annotate(
                        str(point.key[2]), place, xytext=(6, 3), textcoords="offset points", fontsize=8
                    )
            axes.set(
                xlabel="generated tokens a second",
                ylabel=f"median ms {meaning}",
                xlim=(0, axes.get_xlim()[1] * 1.05),
                ylim=(0, axes.get_ylim()[1] * 1.1),
                title=workload,
            )
            axes.grid(alpha=0.3)
        row[0].legend(title="profile (points: requests at once)", title_fontsize=8)
    first = results.verdicts[0]
    gpus = first.hardware.get("gpus")
    hardware = (
        f"{len(gpus)} x {gpus[0].partition(',')[0]}"
        if gpus
        else f"{first.hardware.get('cores')} cores, no GPU"
    )
    figure.suptitle(f"{first.model} on {first.url or f'{first.recipe}, {hardware}'}", parse_math=False)
    figure.savefig(path, dpi=110)
