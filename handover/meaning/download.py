"""The one place in which handover opens a connection."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from handover import config
from handover.errors import HandoverError
from handover.meaning import model
from handover.text import clip, one_line

# The library reads these when it is imported. Its Xet client would leave logs and a cache outside our folders.
_QUIET = ("HF_HUB_DISABLE_TELEMETRY", "HF_HUB_DISABLE_UPDATE_CHECK", "HF_HUB_DISABLE_XET")


def download(announce: Callable[[str], None]) -> list[str]:
    """Fetch what is missing or damaged, and return what changed. Only a checked file is put in place."""
    model.require_extra()
    folder, pinned = model.folder(), config.load("search")["model"]
    wanted = model.unsound_files(folder)
    if not wanted:
        return []
    announce(f"Downloading {pinned['repository']} ({pinned['megabytes']} MB) from Hugging Face.")
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        for name in wanted:
            _fetch(pinned["repository"], pinned["revision"], name, scratch)
            if name in model.unsound_files(Path(scratch)):
                raise HandoverError(
                    f"The downloaded {name} has the wrong checksum, and was not kept. "
                    "Check your proxy and HF_ENDPOINT, and run this again."
                )
            (folder / name).parent.mkdir(exist_ok=True)
            os.replace(Path(scratch, name), folder / name)
    return [f"Downloaded the model to {folder}"]


def _fetch(repository: str, revision: str, name: str, into: str) -> None:
    os.environ.update(dict.fromkeys(_QUIET, "1"))
    try:
        from huggingface_hub import hf_hub_download

        hf_hub_download(repository, name, revision=revision, local_dir=into, token=False)
    except Exception as error:  # Those of the library and of its HTTP client have no common base.
        cause = clip(one_line(str(error.__cause__ or error)), 300)
        raise HandoverError(
            f"Could not download {name} of {repository}: {cause}\n"
            "No setting was changed. Check your connection and run this again. HF_ENDPOINT names a mirror."
        ) from error
