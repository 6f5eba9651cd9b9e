"""Draw the README's figure."""

from pathlib import Path

import poral


def main():
    eda_us = poral.simulate(150, bursts_per_min=7, seed=3).eda_us
    eda_us[372:388] *= 0.85  # an electrode slips
    figure = poral.analyze(eda_us, 4).plot()
    figure.set_size_inches(10, 4)
    figure.savefig(Path(__file__).parents[1] / "docs" / "result.png", dpi=100, bbox_inches="tight")


if __name__ == "__main__":
    main()
