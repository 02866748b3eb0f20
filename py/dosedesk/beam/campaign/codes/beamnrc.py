"""BEAMnrc with DOSXYZnrc. A job is one run of each, or DOSXYZnrc with BEAMnrc as its source."""

import hashlib
import math
import re
import shlex
from collections.abc import Mapping, Sequence

from dosedesk.beam.campaign.codes.egs_record import Record, parse_numbers
from dosedesk.beam.campaign.codes.egs_source import set_source_energy, set_source_geometry
from dosedesk.beam.campaign.document import Document
from dosedesk.beam.campaign.job import CampaignSettings, Job, JobFiles, JobWriter
from dosedesk.checks import InputError

_SAD_CM = 100.0
_SPLITTING_MARGIN_CM = 3.0
_DIRECTIONAL_SPLITTING = 2
_MODULE = re.compile(r"start of CM (\w+)", re.IGNORECASE)
_JAW_AXIS = re.compile(r"\s*([XY])\s*(,.*)?", re.IGNORECASE)
_PHASE_SPACE = re.compile(r"(\s*(?:.*[/\\])?)[^/\\]*?(\.egsphsp\d|\.\d\.IAEAphsp)(.*)")
_BEAM_SOURCE = re.compile(r"(\s*(BEAM_[^\s,]+)\s*,\s*)[^\s,]+(\s*,\s*([^\s,]+).*)")
_ACCELERATOR_DIRECTORY = re.compile(r"(BEAM_[^/\\]+)[/\\]$")

_SHELL_FUNCTIONS = """
# EGSnrc reads each input from its code's directory. A different file there is never replaced.
install_input() {
  local target="${EGS_HOME:?must be set}/$1/$2"
  if [[ ! -e $target ]]; then
    cp -- "$2" "$target"
  elif ! cmp -s -- "$2" "$target"; then
    echo "$target exists and differs from the campaign's; move it away." >&2
    return 1
  fi
}

# Arguments: the code, the input's name, and the PEGS data set unless PEGS is set.
run_egsnrc() {
  local pegs=${PEGS:-${3:-}}
  install_input "$1" "$2.egsinp"
  "$1" -i "$2" -p "${pegs:?set PEGS to the name of your PEGS4 data set, such as 700icru}" -b
}

fetch_dose() {
  mv -- "$EGS_HOME/dosxyznrc/$1" "$1"
}
"""


