module: aes_pipelined
parameters: {Key128: 0, Key192: 0, Decrypt: 0}
cycles_per_block: {aes-256: 1}
