"""The alpha surrogate: one shallow network per source, trained on the integral like the paper's."""

import hashlib
import json
from pathlib import Path

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.dosimetry.geometry.source_regions import SOURCES, Source
from dosedesk.dosimetry.solvers import surrogate
from dosedesk.numerics.dense_network import Layers, evaluate_network
from dosedesk.training.alpha.card import Comparison, build_card
from dosedesk.training.alpha.dataset import Cases, sample_cases
from dosedesk.training.alpha.levenberg_marquardt import Trainer
from dosedesk.training.card_writer import write_card

SEED = 0
CASE_COUNT = 8000  # Per source; 80% train and 20% validate.
TEST_CASE_COUNT = 5000
HIDDEN_SIZES = ((6, 6), (10, 10), (14, 14), (20, 20), (26, 26))
SEARCH_EPOCHS = 100
EPOCHS = 400
# The search stops at the first size whose validation error is below this: small networks are fast.
TARGET_RMS = 3e-4

PAPER_HIDDEN = (13, 20)
PAPER_CASE_COUNT = 1500  # Per source. The paper has 1,932 in all.
PAPER_EPOCHS = 800


def train_model(models: Path, shared: Path) -> None:
    """Train the networks, and write them and their card to the directory `models`."""
    generator = np.random.default_rng(SEED)
    training_sets = [
        sample_cases(source, CASE_COUNT, generator, edge_fraction=0.1) for source in SOURCES
    ]
    test_sets = [sample_cases(source, TEST_CASE_COUNT, generator) for source in SOURCES]
    networks = {cases.source: _round_weights(search_architecture(cases)) for cases in training_sets}
    version = _write_model(models / surrogate.MODEL_FILE, networks)

    def predict_by_source(cases: Cases) -> Floats:
        return surrogate.predict_moments(
            cases.source, *cases.columns, layers=networks[cases.source]
        )

    published_training_sets = [cases.select_first(PAPER_CASE_COUNT) for cases in training_sets]
    single_network = _train_published_network(published_training_sets, generator)

    def predict_published(cases: Cases) -> Floats:
        return np.exp(evaluate_network(single_network, _encode_published_inputs(cases)).T)

    metadata = {
        "Method": "One network per source, with two tanh layers, on logarithms with the 1/r² trend "
        "divided out. Levenberg-Marquardt with early stopping; layer sizes by search.",
        "Data": f"{CASE_COUNT:,} random cases per source from the integral: 80% train, "
        f"20% validate. Another {TEST_CASE_COUNT:,} per source test. "
        f"4-13-20-2 uses {PAPER_CASE_COUNT:,} per source.",
        "Domain": f"{surrogate.DOMAIN}. Elsewhere the integral is used.",
        "Seed": str(SEED),
    }
    comparisons = (
        Comparison.from_predictor("DoseDesk", predict_by_source, training_sets, test_sets),
        Comparison.from_predictor(
            "4-13-20-2 on our data", predict_published, published_training_sets, test_sets
        ),
    )
    write_card(models, "alpha_surrogate", build_card(version, metadata, networks, comparisons))


def search_architecture(cases: Cases) -> Layers:
    """Try each size briefly, from the smallest up, and train the chosen one to the end."""
    inputs = surrogate.encode_inputs(cases.source, *cases.columns)
    targets = surrogate.encode_outputs(cases.moments, cases.nucleus_um)
    errors = {}
    for hidden in HIDDEN_SIZES:
        trainer = Trainer(inputs, targets, hidden, SEED)
        errors[trainer] = trainer.train_until(SEARCH_EPOCHS).validation_rms
        if errors[trainer] < TARGET_RMS:
            break
    return min(errors, key=errors.__getitem__).train_until(EPOCHS).layers


def _train_published_network(training_sets: list[Cases], generator: np.random.Generator) -> Layers:
    inputs = np.vstack([_encode_published_inputs(cases) for cases in training_sets])
    targets = np.vstack([np.log(cases.moments.T) for cases in training_sets])
    order = generator.permutation(len(inputs))
    return (
        Trainer(inputs[order], targets[order], PAPER_HIDDEN, SEED).train_until(PAPER_EPOCHS).layers
    )


def _encode_published_inputs(cases: Cases) -> Floats:
    """Return the source's number, the energy and the two radii, as they are."""
    number = np.full_like(cases.energy_mev, SOURCES.index(cases.source) + 1)
    return np.column_stack([number, *cases.columns])


def _round_weights(layers: Layers) -> Layers:
    return tuple(layer.round(8) for layer in layers)


def _write_model(path: Path, networks: dict[Source, Layers]) -> str:
    """Write the matrices, and return the checksum that is their version."""
    layers = {source: [layer.tolist() for layer in network] for source, network in networks.items()}
    version = hashlib.sha256(json.dumps(layers).encode()).hexdigest()[:8]
    text = json.dumps({"version": version, "layers": layers}, separators=(",", ":"))
    path.write_text(text + "\n", encoding="ascii", newline="\n")
    return version
