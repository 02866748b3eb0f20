"""The descendants of one parent decay: which decay in the source region, and their alphas."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dosedesk.arrays import Floats, Integers
from dosedesk.checks import InputError
from dosedesk.dosimetry.nuclear.nuclides import (
    Nuclide,
    find_nuclide,
    has_alphas_in_chain,
    load_nuclides,
)

# One array for each node of a chain.
type NodeValues = Floats | Sequence[Floats]

LONG_LIVED_S = 30 * 86400


class DecayNode(NamedTuple):
    """A nuclide, reached by one decay path.

    Attributes
    ----------
    decay_probability
        Its decays in the source region per decay of the chain's parent.
    retained_fraction
        The fraction that remains in the source region when it is formed.
    parent_index
        The index of the node that decays to it; `None` for the chain's parent.
    branching_fraction
        The fraction of that node's decays that form it.
    is_alpha_daughter
        Whether it is formed by an alpha decay.
    """

    nuclide: Nuclide
    decay_probability: float = 1.0
    retained_fraction: float = 1.0
    parent_index: int | None = None
    branching_fraction: float = 1.0
    is_alpha_daughter: bool = False

    @property
    def is_terminal(self) -> bool:
        """Whether the chain ends here: the nuclide is long-lived, and its decays are omitted."""
        return self.retained_fraction == 0 and self.nuclide.half_life_s > LONG_LIVED_S


class AlphaLines(NamedTuple):
    """Alpha lines. `yields` are per decay of the node at `node_index`."""

    node_index: Integers
    energies_mev: Floats
    yields: Floats


class DecayChain(NamedTuple):
    """A tree of nodes. The parent is first, and each node precedes its descendants."""

    nodes: tuple[DecayNode, ...]

    @staticmethod
    def from_parent(parent: Nuclide, retain: Mapping[str, float]) -> DecayChain:
        """Build the chain of `parent`, with `retain` as the retained fraction by daughter name.

        By default a daughter is retained, unless its half-life exceeds `LONG_LIVED_S`: the chain
        ends at that daughter, which has a retained fraction of 0.
        """
        keys = {find_nuclide(key, f"retain.{key}").name: key for key in retain}
        if len(keys) < len(retain):
            raise InputError("A daughter is named twice; give each one fraction.", "retain")
        nodes = [DecayNode(parent)]
        for index, node in enumerate(nodes):
            if node.is_terminal:
                continue
            for name, fraction, mode in node.nuclide.branches:
                if daughter := load_nuclides().get(name):
                    is_short_lived = daughter.half_life_s <= LONG_LIVED_S
                    retained = retain[keys[name]] if name in keys else float(is_short_lived)
                    probability = node.decay_probability * fraction * retained
                    nodes.append(
                        DecayNode(daughter, probability, retained, index, fraction, mode == "alpha")
                    )
        daughter_names = dict.fromkeys(node.nuclide.name for node in nodes[1:])
        for name in keys.keys() - daughter_names.keys():
            raise InputError(
                f"{name} is not a daughter in the chain of {parent.name}; "
                f"its daughters are {', '.join(daughter_names) or 'none'}.",
                f"retain.{keys[name]}",
            )
        return DecayChain(tuple(nodes))

    @property
    def parent(self) -> Nuclide:
        return self.nodes[0].nuclide

    @property
    def decay_probabilities(self) -> Floats:
        return np.array([node.decay_probability for node in self.nodes])

    def replace_probabilities(self, decay_probabilities: Floats) -> DecayChain:
        """Return this chain with the given decays of each node per parent decay."""
        pairs = zip(self.nodes, decay_probabilities.tolist(), strict=True)
        return DecayChain(tuple(node._replace(decay_probability=value) for node, value in pairs))

    def mark_decaying_nodes(self) -> DecayChain:
        """Return this chain with decay probabilities of 0 or 1, as a key for cached hits."""
        return DecayChain(
            tuple(DecayNode(node.nuclide, float(node.decay_probability > 0)) for node in self.nodes)
        )

    def retain_daughters(self) -> DecayChain:
        """Return this chain as it decays in the medium, which no daughter can leave."""
        nodes = [self.nodes[0]._replace(decay_probability=1.0)]
        for node in self.nodes[1:]:
            retained = float(not node.is_terminal)
            formed = nodes[node.parent_index or 0].decay_probability * node.branching_fraction
            nodes.append(
                node._replace(decay_probability=formed * retained, retained_fraction=retained)
            )
        return DecayChain(tuple(nodes))

    def sum_by_nuclide(self, node_values: Floats) -> dict[str, float]:
        """Sum `node_values` over the decay paths that lead to each nuclide, in chain order."""
        totals: dict[str, float] = {}
        for node, value in zip(self.nodes, node_values.tolist(), strict=True):
            totals[node.nuclide.name] = totals.get(node.nuclide.name, 0.0) + value
        return totals

    def get_alpha_lines(self) -> AlphaLines:
        """Return the lines of every node that decays in the source region."""
        indices = np.flatnonzero(self.decay_probabilities > 0)
        emitters = [self.nodes[index].nuclide for index in indices]
        return AlphaLines(
            np.repeat(indices, [len(nuclide.alpha_yields) for nuclide in emitters]),
            np.concatenate([nuclide.alpha_energies_mev for nuclide in emitters]),
            np.concatenate([nuclide.alpha_yields for nuclide in emitters]),
        )

    def compute_alpha_spectrum(self) -> tuple[Floats, Floats]:
        """Return each line's energy in MeV, and its alphas per parent decay."""
        node_index, energies_mev, yields = self.get_alpha_lines()
        return energies_mev, yields * self.decay_probabilities[node_index]

    def has_alphas(self) -> bool:
        return bool(self.get_alpha_lines().yields.size)

    def has_alpha_daughters(self) -> bool:
        return any(node.nuclide.alpha_yields.size for node in self.nodes[1:])

    def require_alphas(self) -> DecayChain:
        """Return this chain, or raise `InputError` if it emits no alphas."""
        if not self.has_alphas():
            remedy = (
                "unless an alpha-emitting daughter is retained"
                if has_alphas_in_chain(self.parent)
                else "and its electron dose needs the S values or the dose calculation"
            )
            raise InputError(f"{self.parent.name} gives no alphas {remedy}.", "nuclide")
        return self

    def drop_daughters(self) -> DecayChain:
        return DecayChain(self.nodes[:1])

    def count_max_alphas(self) -> int:
        """Count the most alphas that one parent decay can emit in the source region."""
        counts = [0] * len(self.nodes)
        for index, node in enumerate(self.nodes[1:], 1):
            counts[index] = counts[node.parent_index or 0] + node.is_alpha_daughter
        return 1 + max(counts[index] for index in [0, *self.get_alpha_lines().node_index])

    def combine_event_probabilities(
        self, event_probabilities: NodeValues, is_correlated: bool = True
    ) -> Floats:
        """Compute the probability that one parent decay causes an event, such as a kill.

        Parameters
        ----------
        event_probabilities
            For each node, the probability that one of its decays causes the event. The arrays
            are broadcast together.
        is_correlated
            Whether all alphas of one parent decay start at one point, so that the event counts
            once. Otherwise the result is the mean number of events.
        """
        # A chain without its daughters uses only the first of the probabilities.
        pairs = zip(self.nodes, event_probabilities, strict=False)
        totals = [node.decay_probability * probability for node, probability in pairs]
        for index in range(len(self.nodes) - 1, 0, -1):
            total, parent_index = totals.pop(), self.nodes[index].parent_index or 0
            if is_correlated and self.nodes[index].is_alpha_daughter:
                alpha_fraction = self.nodes[parent_index].nuclide.alpha_yields.sum()
                total = total * (1 - event_probabilities[parent_index] * (1 / alpha_fraction))
            totals[parent_index] = totals[parent_index] + total
        return np.asarray(totals[0])


def build_chain(
    *,
    nuclide: str | None = None,
    retain: Mapping[str, float] | None = None,
    alpha_lines: Sequence[tuple[float, float]] = (),
    electron_kev: float | None = None,
    half_life_s: float = math.inf,
) -> DecayChain:
    """Build the chain of a named nuclide, or the single node of a user-defined source.

    Parameters
    ----------
    nuclide, retain
        The parent's name, and the retained fraction by daughter name.
    alpha_lines, electron_kev, half_life_s
        Without `nuclide`: (energy in MeV, yield) pairs or one electron energy, and the half-life.
    """
    if nuclide:
        return DecayChain.from_parent(find_nuclide(nuclide), retain or {})
    energies_mev, yields = np.array(alpha_lines, dtype=float).reshape(-1, 2).T
    source = Nuclide("the source", half_life_s, energies_mev, yields, (), electron_kev)
    return DecayChain((DecayNode(source),))
