"""Half-lives, branches and alpha lines from ENSDF. docs/electrons.md gives the editions."""

import re
from collections import defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.checks import InputError
from dosedesk.dosimetry import data

_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹ᵐ", "0123456789m")
_SYMBOLS = {
    "actinium": "ac",
    "americium": "am",
    "astatine": "at",
    "bismuth": "bi",
    "carbon": "c",
    "copper": "cu",
    "erbium": "er",
    "fluorine": "f",
    "francium": "fr",
    "gallium": "ga",
    "holmium": "ho",
    "hydrogen": "h",
    "indium": "in",
    "iodine": "i",
    "lead": "pb",
    "lutetium": "lu",
    "neptunium": "np",
    "phosphorus": "p",
    "plutonium": "pu",
    "polonium": "po",
    "radium": "ra",
    "radon": "rn",
    "rhenium": "re",
    "samarium": "sm",
    "scandium": "sc",
    "strontium": "sr",
    "sulfur": "s",
    "sulphur": "s",
    "technetium": "tc",
    "terbium": "tb",
    "thallium": "tl",
    "thorium": "th",
    "uranium": "u",
    "yttrium": "y",
    "zirconium": "zr",
}


class Branch(NamedTuple):
    """One decay mode: `alpha`, `beta-`, `EC/beta+` or `IT`."""

    daughter: str
    fraction: float
    mode: str


class Nuclide(NamedTuple):
    """A radionuclide, or a user-defined source.

    Attributes
    ----------
    alpha_yields
        Alphas per decay of this nuclide, one value for each of `alpha_energies_mev`.
    electron_energy_kev
        For a user-defined source: the energy of its one electron per decay.
    """

    name: str
    half_life_s: float
    alpha_energies_mev: Floats
    alpha_yields: Floats
    branches: tuple[Branch, ...] = ()
    electron_energy_kev: float | None = None


def find_nuclide(text: str, field: str = "nuclide") -> Nuclide:
    """Find the nuclide that `text` names, or raise `InputError` for `field`.

    >>> {find_nuclide(text).name for text in ("225ac", "²²⁵Ac", "Actinium 225")}
    {'Ac-225'}
    >>> find_nuclide("99mTc").name
    'Tc-99m'
    """
    normalised = text.lower().translate(_SUPERSCRIPTS)
    mass_numbers = re.findall(r"\d+m?", normalised)
    words = re.findall(r"[a-z]+", re.sub(r"\d+m?", " ", normalised))
    name = "-".join([*(_SYMBOLS.get(word, word) for word in words), *mass_numbers]).capitalize()
    if name not in load_nuclides():
        choices = ", ".join(load_nuclides())
        raise InputError(f"The nuclide is {text!r:.40}; it must be one of {choices}.", field)
    return load_nuclides()[name]


@cache
def load_nuclides() -> dict[str, Nuclide]:
    """Load every radionuclide, keyed and sorted by name."""
    half_lives_s: dict[str, float] = {}
    branches: dict[str, list[Branch]] = defaultdict(list)
    lines: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for row in data.read_rows("ensdf_branches"):
        branch = Branch(row["daughter"], float(row["branching_fraction"]), row["mode"])
        branches[row["nuclide"]].append(branch)
        half_lives_s[row["nuclide"]] = float(row["half_life_s"])
    for row in data.read_rows("ensdf_alpha_lines"):
        lines[row["nuclide"]].append((float(row["energy_MeV"]), float(row["yield_per_decay"])))

    def build_nuclide(name: str) -> Nuclide:
        energies_mev, yields = np.reshape(lines[name], (-1, 2)).T
        # Measured line yields differ from their branching fraction by up to 2%.
        alpha_fraction = sum(fraction for _, fraction, mode in branches[name] if mode == "alpha")
        yields = yields * alpha_fraction / (yields.sum() or 1)
        return Nuclide(name, half_lives_s[name], energies_mev, yields, tuple(branches[name]))

    return {name: build_nuclide(name) for name in sorted(branches)}


def has_alphas_in_chain(nuclide: Nuclide) -> bool:
    """Whether `nuclide` or any of its descendants emits alphas."""
    daughters = (load_nuclides().get(branch.daughter) for branch in nuclide.branches)
    return bool(nuclide.alpha_yields.size) or any(map(has_alphas_in_chain, filter(None, daughters)))
