"""The error rates of the intervals and tests that take no sample of respondents, and so are not in validation.grid."""

import numpy as np

from validation.intervals import benchmarks, cloze, power_law

TOPICS = (power_law, benchmarks, cloze)


def run() -> None:
    """Print a row for each rate that the `measure_rates` of a topic returns for each of its `DESIGNS`."""
    print("| Interval or test | Design | Runs | Coverage or false positives |\n|---|---|---|---|")
    for topic in TOPICS:
        for description, design in topic.DESIGNS.items():
            for name, rate in topic.measure_rates(np.random.default_rng(0), topic.RUN_COUNT, **design).items():
                print(f"| {name} | {description} | {topic.RUN_COUNT:,} | {rate:.1%} |", flush=True)
