import gc

# At the usual 700, the collector goes through every library's objects again and again.
gc.set_threshold(50_000)
