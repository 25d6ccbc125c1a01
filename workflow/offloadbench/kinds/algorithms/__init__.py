"""The algorithms, under OpenSSL's names."""

from offloadbench.kinds.algorithms.algorithm import Algorithm
from offloadbench.names import Registry

ALGORITHMS = Registry[Algorithm]("algorithm", __name__, ["aes", "chacha20", "sha", "modexp"])
