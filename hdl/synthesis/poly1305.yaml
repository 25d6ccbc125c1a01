module: poly1305_core
cycles_per_block: {poly1305: 5}
