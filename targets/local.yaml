description: The machine that runs the workflow
# Its own OpenSSL, which not every distribution ships as a static library.
sysroot: /
guesses: {cipher: 500, disk: 500, tmpfs: 1000}
