"""The shipped models: their export, their accuracy and their file."""

from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA
from sklearn.svm import SVR

from dosedesk.beam.deepbeam import file_format
from dosedesk.beam.deepbeam.cnn import generate_probe_inputs
from dosedesk.beam.deepbeam.file_format import load_built_in_model, read_model, write_model
from dosedesk.checks import InputError
from dosedesk.files import File
from dosedesk.training.beam import deepbeam_dataset
from dosedesk.training.beam.deepbeam_models import build_training_set
from dosedesk.training.beam.model import compute_rms_errors

each_setup = pytest.mark.parametrize("setup", [1, 2, 3])


@each_setup
def test_cnn_matches_pytorch(setup):
    model = load_built_in_model(setup)
    lengths = [profile.position_mm.size for profile in model.profiles]
    outputs = model.network.predict_parameters(
        generate_probe_inputs(lengths, model.network.input_scale)
    )
    np.testing.assert_allclose(outputs, model.network.probe_outputs, rtol=1e-10)
    assert np.ptp(outputs, axis=0).min() > 1e-3  # The probes do exercise the weights.


@each_setup
def test_pca_and_svr_match_scikit_learn(setup, shared):
    model = load_built_in_model(setup)
    runs = build_training_set(deepbeam_dataset.load_training_runs(shared), setup)
    training_curves = model.normalise_doses(runs.doses)
    test_curves = model.normalise_doses(
        build_training_set(deepbeam_dataset.load_test_runs(shared), setup).doses
    )
    pcas = [PCA(3, svd_solver="covariance_eigh").fit(curves) for curves in training_curves]
    scores, test_scores = (
        np.hstack([pca.transform(part) for pca, part in zip(pcas, curves, strict=True)])
        for curves in (training_curves, test_curves)
    )
    np.testing.assert_allclose(model.regressor.support, scores, atol=1e-6)

    # libsvm stops at a tolerance, where the last bits of its input show. So it gets the same bits.
    svr, predicted = model.regressor, model.predict_parameters(test_curves, "svr")
    means, scales = runs.values.mean(axis=0), runs.values.std(axis=0)
    for column, target in enumerate(((runs.values - means) / scales).T):
        machine = SVR(C=svr.penalty[column], epsilon=svr.epsilon[column], gamma=svr.gamma[column])
        expected = machine.fit(svr.support, target).predict(test_scores)
        expected = expected * scales[column] + means[column]
        np.testing.assert_allclose(predicted[:, column], expected, atol=1e-6)


# Energy in MeV, spot in cm and divergence in degrees. The CNN's limits are its authors' errors.
@pytest.mark.parametrize(
    ("method", "limits"), [("svr", (0.025, 0.0075, 0.17)), ("cnn", (0.065, 0.023, 0.21))]
)
def test_model_meets_its_accuracy_on_the_test_cases(method, limits, shared):
    model, cases = (
        load_built_in_model(3),
        build_training_set(deepbeam_dataset.load_test_runs(shared), 3),
    )
    errors = compute_rms_errors(
        model.predict_parameters(model.normalise_doses(cases.doses), method), cases.values
    )
    np.testing.assert_array_less(errors[model.determined], limits)


@each_setup
def test_model_determines_all_but_energy_fwhm(setup):
    assert [p.name for p in load_built_in_model(setup).parameters if not p.determined] == [
        "energy_fwhm_mev"
    ]


def test_model_file_round_trips():
    content = write_model(load_built_in_model(2))
    assert write_model(read_model(File("copy.npz", content))) == content


def test_model_without_a_cnn_rejects_that_method():
    model = read_model(File("a.npz", write_model(replace(load_built_in_model(2), network=None))))
    with pytest.raises(InputError, match="holds no cnn; use svr or refined"):
        model.predict_parameters([curve[None] for curve in model.references], "cnn")


@given(st.floats(0, 0.999))
def test_read_model_rejects_a_truncated_file(fraction):
    content = write_model(load_built_in_model(2))
    with pytest.raises(InputError, match=r"cut\.npz is damaged"):
        read_model(File("cut.npz", content[: int(fraction * len(content))]))


def test_read_model_rejects_a_changed_weight():
    content = bytearray(write_model(load_built_in_model(2)))
    content[content.index(load_built_in_model(2).network.weights[:8].astype("f2").tobytes())] ^= 1
    with pytest.raises(InputError, match="damaged"):
        read_model(File("a.npz", bytes(content)))


def test_read_model_rejects_other_formats():
    arrays = BytesIO()
    np.savez(arrays, dose=np.ones(3))
    for content in (b"", b"field_mm,dose\n", arrays.getvalue()):
        with pytest.raises(InputError, match="not a model file"):
            read_model(File("other", content))


def test_read_model_names_a_later_format_version(monkeypatch):
    model = load_built_in_model(2)
    with monkeypatch.context() as patch:
        patch.setattr(file_format, "FORMAT", replace(file_format.FORMAT, migrations=(None,) * 6))
        content = write_model(model)
    with pytest.raises(InputError, match="format version 7"):
        read_model(File("new.npz", content))
