description: An x86-64 machine
architecture: x86-64
guesses: {cipher: 500, disk: 500, tmpfs: 1000}
