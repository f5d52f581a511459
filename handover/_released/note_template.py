"""What `handover.note.template` lost: the functions that touch files."""

from handover.install.templates import in_use as in_use
from handover.install.templates import install as install
from handover.install.templates import levels as levels
from handover.install.templates import load as load
from handover.install.templates import packaged as packaged
from handover.install.templates import read as read
from handover.install.templates import sync as sync
