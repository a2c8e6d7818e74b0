"""Read DeerFlow's batch results: as an agent, as their owner, or as an admin."""
