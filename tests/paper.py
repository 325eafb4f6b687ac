"""A corpus that is small enough to work through on paper."""

import numpy as np
from scipy import sparse

from lanmu.dictionary.counts import ClassCounts

# It has three words. Category 0 has two documents and category 1 has one:
# n(t,0) = 4, 1, 0 and n(t,1) = 1, 0, 2; d(t,0) = 2, 1, 0 and d(t,1) = 1, 0, 1.
PAPER = ClassCounts.of(sparse.csr_array([[3, 1, 0], [1, 0, 0], [1, 0, 2]]), np.array([0, 0, 1]), 2)
