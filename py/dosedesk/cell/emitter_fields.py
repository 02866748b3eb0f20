"""The request fields of an emitter of any radiation."""

import math
from dataclasses import dataclass
from typing import Annotated

from dosedesk.alpha.request_fields import CellSizeFields, Emitter
from dosedesk.dosimetry.nuclear.decay_chain import DecayChain, build_chain
from dosedesk.dosimetry.nuclear.electron_emissions import ELECTRON_ENERGY


@dataclass(frozen=True, kw_only=True)
class AnyEmitter(Emitter):
    """Emitter: an alpha energy, a nuclide, alpha lines, or an electron energy.

    Attributes
    ----------
    electron_kev
        The energy of one electron per decay.
    """

    electron_kev: Annotated[float, ELECTRON_ENERGY] | None = None

    def build_chain(self, half_life_s: float = math.inf) -> DecayChain:
        if self.electron_kev:
            return build_chain(electron_kev=self.electron_kev, half_life_s=half_life_s)
        return super().build_chain(half_life_s)

    def _get_emitter_fields(self) -> tuple[str, ...]:
        return *super()._get_emitter_fields(), "electron_kev"


@dataclass(frozen=True, kw_only=True)
class SValueCase(CellSizeFields, AnyEmitter):
    """An emitter in a cell, without a source region or an exposure."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_radii("nucleus", math.inf)
