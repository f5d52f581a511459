"""What `handover.note.reading` lost to `note.markdown`."""

from handover.note.markdown import _TITLE_LABEL

TITLE = _TITLE_LABEL
