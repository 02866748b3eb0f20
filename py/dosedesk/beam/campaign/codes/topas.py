"""TOPAS: the beam source, the seed and the scorers' output files."""

import re
import shlex
from collections.abc import Mapping, Sequence

from dosedesk.beam.campaign.codes.topas_parameters import Assignment, ParameterFile, list_includes
from dosedesk.beam.campaign.document import Document, format_decimal, get_base_name
from dosedesk.beam.campaign.job import CampaignSettings, Job, JobFiles, JobWriter
from dosedesk.beam.campaign.source import ElectronSource
from dosedesk.checks import InputError

_CUTOFF_SIGMAS = 5.0
_MIN_SPREAD = 1e-6  # TOPAS aborts on a Gaussian of zero width.
_OUTPUT_SUFFIXES = {"csv": ".csv", "binary": ".binheader", "dicom": ".dcm"}
_ENERGY = re.compile(r"(\d+\.?\d*(?:e[-+]?\d)?)\s+([mk])ev")


class TopasWriter(JobWriter):
    title = "TOPAS"
    template_prompt = (
        "your working parameter file and its includes, with {half_field_mm} in the jaws"
    )
    comment_pattern = "#.*"
    source_settings: Mapping[str, str] = {
        "energy": "TOPAS's BeamEnergy",
        "energy_spread": "converted to TOPAS's BeamEnergySpread, an SD in % of the mean",
        "spot_x": "converted to TOPAS's BeamPositionSpread, an SD",
        "spot_y": "converted to TOPAS's BeamPositionSpread, an SD",
        "divergence": "TOPAS's BeamAngularSpread",
    }

    def __init__(self, settings: CampaignSettings, keys: Sequence[str]) -> None:
        super().__init__(settings, keys)
        documents = list(map(Document, settings.templates))
        main = ParameterFile(documents).main
        templates = dict(zip((d.name for d in documents), settings.templates, strict=True))
        self._included_files = {}
        for document in documents:
            if document is not main and document.placeholders:
                message = f"{document.name} is shared by all jobs; move its placeholders to"
                raise InputError(f"{message} {main.name}.", "templates")
            for index, path in list_includes(document):
                if path.startswith("/"):
                    continue
                if get_base_name(path) not in templates or ".." in path:
                    self.add_warning(
                        f"{document.name}, line {index + 1} includes {path}, which must be found "
                        "from the campaign's directory."
                    )
                else:
                    content = templates[get_base_name(path)].content
                    self._included_files[path.removeprefix("./")] = content

    def write_shared_files(self, jobs: Sequence[Job]) -> Mapping[str, bytes]:
        return {} if jobs[0].index else self._included_files

    def write_job(self, job: Job) -> JobFiles:
        file = ParameterFile([job.open_template(t) for t in self.settings.templates])
        prefix, source = _find_beam_source(file), self.source_columns.create_source(job.values)
        _set_energy(file, prefix, source)
        if source.has_spot:
            spot_sd_cm = {"X": source.spot_x_sd_cm, "Y": source.spot_y_sd_cm}
            _set_gaussian(file, f"{prefix}BeamPosition", spot_sd_cm, "cm")
        if source.divergence_sd_deg is not None:
            spread_deg = dict.fromkeys("XY", source.divergence_sd_deg)
            _set_gaussian(file, f"{prefix}BeamAngular", spread_deg, "deg")
        if self.settings.jobs_per_run > 1:
            _split_histories(file, prefix, job)
        file.set_value("i", "Ts/Seed", str(job.seed))
        for name in ("Ts/PauseBeforeQuit", "Ts/PauseBeforeSequence", "Ts/UseQt"):
            if file.get_assignment(name):
                file.set_value("b", name, '"False"')
        output = self._set_outputs(file, job)
        self.require_field_placeholder(f"{file.main.name} has no placeholder for the field")
        name = job.name + file.main.suffix
        return JobFiles({name: file.main}, output, f'"${{TOPAS:-topas}}" {shlex.quote(name)}')

    def _set_outputs(self, file: ParameterFile, job: Job) -> str:
        """Give each scorer a file of the job's own, and return that of the dose."""
        scorers = file.find_assignments("Sc", "Quantity")
        dose_scorers = [name for name, quantity in scorers.items() if "dose" in quantity.text]
        if not dose_scorers:
            raise file.main.create_error(
                len(file.main.lines) - 1, "no scorer's Quantity is a dose."
            )
        outputs = []
        for name, quantity in scorers.items():
            stem = job.name if dose_scorers == [name] else f"{job.name}_{name.replace('/', '_')}"
            file.set_value("s", f"Sc/{name}/OutputFile", f'"{stem}"')
            file.set_value("s", f"Sc/{name}/IfOutputFileAlreadyExists", '"Overwrite"')
            if name in dose_scorers:
                output_type = file.get_assignment(f"Sc/{name}/OutputType")
                if not (suffix := _OUTPUT_SUFFIXES.get(output_type.text if output_type else "csv")):
                    message = "OutputType must be csv, binary or DICOM."
                    raise (output_type or quantity).create_error(message)
                outputs.append(stem + suffix)
        patterns = [output.replace(job.name, "{name}") for output in outputs]
        if self.settings.output in patterns:
            return outputs[patterns.index(self.settings.output)]
        if len(outputs) > 1:
            raise scorers[dose_scorers[1]].create_error(
                f"there are several dose scorers. State the output: {' or '.join(patterns)}."
            )
        return outputs[0]


