"""`checkrein-server loadtest`. docs/performance.md has the method."""
