module: sha256_core
cycles_per_block: {sha256: 65}