class BeamnrcWriter(JobWriter):
    title = "BEAMnrc"
    template_prompt = "your working BEAMnrc and DOSXYZnrc inputs (.egsinp)"
    comment_pattern = r"\A.*"  # The title.
    shell_functions = _SHELL_FUNCTIONS
    source_settings: Mapping[str, str] = {
        "energy": "BEAMnrc's EIN, or the mean of its spectrum",
        "energy_spread": "written as a BEAMnrc spectrum",
        "spot_x": "BEAMnrc source 19, RBEAM = −FWHM in cm",
        "spot_y": "BEAMnrc source 19, RBEAMY = −FWHM in cm, or 0 for a round spot",
        "divergence": "BEAMnrc source 19, mean angular spread in degrees",
    }

    def __init__(self, settings: CampaignSettings, keys: Sequence[str]) -> None:
        super().__init__(settings, keys)
        # The second record is the number of media in DOSXYZnrc, and a medium's name in BEAMnrc.
        self._phantoms = [
            template
            for template in settings.templates
            if parse_numbers(Document(template).get_line(1, "its second record"))
        ]
        self._accelerators = [t for t in settings.templates if t not in self._phantoms]
        if len(self._accelerators) != 1 or len(self._phantoms) > 1:
            raise InputError(
                f"The templates are {len(self._accelerators)} BEAMnrc and {len(self._phantoms)} "
                "DOSXYZnrc inputs, by their line 2; give one of each.",
                "templates",
            )
        if not self._phantoms:
            self.add_warning(
                "There is no DOSXYZnrc template, so only BEAMnrc's inputs are written."
            )

    def format_job_name(self, stem: str, values: Mapping[str, float]) -> str:
        """All campaigns share the directories of EGS_HOME, so a name ends in a digest."""
        digest = hashlib.sha256(repr((self.settings.seed, sorted(values.items()))).encode())
        for template in (*self._accelerators, *self._phantoms):
            digest.update(template.content)
        return f"{stem}_{digest.hexdigest()[:4]}"

    def write_job(self, job: Job) -> JobFiles:
        beam = job.open_template(self._accelerators[0])
        beam_name = f"{job.name}_beam" if self._phantoms else job.name
        inputs: dict[str, Document | bytes] = {beam_name + beam.suffix: beam}
        source_record, splitting_radius_cm = _edit_run_records(beam, job)
        accelerator, steps = "", list[list[str]]()
        if self._phantoms:
            phantom = job.open_template(self._phantoms[0])
            inputs[job.name + phantom.suffix] = phantom
            accelerator, steps = _edit_phantom(phantom, job, beam_name, splitting_radius_cm)
        source = self.source_columns.create_source(job.values)
        set_source_geometry(source_record, source, self.add_warning)
        spectrum_name = f"{job.name}.spectrum"
        spectrum_path = f"$EGS_HOME/{accelerator}/{spectrum_name}" if accelerator else spectrum_name
        mode = Record(beam, source_record.index + 1, 1, "MONOEN")
        if spectrum := set_source_energy(mode, source, spectrum_path, self.add_warning):
            inputs[spectrum_name] = spectrum
            steps.insert(0, ["install_input", accelerator, spectrum_name])
        self._set_jaws(beam, job)
        is_runnable = accelerator and all(n.endswith((".egsinp", ".spectrum")) for n in inputs)
        if is_runnable and not self.settings.command and steps[-2][-1] == job.name:
            self.add_warning(
                "The inputs name no PEGS data set; set it, as in PEGS=700icru bash run.sh."
            )
        command = "; ".join(map(shlex.join, steps)) if is_runnable else ""
        return JobFiles(inputs, f"{job.name}.3ddose", command)

    def _set_jaws(self, beam: Document, job: Job) -> None:
        """Focus each pair of JAWS on the field's edge, unless something else defines the field."""
        pairs: list[tuple[str, Record, Record | None]] = []
        module, half_width = "JAWS", None
        for index, line in enumerate(beam.lines):
            if separator := _MODULE.search(line):
                module = separator[1].upper()
                if module == "APPLICAT":
                    reason = f"{beam.name}, line {index + 1}: an applicator defines the field"
                    return self.require_field_placeholder(reason)
                if "MLC" in module or module in ("BLOCK", "DYNJAWS", "SYNCJAWS"):
                    self.add_warning(
                        f"{beam.name}, line {index + 1}: the opening of {module} is not set. "
                        "Check that it clears every field, or use placeholders in it."
                    )
                if module == "JAWS":
                    half_width = Record(beam, index + 1, 1, "the half-width of JAWS")
            elif module == "JAWS" and (axis := _JAW_AXIS.fullmatch(line)):
                record = Record(beam, index + 1, 6, "ZMIN, ZMAX, XFP, XBP, XFN, XBN")
                pairs.append((axis[1].upper(), record, half_width))
        if {name for name, _, _ in pairs} != {"X", "Y"}:
            return self.require_field_placeholder(f"{beam.name} has no JAWS in both X and Y")
        for _, jaws, limit in pairs:
            self._focus_jaws(jaws, limit, job.field_mm)
        return None

    def _focus_jaws(self, jaws: Record, half_width: Record | None, field_mm: float) -> None:
        beam, slope = jaws.document, field_mm / 20 / _SAD_CM
        if not 0 < jaws[0] < jaws[1] < _SAD_CM:
            message = "ZMIN and ZMAX must ascend between the target at 0 and 100 cm."
            raise beam.create_error(jaws.index, message)
        if not math.isclose(jaws[2] * jaws[1], jaws[3] * jaws[0], rel_tol=0.02):
            self.add_warning(
                f"{beam.name}, line {jaws.index + 1}: these jaws are not focused on z = 0. "
                "The campaign's are, so check that the target is there."
            )
        if half_width and slope * jaws[1] >= half_width[0]:
            raise beam.create_error(
                half_width.index,
                f"the half-width is {half_width[0]:g} cm, but a {field_mm:g} mm field opens the "
                f"jaws to {slope * jaws[1]:.3g} cm. Enlarge it, or omit that field.",
            )
        for position, sign in ((2, 1), (3, 1), (4, -1), (5, -1)):
            jaws[position] = round(sign * slope * jaws[position % 2], 6)


