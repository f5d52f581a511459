"""`handover.summarize.prompt`."""

from handover.items import Item
from handover.note.template import Template
from handover.summarize.prompt import Prompt, Scene, Told, compose


def build(policy: str, template: Template, items: list[Item], turns: list[Told]) -> Prompt:
    return compose(policy, template, Scene(items, turns))
