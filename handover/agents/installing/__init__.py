"""What the installers of all agents share."""
