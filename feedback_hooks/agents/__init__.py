"""What running agents are told, and how each client is told it."""