def _find_beam_source(file: ParameterFile) -> str:
    """Return the prefix of the parameters of the one electron beam."""
    types = file.find_assignments("So", "Type")
    particles = file.find_assignments("So", "BeamParticle")
    for kind in types.values():
        if kind.text != "beam":
            raise kind.create_error(f'the source is {kind.value}; it must be of type "Beam".')
    if not particles:
        index = next((i for i, _ in list_includes(file.main)), len(file.main.lines) - 1)
        message = "no So/NAME/BeamParticle is set. If an included file sets it, add that file."
        raise file.main.create_error(index, message)
    (name, particle), *others = particles.items()
    if others:
        raise others[0][1].create_error("this is a second source; a template must have one.")
    if particle.text != "e-":
        raise particle.create_error(f'BeamParticle is {particle.value}; it must be "e-".')
    return f"So/{name}/"


def _set_energy(file: ParameterFile, prefix: str, source: ElectronSource) -> None:
    if source.energy_mev is None and source.energy_sd is None:
        return
    spectrum = file.get_assignment(f"{prefix}BeamEnergySpectrumType")
    if spectrum and spectrum.text != "none":
        raise spectrum.create_error("a spectrum overrides the planned energy; remove it.")
    if energy_mev := source.energy_mev:
        file.set_value("d", f"{prefix}BeamEnergy", f"{format_decimal(energy_mev)} MeV")
    if source.energy_sd is None:
        return
    if not energy_mev:
        current = file.get_assignment(f"{prefix}BeamEnergy")
        if not (match := current and _ENERGY.fullmatch(current.text)) or not float(match[1]):
            message = "BeamEnergy must be a number of MeV, or energy_mev a column of the plan."
            raise _create_error(current, message)
        energy_mev = float(match[1]) * (1e-3 if match[2] == "k" else 1.0)
    spread_percent = 100 * source.compute_energy_sd_mev(energy_mev) / energy_mev
    file.set_value("u", f"{prefix}BeamEnergySpread", format_decimal(spread_percent))


def _set_gaussian(
    file: ParameterFile, prefix: str, sd_by_axis: Mapping[str, float | None], unit: str
) -> None:
    """Set the distribution of position or angle. An axis whose SD is `None` keeps its own."""
    if all(sd == 0 for sd in sd_by_axis.values()):
        file.set_value("s", f"{prefix}Distribution", '"None"')
        return
    current = file.get_assignment(f"{prefix}Distribution")
    if None in sd_by_axis.values() and not (current and current.text == "gaussian"):
        message = "the plan gives one axis of the spot, so the template's must be Gaussian."
        raise _create_error(current, message)
    file.set_value("s", f"{prefix}Distribution", '"Gaussian"')
    if unit == "cm":
        file.set_value("s", f"{prefix}CutoffShape", '"Ellipse"')
    for axis, sd in sd_by_axis.items():
        if sd is not None:
            spread = max(sd, _MIN_SPREAD)
            cutoff = min(_CUTOFF_SIGMAS * spread, 90.0)
            file.set_value("d", f"{prefix}Spread{axis}", f"{format_decimal(spread)} {unit}")
            file.set_value("d", f"{prefix}Cutoff{axis}", f"{format_decimal(cutoff)} {unit}")


def _split_histories(file: ParameterFile, prefix: str, job: Job) -> None:
    name = f"{prefix}NumberOfHistoriesInRun"
    current = file.get_assignment(name)
    if not (current and current.value.isdecimal()):
        message = f"{name} must be a whole number, to be split among parallel jobs."
        raise _create_error(current, message)
    file.set_value("i", name, str(job.split_histories(int(current.value))))


def _create_error(assignment: Assignment | None, message: str) -> InputError:
    return assignment.create_error(message) if assignment else InputError(message, "templates")
