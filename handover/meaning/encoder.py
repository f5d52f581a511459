"""Text to vectors, from the local files alone. The extra's libraries are imported only when the model is loaded."""

import functools
import os
from collections.abc import Iterator

from handover.errors import HandoverError
from handover.meaning import model
from handover.text import clip, one_line

_MOST_TOKENS = 128
_MOST_CHARACTERS = 2000
# A vector is stored as one signed byte for each dimension. Only its direction counts.
_LARGEST_BYTE = 127


class Encoder:
    def __init__(self) -> None:
        # Without this, onnxruntime reports to its maker. On Windows only the call below stops that.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        import tokenizers

        onnxruntime.disable_telemetry_events()
        onnxruntime.set_default_logger_severity(4)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        weights = str(model.folder() / "onnx/model_quantized.onnx")
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        tokenizer = tokenizers.Tokenizer.from_file(str(model.folder() / "tokenizer.json"))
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
def load() -> Encoder:
    if lack := model.lack():
        raise HandoverError(lack)
    try:
        return Encoder()
    except Exception as error:  # onnxruntime and tokenizers raise plain exceptions.
        remedy = "Install handover again with the extra [meaning]."
        if model.unsound_files(model.folder()):
            remedy = f"It is damaged. {model.DOWNLOAD}"
        cause = clip(one_line(str(error)), 200).rstrip(".")
        raise HandoverError(f"The model for search by meaning did not load: {cause}. {remedy}") from error
