"""Events, items and topics: values with next to no logic. Hooks import this package, so it holds nothing itself."""
