"""The ready-made site that `batch-reader serve` runs. It needs the `site` extra."""
