"""`handover.inbox`."""

# A task with no job reads every session.
READ_TICKET = b'{"id": "%d", "name": "handover.tasks.queue.read", "args": [], "kwargs": {}}'
