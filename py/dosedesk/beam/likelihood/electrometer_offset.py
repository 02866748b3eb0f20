"""A constant added to every reading, which mimics a higher energy in a depth dose.

Most sets have no offset, and a few have a large one. So its prior is a mixture, and each component
is weighted by its evidence.
"""

from collections.abc import Sequence

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.likelihood.observation import Observation

OFFSET_COUNT = 3
# The standard deviation of each offset under each hypothesis: none, all scans, depth doses alone.
_HYPOTHESIS_SDS = np.array([[1e-6, 1e-6, 1e-6], [0.015, 0.001, 0.005], [1e-6, 0.015, 1e-6]])
_HYPOTHESIS_PRIORS = np.array([0.985, 0.0125, 0.0025])
# In parameter ranges. It is wide, so that a beam beyond the library is no evidence for an offset.
_PARAMETER_SD = 2.0
_ATTENUATION_LENGTH_MM = 250.0
_MIN_SIGNIFICANT_OFFSET = 0.003


def compute_offset_amplitudes(observations: Sequence[Observation]) -> Floats:
    """Return (scans, `OFFSET_COUNT`): an offset of all scans, of depth doses, and of deep profiles.

    The profiles' tails reveal the first, so it applies only to scans by one of their detectors.
    A constant current is a larger fraction of a deep profile's maximum, hence the third.
    """
    detectors = {observation.detector for observation in observations if observation.is_profile}
    return np.array(
        [
            (
                each.detector in detectors or not detectors,
                not each.is_profile,
                np.expm1((each.curve.geometry.depth_mm or 0.0) / _ATTENUATION_LENGTH_MM),
            )
            for each in observations
        ]
    )


def estimate_offset_variances(gram: Floats) -> Floats:
    """Return the prior variance of each offset, averaged over the hypotheses by their posterior.

    `gram` has the whitened inner products of the offsets' shapes, the gradients with respect to
    the beam parameters, and the residual, in that order.
    """
    log_posteriors = np.log(_HYPOTHESIS_PRIORS)
    for index, offset_sds in enumerate(_HYPOTHESIS_SDS):
        sds = np.append(offset_sds, np.full(len(gram) - OFFSET_COUNT - 1, _PARAMETER_SD))
        precision = np.eye(sds.size) + gram[:-1, :-1] * np.outer(sds, sds)
        projection = sds * gram[-1, :-1]
        explained = projection @ np.linalg.solve(precision, projection)
        log_posteriors[index] += (explained - np.linalg.slogdet(precision)[1]) / 2
    posteriors = np.exp(log_posteriors - log_posteriors.max())
    return np.asarray(posteriors @ _HYPOTHESIS_SDS**2 / posteriors.sum())


def compute_offset_significance(amplitudes: Floats, offsets: Floats) -> float:
    """Return the largest offset that a shallow scan would show, over the smallest that counts.

    An offset in deep profiles alone is more probably an error in the model's phantom scatter.
    """
    return float(abs(amplitudes[:, :2] @ offsets[:2]).max()) / _MIN_SIGNIFICANT_OFFSET
