"""The radial distribution of the energy that a point source deposits in water."""

import math

import numpy as np

from dosedesk.arrays import Floats, Integers

GY_UM3_PER_MEV = 160.2176634


class PointKernel:
    """The energy deposited within each radius, per decay; linear between the radii.

    Attributes
    ----------
    radii_um
        Strictly increasing, from 0.
    enclosed_mev
        Non-decreasing, from 0. No energy is deposited beyond the last radius.
    energy_mev, range_um
        All the energy, and the smallest tabulated radius that encloses it.
    """

    def __init__(self, radii_um: Floats, enclosed_mev: Floats) -> None:
        self.radii_um, self.enclosed_mev = radii_um, enclosed_mev
        self.energy_mev = float(enclosed_mev[-1])
        self.range_um = float(radii_um[np.argmax(enclosed_mev >= self.energy_mev)])
        widths_um, mean_mev = np.diff(radii_um), (enclosed_mev[:-1] + enclosed_mev[1:]) / 2
        self._slopes_mev_per_um = np.append(np.diff(enclosed_mev) / widths_um, 0.0)
        self._integrals_mev_um = np.append(0.0, np.cumsum(mean_mev * widths_um))
        # The integral of dE(r) / r beyond each bin.
        moments = np.append(self._slopes_mev_per_um[1:-1] * np.diff(np.log(radii_um[1:])), 0.0)
        self._outer_moments_mev_per_um = np.cumsum(moments[::-1])[::-1]

    def compute_enclosed_mev(self, radius_um: Floats) -> Floats:
        """Compute the energy deposited within `radius_um`; zero for a negative radius."""
        return np.asarray(np.interp(radius_um, self.radii_um, self.enclosed_mev))

    def compute_dose_gy(self, radius_um: Floats, half_width_um: Floats | float = 1e-3) -> Floats:
        """Compute the mean dose per decay in the shell `radius_um` ± `half_width_um`."""
        inner_um = np.maximum(radius_um - half_width_um, 0.0)
        outer_um = radius_um + half_width_um
        shell_mev = self.compute_enclosed_mev(outer_um) - self.compute_enclosed_mev(inner_um)
        shell_um3 = 4 / 3 * math.pi * (outer_um**2 * outer_um - inner_um**2 * inner_um)
        return GY_UM3_PER_MEV * shell_mev / shell_um3

    def integrate_enclosed_mev_um(self, radius_um: Floats) -> Floats:
        """Integrate the enclosed energy from 0 to `radius_um`, exactly."""
        radius_um = np.maximum(radius_um, 0.0)
        index = self._find_bins(radius_um)
        offset_um = radius_um - self.radii_um[index]
        mean_mev = self.enclosed_mev[index] + self._slopes_mev_per_um[index] * offset_um / 2
        return np.asarray(self._integrals_mev_um[index] + mean_mev * offset_um)

    def compute_transmitted_mev(self, distance_um: Floats) -> Floats:
        """Compute twice the energy deposited beyond a plane at `distance_um` from the source.

        This is the integral of (1 − distance / r) dE(r) over r > distance, evaluated exactly.
        """
        distance_um = np.clip(distance_um, 1e-12, self.radii_um[-1] * (1 - 1e-15))
        index = self._find_bins(distance_um)
        outer_um = self.radii_um[index + 1]
        in_bin_mev_per_um = self._slopes_mev_per_um[index] * np.log(outer_um / distance_um)
        moment_mev_per_um = self._outer_moments_mev_per_um[index] + in_bin_mev_per_um
        outside_mev = self.energy_mev - self.enclosed_mev[index + 1]
        outside_mev += self._slopes_mev_per_um[index] * (outer_um - distance_um)
        return np.asarray(outside_mev - distance_um * moment_mev_per_um)

    def _find_bins(self, radius_um: Floats) -> Integers:
        return np.asarray(np.searchsorted(self.radii_um[1:], radius_um, side="right"))
