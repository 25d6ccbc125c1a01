module: modexp_core
cycles_per_block: {modexp-1024: 534461, modexp-2048: 2321746, modexp-4096: 16550588}
