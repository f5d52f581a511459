from pathlib import Path

import pytest

from handover.errors import HandoverError
from handover.host import files


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_byte_order_mark_names_the_encoding(encoding):
    assert files.decode("\ufeff# 注意\r\n".encode(encoding), Path("note.md")) == "# 注意\n"


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_without_a_mark_is_refused_by_name(encoding):
    with pytest.raises(HandoverError, match=r"note\.md looks like UTF-16 without a byte-order mark"):
        files.decode("# Note\n".encode(encoding), Path("note.md"))
