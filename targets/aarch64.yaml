description: A 64-bit Arm machine
architecture: aarch64
guesses: {cipher: 60, disk: 20, tmpfs: 400}
