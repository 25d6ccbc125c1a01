doc: SHA-1 or SHA-256 on whole 64-byte blocks. The driver pads the message.
id: 32
features:
  SHA1: {bit: 0, doc: The core is SHA-1.}
  SHA256: {bit: 1, doc: The core is SHA-256.}
registers:
  STATE:
    offset: 0x00
    words: 8
    access: read-write
    doc: The chaining value as numbers, H0 first. SHA-1 has five words.
  INIT: {offset: 0x20, access: write, doc: Any write gives STATE its initial value.}
