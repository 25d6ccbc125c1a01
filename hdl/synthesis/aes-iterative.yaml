module: aes_iterative
cycles_per_block: {aes-128: 11, aes-192: 13, aes-256: 15}
