"""The coverage of the 95% intervals and the false-positive rates of the tests, on simulated data with known truth."""

import numpy as np

from validation.intervals import benchmarks, cloze, group_means, power_law, prediction, profiling

TOPICS = (group_means, power_law, benchmarks, prediction, profiling, cloze)


def run() -> None:
    """Print a row for each rate that the `measure_rates` of a topic returns for each of its `DESIGNS`."""
    print("| Interval or test | Design | Runs | Coverage or false positives |\n|---|---|---|---|")
    for topic in TOPICS:
        for description, design in topic.DESIGNS.items():
            for name, rate in topic.measure_rates(np.random.default_rng(0), topic.RUN_COUNT, **design).items():
                print(f"| {name} | {description} | {topic.RUN_COUNT:,} | {rate:.1%} |", flush=True)
