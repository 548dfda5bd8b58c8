"""`checkrein-server loadtest`. docs/load.md has the method."""
