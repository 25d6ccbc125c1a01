module: aes_pipelined
cycles_per_block: {aes-128: 1, aes-192: 1, aes-256: 1}
