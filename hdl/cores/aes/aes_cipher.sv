// The AES block cipher, in the implementation that `Pipelined` picks.
module aes_cipher #(
    parameter bit Pipelined = 0,
    parameter bit Key128 = 1,
    parameter bit Key192 = 1,
    parameter bit Key256 = 1,
    parameter bit Encrypt = 1,
    parameter bit Decrypt = 1,
    parameter int KeySlots = 1
) (
    `include "aes_cipher_ports.svh"
);
  generate
    if (Pipelined) begin : gen_pipelined
      aes_pipelined #(
          .Key128 (Key128),
          .Key192 (Key192),
          .Key256 (Key256),
          .Encrypt(Encrypt),
          .Decrypt(Decrypt),
          .KeySlots(KeySlots)
      ) core (.*);
    end else begin : gen_iterative
      aes_iterative #(
          .Key128 (Key128),
          .Key192 (Key192),
          .Key256 (Key256),
          .Encrypt(Encrypt),
          .Decrypt(Decrypt),
          .KeySlots(KeySlots)
      ) core (.*);
    end
  endgenerate
endmodule
