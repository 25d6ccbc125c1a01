description: AES with one round a cycle.
clock_mhz: 75
engines:
  aes_engine: {Pipelined: 0}
algorithms:
  aes-128-ecb: {encrypt: 11, decrypt: 11}
  aes-128-cbc: {encrypt: 11, decrypt: 11}
  aes-128-ctr: {encrypt: 11, decrypt: 11}
  aes-192-ecb: {encrypt: 13, decrypt: 13}
  aes-192-cbc: {encrypt: 13, decrypt: 13}
  aes-192-ctr: {encrypt: 13, decrypt: 13}
  aes-256-ecb: {encrypt: 15, decrypt: 15}
  aes-256-cbc: {encrypt: 15, decrypt: 15}
  aes-256-ctr: {encrypt: 15, decrypt: 15}
