// An AEAD with no handshake at all, which compares the tag by itself.
module fixed_latency (
    input  logic clk, decrypt, restart, absorb, is_text,
    input  logic [31:0] key, iv, word, expected,
    input  logic [3:0] keep,
    output logic [31:0] result, tag,
    output logic matches_tag
);
  logic [31:0] mask, plain, first, second;

  always_comb for (int i = 0; i < 4; i++) mask[8*i+:8] = {8{keep[i]}};
  assign plain = is_text && decrypt ? (word ^ key ^ iv) & mask : word;
  assign matches_tag = tag == expected;

  always_ff @(posedge clk) begin
    {result, second, first} <= {second, first, word ^ key ^ iv};
    if (restart) tag <= iv;
    if (absorb && keep != 0) tag <= {tag[26:0], tag[31:27]} + plain;
  end
endmodule
