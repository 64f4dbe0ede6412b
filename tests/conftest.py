import os

# The tests already run on every core, and their matrices are small: more threads would only contend.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
