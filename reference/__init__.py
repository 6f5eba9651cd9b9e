"""The mathematics: models, the float smoother, the integer model, fitting and simulation."""

VERSION = "0.1.0"
