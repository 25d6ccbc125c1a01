module: chacha20_core
cycles_per_block: {chacha20: 20}
