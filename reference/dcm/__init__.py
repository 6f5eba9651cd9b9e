"""The dynamic causal model of spontaneous fluctuations, from Bach et al. (2011)."""

from poral.reference.dcm.coefficients import CoefficientFit, fit_coefficients
from poral.reference.dcm.conventional import trough_to_peak
from poral.reference.dcm.epochs import EPOCH_S, Inversion, invert_recording

__all__ = [
    "EPOCH_S",
    "CoefficientFit",
    "Inversion",
    "fit_coefficients",
    "invert_recording",
    "trough_to_peak",
]
