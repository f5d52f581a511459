"""Download the model for search by meaning to `.model/`, from which the tests and the benchmark take it."""

import os
from pathlib import Path

from handover.meaning import download

if __name__ == "__main__":
    os.environ["HANDOVER_DATA_DIR"] = str(Path(__file__).parents[1] / ".model")
    download(print)
