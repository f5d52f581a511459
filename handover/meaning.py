"""Search by meaning: the embedding model's files, their download, and text to vectors."""

import functools
import hashlib
import importlib.util
import os
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from handover import config
from handover.errors import HandoverError
from handover.host import folders
from handover.text import clip, one_line

SETTING = "search.meaning"
NO_EXTRA = (
    "Search by meaning needs the extra [meaning]. Install handover again with it, as in `pipx install --force '.[meaning]'` "
    "in a clone or `pipx install --force 'handover-queue[meaning] @ git+URL'`, and run `handover on --meaning`."
)
DOWNLOAD = "`handover on --meaning` downloads it."
_LIBRARIES = ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")

_MOST_TOKENS = 128
_MOST_CHARACTERS = 2000
# A vector is stored as one signed byte for each dimension. Only its direction counts.
_LARGEST_BYTE = 127

# The library reads these when it is imported. Its Xet client would leave logs and a cache outside our folders.
_QUIET = ("HF_HUB_DISABLE_TELEMETRY", "HF_HUB_DISABLE_UPDATE_CHECK", "HF_HUB_DISABLE_XET")


def model_folder() -> Path:
    return Path(folders.data_folder(), "meaning-model")


def has_extra() -> bool:
    return all(importlib.util.find_spec(name) for name in _LIBRARIES)


def checksums() -> dict[str, str]:
    return dict(config.load("search")["model"]["sha256"])


def what_is_missing() -> str:
    """What keeps the model from being loaded, with the remedy, or nothing."""
    if not has_extra():
        return NO_EXTRA
    if not all((model_folder() / name).is_file() for name in checksums()):
        return f"The model for search by meaning is not in {model_folder()}. {DOWNLOAD}"
    return ""


def unsound_files(within: Path) -> list[str]:
    """The model's files that are missing from a folder, or are not the pinned ones."""
    return [name for name, checksum in checksums().items() if _checksum(within / name) != checksum]


def _checksum(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


def require_extra() -> None:
    if not has_extra():
        raise HandoverError(NO_EXTRA)


class Encoder:
    """Text to vectors, from the local files alone. The extra's libraries are imported only when it is made."""

    def __init__(self) -> None:
        # Without this, onnxruntime reports to its maker. On Windows only the call below stops that.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        import tokenizers

        onnxruntime.disable_telemetry_events()
        onnxruntime.set_default_logger_severity(4)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        weights = str(model_folder() / "onnx/model_quantized.onnx")
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        tokenizer = tokenizers.Tokenizer.from_file(str(model_folder() / "tokenizer.json"))
        tokenizer.padding = None
        tokenizer.truncation = tokenizers.Truncation(max_length=_MOST_TOKENS)
        self._tokenizer = tokenizer.compile()

    def vector(self, text: str) -> bytes:
        import numpy

        encodable = text[:_MOST_CHARACTERS].encode(errors="replace").decode()
        ids = numpy.array([self._tokenizer.encode(encodable).ids], dtype=numpy.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": numpy.ones_like(ids),
            "token_type_ids": numpy.zeros_like(ids),
        }
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        return bytes(numpy.rint(mean * _LARGEST_BYTE / numpy.abs(mean).max()).astype(numpy.int8).tobytes())

    def nearest(self, text: str, vectors: dict[int, bytes], least: float) -> Iterator[tuple[int, float]]:
        """The keys of the vectors whose cosine with the text's is at least so much, each with it, best first."""
        import numpy

        asked = self.vector(text)
        sound = {key: vector for key, vector in vectors.items() if len(vector) == len(asked)}
        stacked = numpy.frombuffer(b"".join([asked, *sound.values()]), dtype=numpy.int8)
        matrix = stacked.reshape(-1, len(asked)).astype(numpy.float32)
        lengths = numpy.sqrt(numpy.einsum("ij,ij->i", matrix, matrix)).clip(min=1)
        cosines = numpy.einsum("ij,j->i", matrix[1:], matrix[0]) / (lengths[1:] * lengths[0])
        keys = list(sound)
        for index in numpy.argsort(-cosines):
            if cosines[index] < least:
                return
            yield keys[index], float(cosines[index])


@functools.cache
def load_encoder() -> Encoder:
    if lack := what_is_missing():
        raise HandoverError(lack)
    try:
        return Encoder()
    except Exception as error:  # onnxruntime and tokenizers raise plain exceptions.
        remedy = "Install handover again with the extra [meaning]."
        if unsound_files(model_folder()):
            remedy = f"It is damaged. {DOWNLOAD}"
        cause = clip(one_line(str(error)), 200).rstrip(".")
        raise HandoverError(f"The model for search by meaning did not load: {cause}. {remedy}") from error


def download(announce: Callable[[str], None]) -> list[str]:
    """Fetch what is missing or damaged, and return what changed. Only a checked file is put in place."""
    require_extra()
    folder, pinned = model_folder(), config.load("search")["model"]
    wanted = unsound_files(folder)
    if not wanted:
        return []
    announce(f"Downloading {pinned['repository']} ({pinned['megabytes']} MB) from Hugging Face.")
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        for name in wanted:
            _fetch(pinned["repository"], pinned["revision"], name, scratch)
            if name in unsound_files(Path(scratch)):
                raise HandoverError(
                    f"The downloaded {name} has the wrong checksum, and was not kept. "
                    "Check your proxy and HF_ENDPOINT, and run this again."
                )
            (folder / name).parent.mkdir(exist_ok=True)
            os.replace(Path(scratch, name), folder / name)
    return [f"Downloaded the model to {folder}"]


def _fetch(repository: str, revision: str, name: str, into: str) -> None:
    """The only function in which handover opens a connection."""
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
