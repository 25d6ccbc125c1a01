description: Constant-time Montgomery exponentiation up to 4096 bits, on 44 multipliers.
clock_mhz: 100
engines:
  modexp_engine: {}
algorithms:
  modexp-1024: {exponentiate: 534461}
  modexp-2048: {exponentiate: 2321746}
  modexp-4096: {exponentiate: 16550588}
