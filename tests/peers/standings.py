"""From outcomes to ratios and a table."""

from typing import Any

from entrants import JAX, ONNX, PYTORCH, TUTORIAL

Outcome = dict[str, Any]  # a name, and `seconds` or `failure`
COLUMNS = {"tutorial": "PyTorch tutorial", PYTORCH: "PyTorch at best", JAX: JAX, ONNX: ONNX}


def fastest(outcomes: list[Outcome], prefix: str = "") -> Outcome | None:
    timed = [each for each in outcomes if "seconds" in each and each["name"].startswith(prefix)]
    return min(timed, key=lambda each: each["seconds"], default=None)


def standing(name: str, ours: Outcome, peers: list[Outcome]) -> dict[str, Any]:
    """The ratio is the best peer's time over digitlab's. A trial only chose who runs a recipe."""
    best = fastest([each for each in peers if not each.get("trial")])
    return {
        "part": name,
        "digitlab": ours,
        "peers": peers,
        "best_peer": best and best["name"],
        "ratio": best and best["seconds"] / ours["seconds"],
        "complete": best is not None and not any("failure" in each for each in peers),
    }


def finalists(earlier: dict[str, Any], within: float) -> set[str]:
    """The entrants of an earlier standing that came near its best, or that did not finish."""
    peers = [each for each in earlier["peers"] if each.get("trial")] or earlier["peers"]
    best = fastest(peers)
    limit = within * best["seconds"] if best else 0
    return {each["name"] for each in peers if each.get("seconds", 0) <= limit}


def in_words(outcome: Outcome | None) -> str:
    if outcome is None or "seconds" not in outcome:
        return outcome["failure"] if outcome else ""
    seconds = outcome["seconds"]
    scale, unit = (1e6, "µs") if seconds < 1e-3 else (1e3, "ms") if seconds < 1 else (1, "s")
    accuracy = f", {outcome['accuracy']:.2%}" if "accuracy" in outcome else ""
    return f"{seconds * scale:.{0 if seconds * scale >= 100 else 2}f} {unit}{accuracy}"


def table(standings: list[dict[str, Any]]) -> str:
    rows = [["Part", "digitlab", *COLUMNS.values(), "Best peer", "Ratio"]]
    for each in standings:
        peers = [peer for peer in each["peers"] if not peer.get("trial")]
        prefixes = [TUTORIAL.name if column == "tutorial" else column for column in COLUMNS]
        times = [in_words(fastest(peers, prefix)) for prefix in prefixes]
        ratio = f"{'' if each['complete'] else '≤ '}{each['ratio']:.2f}x" if each["ratio"] else ""
        rows.append(
            [each["part"], in_words(each["digitlab"]), *times, each["best_peer"] or "", ratio]
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)
