module: ghash
parameters: {DigitBits: 16}
cycles_per_block: {ghash: 8}
