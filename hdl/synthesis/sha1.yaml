module: sha1_core
cycles_per_block: {sha1: 81}
