"""Each Python that a test starts runs this. Collecting garbage is a third of a short one's time."""

import atexit
import gc

gc.set_threshold(100_000)
atexit.register(gc.freeze)  # The last collection then has nothing to go through.
