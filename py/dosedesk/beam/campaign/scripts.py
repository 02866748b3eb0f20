"""`run.sh` and `run.sbatch`. An extension only appends jobs, so the user's edits are kept."""

import re
import shlex
from collections.abc import Iterable
from pathlib import PureWindowsPath

from dosedesk.checks import InputError

SCRIPT_NAME, BATCH_SCRIPT_NAME = "run.sh", "run.sbatch"
# Slurm's default MaxArraySize allows indices up to 1000.
_MAX_ARRAY_SIZE = 1000

_SCRIPT = f"""\
#!/usr/bin/env bash
# Runs the campaign's unfinished jobs. After an interruption, run it again.
#   bash run.sh                   one job at a time
#   PARALLEL_JOBS=8 bash run.sh   eight at a time
#   bash run.sh 3                 only task 3 of the job array
cd -- "$(dirname -- "${{BASH_SOURCE[0]}}")" && mkdir -p logs || exit
selected_task=${{1:-}}
started_names=()
started_outputs=()

# A job is finished if its output is not empty, and it did not fail or stop part way.
is_finished() {{
  [[ -s $2 && ! -e logs/$1.incomplete ]]
}}

execute_job() {{
  # The lock stops a second submission from starting a job that is still running.
  flock -n -E 75 9 2>/dev/null
  if (($? == 75)); then
    echo "$1 is already running." >&2
  elif ! is_finished "$1" "$2"; then
    echo "Running $1"
    : >"logs/$1.incomplete"
    (set -eo pipefail; eval -- "$3") </dev/null >"logs/$1.log" 2>&1
    if (($? == 0)) && [[ -s $2 ]]; then
      rm -- "logs/$1.incomplete"
    else
      echo "$1 failed, or did not write $2. The end of logs/$1.log:" >&2
      tail -n 5 -- "logs/$1.log" >&2
    fi
  fi
}}

# Arguments: the job's index, name, output file and command.
run_job() {{
  [[ -n $selected_task && $selected_task != "$(($1 % {_MAX_ARRAY_SIZE}))" ]] && return
  is_finished "$2" "$3" && return
  if [[ -z $4 ]]; then
    echo "No command is known that runs a job. Write the campaign with --command." >&2
    exit 2
  fi
  started_names+=("$2")
  started_outputs+=("$3")
  if ((${{PARALLEL_JOBS:-1}} > 1)); then
    while (($(jobs -pr | wc -l) >= PARALLEL_JOBS)); do wait -n; done
    execute_job "$2" "$3" "$4" 9>"logs/$2.lock" &
  else
    execute_job "$2" "$3" "$4" 9>"logs/$2.lock"
  fi
  return 0
}}

report_unfinished_jobs() {{
  local status=$? index unfinished_count=0
  wait
  for index in "${{!started_names[@]}}"; do
    is_finished "${{started_names[index]}}" "${{started_outputs[index]}}" || ((++unfinished_count))
  done
  ((unfinished_count == 0)) && exit "$status"
  echo "Unfinished jobs: $unfinished_count. Run this script again to retry them." >&2
  exit 1
}}
trap report_unfinished_jobs EXIT
trap 'trap - EXIT; kill $(jobs -pr) 2>/dev/null; exit 130' INT TERM
"""

_BATCH_SCRIPT = """\
#!/usr/bin/env bash
#SBATCH --job-name=dosedesk
#SBATCH --array=0-0
#SBATCH --output=slurm-%A_%a.out
#SBATCH --cpus-per-task=1
# Set your cluster's limits by removing one # from these lines.
##SBATCH --time=48:00:00
##SBATCH --mem-per-cpu=2G
##SBATCH --partition=NAME

# Load your Monte Carlo code here, for example with `module load`.

# Submit with `sbatch run.sbatch`, and again to retry: finished jobs end at once.
# Slurm runs a copy of this file, so its controller is asked where the original lies.
directory=$(dirname -- "${BASH_SOURCE[0]}")
if [[ ! -e $directory/campaign.json ]]; then
  original=$(scontrol show job "${SLURM_JOB_ID:?}" | sed -n 's/^ *Command=//p' | head -n 1)
  directory=$(dirname -- "$original")
  [[ -e $directory/campaign.json ]] || directory=$SLURM_SUBMIT_DIR
fi
exec bash "$directory/run.sh" "${SLURM_ARRAY_TASK_ID:?submit this file with sbatch}"
"""
_WORD_END = re.compile(r"[\W_]|$")
_ARRAY_RANGE = re.compile(rb"^(#SBATCH\s+(?:--array[= ]|-a\s*))[\d,:-]+", re.MULTILINE)


def create_script(shell_functions: str) -> bytes:
    """Return `run.sh` without jobs."""
    return f"{_SCRIPT}{shell_functions}\n".encode()


def format_job_line(index: int, name: str, output: str, command: str) -> bytes:
    line = f"{shlex.join(['run_job', str(index), name, output, command])}\n"
    return line.encode(errors="surrogateescape")


def write_batch_script(job_count: int, existing: bytes | None = None) -> bytes:
    """Return `run.sbatch`, or `existing` with only its array's range changed."""
    last_task = min(job_count, _MAX_ARRAY_SIZE) - 1
    script = _BATCH_SCRIPT.encode() if existing is None else existing
    script, count = _ARRAY_RANGE.subn(rb"\g<1>0-%d" % last_task, script)
    if not count:
        raise InputError(f"{BATCH_SCRIPT_NAME} has no line #SBATCH --array=0-N to extend.")
    return script


def select_incomplete_outputs(paths: Iterable[str], marker_paths: Iterable[str]) -> list[str]:
    """Return the `paths` that hold the name of a job with one of the `.incomplete` markers.

    >>> select_incomplete_outputs(["a_f30.csv", "a_f300.csv"], ["logs/a_f30.incomplete"])
    ['a_f30.csv']
    """
    jobs = {PureWindowsPath(marker).stem for marker in marker_paths}
    lengths = set(map(len, jobs))
    return [
        path
        for path in paths
        if any(path[: m.start()][-n:] in jobs for m in _WORD_END.finditer(path) for n in lengths)
    ]


def quote_for_shell(value: str, preceding_text: str) -> str:
    """Quote `value` so that it is literal text after `preceding_text`, in or out of quotes.

    >>> print(quote_for_shell("$x", "echo "), quote_for_shell("$x", 'echo "'))
    '$x' "'$x'"
    """
    quoted = shlex.quote(value)
    unclosed = re.sub(
        r"""\\.|'[^']*'|"(?:\\.|[^"\\])*"|(['"].*)""", r"\1", preceding_text, flags=re.S
    )
    open_quote = next((mark for mark in unclosed if mark in "'\""), "")
    return value if quoted == value else open_quote + quoted + open_quote