def _edit_run_records(beam: Document, job: Job) -> tuple[Record, float]:
    """Set the histories, seeds and splitting radius. Return the source's record and that radius."""
    _require_first_run(Record(beam, 2, 3, "IWATCH, ISTORE, IRESTART"), 2)
    run = Record(beam, 3, 3, "NCASE, IXXIN, JXXIN")
    run.split_histories(job)
    run.set_seeds(1, job, stage=0)
    index, radius_cm = 4, 0.0
    if run[4] == _DIRECTIONAL_SPLITTING:
        splitting = Record(beam, index, 2, "the splitting radius and its SSD")
        corner_cm = job.field_mm / 10 / math.sqrt(2) * splitting[1] / _SAD_CM
        if splitting[0] < corner_cm:
            splitting[0] = round(corner_cm + _SPLITTING_MARGIN_CM, 1)
        index, radius_cm = index + 1, splitting[0]
    return Record(beam, index + (run[7] > 0), 3, "IQIN, ISOURC and the source's options"), radius_cm


def _edit_phantom(
    phantom: Document, job: Job, beam_name: str, splitting_radius_cm: float
) -> tuple[str, list[list[str]]]:
    """Point DOSXYZnrc at the job's own beam. Return the accelerator's code and the job's steps."""
    index, source = _find_phantom_source(phantom)
    line = phantom.lines[index]
    if source[1] == 9 and (match := _BEAM_SOURCE.fullmatch(line)):
        accelerator, pegs = match[2], [match[4]]
        phantom.lines[index] = match[1] + beam_name + match[3]
        beam_step = ["install_input", accelerator, f"{beam_name}.egsinp"]
    elif source[1] == 2 and (match := _PHASE_SPACE.fullmatch(line)):
        directory = _ACCELERATOR_DIRECTORY.search(match[1])
        accelerator, pegs = directory[1] if directory else "", []
        phantom.lines[index] = match[1] + beam_name + match[2] + match[3]
        beam_step = ["run_egsnrc", accelerator, beam_name]
        if source[9] == 1 and 0 < source[10] < splitting_radius_cm:
            source[10] = splitting_radius_cm  # Photons beyond r_dbs are rejected.
    else:
        raise phantom.create_error(index, f"this does not name the input of source {source[1]:g}.")
    run = Record(phantom, index + 1, 5, "NCASE, IWATCH, TIMMAX and two seeds")
    _require_first_run(run, 7)
    if 0 < run[5] * 10 < job.field_mm:
        message = f"BEAM_SIZE is {run[5]:g} cm, which would cut a {job.field_mm:g} mm field."
        raise phantom.create_error(run.index, message)
    run.split_histories(job)
    run.set_seeds(3, job, stage=1)
    phantom_step = ["run_egsnrc", "dosxyznrc", job.name, *pegs]
    return accelerator, [beam_step, phantom_step, ["fetch_dose", f"{job.name}.3ddose"]]


def _find_phantom_source(phantom: Document) -> tuple[int, Record]:
    """Return the index of the line that names the beam, and the source's record above it."""
    for index, line in enumerate(phantom.lines[2:], 2):
        if not (_PHASE_SPACE.fullmatch(line) or _BEAM_SOURCE.fullmatch(line)):
            continue
        for above in (index - 2, index - 1):
            numbers = parse_numbers(phantom.lines[above])
            if len(numbers) >= 8 and numbers[1] in (2, 9):
                return index, Record(phantom, above, 8, "the source")
        raise phantom.create_error(index - 2, "expected the record of source 2 or 9.")
    message = "no line up to here names a phase space (source 2) or a BEAM code (source 9)."
    raise phantom.create_error(len(phantom.lines) - 1, message)


def _require_first_run(record: Record, position: int) -> None:
    if record[position]:
        message = f"IRESTART is {record[position]:g}; a new run needs 0."
        raise record.document.create_error(record.index, message)
